"""Inert variants: those that would pass while proving nothing. These show only at run time.

A variant is inert if it selects no entry, if its change changes nothing or reaches no step, if its
`subject` or `oracle` is the same program, if its oracle gives nothing to compare, or if it claims a
difference and the entry's goldens still hold. conform cannot tell whether the subject reads a
variable or a file under a `same` claim, so add a `different` variant that changes the same one.
"""

import os
from collections.abc import Iterator

from conform.common.environment import expand, fixed_environment
from conform.common.files import is_inside
from conform.corpus import checks
from conform.corpus.refuses import refuses_of
from conform.engine.steps import Execution
from conform.model.entry import Entry
from conform.model.findings import Finding, fault
from conform.model.observation import TESTED
from conform.model.schema.variants import Variant
from conform.model.step import Step, last_step
from conform.model.subject import Subject, Subjects
from conform.system.paths import realpath


def require_two_subjects(variant: Variant, subjects: Subjects, usual: Subject) -> None:
    """A variant's subject or oracle must be another program than the one compared."""
    source = subjects.main.source
    tested = subjects.named.get(variant.subject or "") or usual
    for name, other in ((variant.subject, usual), (variant.oracle, tested)):
        if (named := subjects.named.get(name or "")) and _invocation(named, source) == _invocation(
            other, source
        ):
            raise fault("inert-variant", f"`{name}` is the very program that it is compared with")


def never_started(execution: Execution) -> bool:
    """Whether the steps ran to their end without the subject under test."""
    return TESTED not in execution.started and not any(each.failed for each in execution.steps)


def _invocation(subject: Subject, source: str) -> object:
    # A link into the checkout, as `npm link` makes, is the checkout's program. Elsewhere a link
    # may be a program of its own, as a virtual environment's Python is.
    program, *arguments = subject.argv("")
    real = realpath(program)
    is_linked = is_inside(real, source) and not is_inside(program, source)
    return real if is_linked else program, arguments, subject.env("")


def require_a_change(
    entry: Entry, changed: Entry, variant: Variant, value: str | None, subject: Subject
) -> None:
    """A variant's arguments and variables must not be those that the steps have anyway."""
    others = (variant.files, variant.rewrite, variant.subject, variant.oracle)
    # Among several values, one may well be the entry's own.
    several = variant.values == "hostile" or len(set(variant.values or ())) > 1
    if any(others) or several or variant.transform not in (None, "locale"):
        return
    usual = fixed_environment(()) | subject.spec.env
    values = {} if value is None else {"value": value}

    def call(step: Step) -> object:
        return (
            step.args,
            step.unset,
            usual | {name: expand(text, values) for name, text in step.env.items()},
        )

    if list(map(call, entry.steps)) == list(map(call, changed.steps)):
        raise fault("inert-variant", "its arguments and variables are the entry's own")


def require_an_order(entry: Entry) -> None:
    """`file-order` needs a folder with two names in it."""
    parents = [os.path.dirname(name) for name in entry.package.names()]
    if len(set(parents)) == len(parents):
        raise fault("inert-variant", "no folder of the package has two names to reorder")


def states_an_answer(entry: Entry, claimed: Entry, variant: Variant) -> bool:
    """Whether a variant has an answer of its own, now that any `rewrite` has had its chance."""
    return bool(
        variant.oracle
        or any(entry.goldens.get(name) != golden for name, golden in claimed.goldens.items())
        or (entry.goldens.keys() - claimed.goldens.keys() and not variant.expect)
        or not refuses_of(variant).is_empty
        or any(map(checks.states_an_answer, variant.expect))
    )


def unchecked_claims(execution: Execution, variant: Variant) -> Iterator[Finding]:
    """What a variant says of steps that never ran, because a refusal ended the entry."""
    entry, ran = execution.plan.entry, {each.step.name for each in execution.steps}
    for name, golden in entry.goldens.items():
        if golden.source != "entry" and name.step not in ran:
            message = f"no step reads {golden.path}: the package is refused before its step"
            yield Finding("orphan-golden", message, golden.path)
    if variant.expect and (last := last_step(entry.steps).name) not in ran:
        yield Finding("expect-failed", f"the package is refused before step `{last}` can run")
