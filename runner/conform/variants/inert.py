"""Ways for a trial to pass while proving nothing, which show only when it runs."""

import os
from collections.abc import Collection, Iterator

from conform.common.content import Content
from conform.common.environment import expand, fixed_environment
from conform.corpus.refuses import refuses_of
from conform.findings import Finding, fault
from conform.model import Entry, Subject, Subjects, step_of
from conform.schema.steps import Step
from conform.schema.variants import Variant


def require_two_subjects(entry: Entry, variant: Variant, subjects: Subjects) -> None:
    """Two names in conform.toml may stand for one program."""
    if (variant.subject or variant.oracle) and not _may_reach_subject(entry):
        raise fault("inert-variant", "no step of the entry runs the subject")
    tested = subjects.named.get(variant.subject or "") or subjects.main
    for name, other in ((variant.subject, subjects.main), (variant.oracle, tested)):
        if (named := subjects.named.get(name or "")) and _invocation(named) == _invocation(other):
            raise fault("inert-variant", f"`{name}` is the very program that it is compared with")


def _may_reach_subject(entry: Entry) -> bool:
    """A script from outside the package gets the benefit of the doubt."""
    words = [word for step in entry.steps for word in step.run or ()]
    if entry.uses_subject or entry.fixtures or any("{" in word for word in words):
        return True
    files = (Content.of_file(f"{entry.package.folder}/{name}") for name in entry.package.files)
    return any(b"CONFORM_SUBJECT" in block for file in files for block in file.blocks())


def _invocation(subject: Subject) -> object:
    return subject.argv(""), subject.env("")


def require_a_change(entry: Entry, changed: Entry, variant: Variant, subject: Subject) -> None:
    """Arguments and variables may be the ones that the steps have anyway."""
    others = (variant.files, variant.rewrite, variant.subject, variant.oracle)
    # Among several values, one may well be the entry's own.
    several = variant.values == "hostile" or len(set(variant.values or ())) > 1
    if any(others) or several or variant.transform not in (None, "locale"):
        return
    usual = fixed_environment(()) | subject.spec.env
    value = {} if changed.value is None else {"value": changed.value}

    def call(step: Step) -> object:
        return step.args, usual | {name: expand(text, value) for name, text in step.env.items()}

    if list(map(call, entry.steps)) == list(map(call, changed.steps)):
        raise fault("inert-variant", "its arguments and variables are the entry's own")


def require_an_order(entry: Entry) -> None:
    tree = entry.package
    parents = [os.path.dirname(name) for name in (*tree.files, *tree.folders, *tree.links)]
    if len(set(parents)) == len(parents):
        raise fault("inert-variant", "no folder of the package has two names to reorder")


def states_an_answer(entry: Entry, claimed: Entry, variant: Variant) -> bool:
    """A `rewrite` is trusted to bring the goldens of a `different` variant, and may bring none."""
    return bool(
        variant.oracle
        or any(entry.goldens.get(name) != golden for name, golden in claimed.goldens.items())
        or (entry.goldens.keys() - claimed.goldens.keys() and not variant.expect)
        or refuses_of(variant).codes
        or any(expect.lacks is None for expect in variant.expect)
    )


def unread_claims(entry: Entry, variant: Variant, unrun: Collection[str]) -> Iterator[Finding]:
    """A refusal ends the entry, and what the variant says of later steps goes unchecked."""
    for name, golden in entry.goldens.items():
        if golden.overlay and step_of(name) in unrun:
            message = f"no step reads {golden.path}: the package is refused before its step"
            yield Finding("orphan-golden", message, golden.path)
    if variant.expect and (last := entry.steps[-1].name) in unrun:
        yield Finding("expect-failed", f"the package is refused before step `{last}` can run")
