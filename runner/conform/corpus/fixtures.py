"""Fixtures: shared folders that are copied beside an entry's package."""

import os
from collections.abc import Collection, Sequence

from conform.common.files import is_inside
from conform.common.text import suggestion
from conform.corpus.checks import step_faults
from conform.corpus.package import link_faults, scan
from conform.corpus.reading import Raw
from conform.corpus.settings import Given, given_steps, with_defaults
from conform.corpus.unread_keys import unread_in_steps
from conform.model.findings import Finding
from conform.model.layout import CONFIG, FIXTURES
from conform.model.plan import RESERVED_PREFIX, TEMP, WORK
from conform.model.schema.files import ConformFile
from conform.model.step import Step
from conform.model.tree import Tree
from conform.system.paths import realpath


def load_fixtures(
    root: str, wanted: Sequence[tuple[str, str]], prepared: Collection[str]
) -> tuple[dict[str, Tree], list[Finding]]:
    """The fixtures that are wanted, each by some file, and what is wrong with them."""
    names = {str(name): asked_in for asked_in, name in wanted}
    trees, faults = {}, []
    for name, asked_in in names.items():
        if name in prepared and not os.path.lexists(f"{root}/{FIXTURES}/{name}"):
            trees[name] = Tree()
        elif problem := _problem(f"{root}/{FIXTURES}", name):
            faults.append(Finding("bad-entry", f"{asked_in}: `{name}` {problem}", asked_in))
        else:
            trees[name] = scan(root, f"{FIXTURES}/{name}")
            faults += link_faults(trees[name], f"{FIXTURES}/{name}", names)
    return trees, faults


def prepared_steps(
    config: ConformFile, raw: Raw, defaults: Given
) -> tuple[dict[str, tuple[Step, ...]], list[Finding]]:
    """The steps of each prepared fixture, and what is wrong with them.

    Of the defaults they take those that are about no entry's files or answer.
    """
    kept = {key: value for key, value in defaults.items() if key in ("env", "unset", "timeout")}
    steps, faults = {}, list[Finding]()
    for name, fixture in config.fixture.items():
        given = given_steps(fixture.step, raw["fixture"][name])
        steps[name] = tuple(with_defaults(step, kept) for step in given)
        faults += (*step_faults(steps[name], CONFIG), *unread_in_steps(steps[name], given, CONFIG))
        problems = ["cannot be the name of a fixture"] if _is_reserved(name) else []
        if any(step.when or step.tree or step.subject for step in steps[name]):
            problems.append("can have no `when`, `tree` or `subject` in a step")
        faults += (Finding("bad-entry", f"{CONFIG}: `{name}` {each}", CONFIG) for each in problems)
    return steps, faults


def _is_reserved(name: str) -> bool:
    return "/" in name or name in ("", ".", "..", WORK, TEMP) or name.startswith(RESERVED_PREFIX)


def _problem(shared: str, name: str) -> str:
    if _is_reserved(name):
        return "cannot be the name of a fixture"
    real = realpath(f"{shared}/{name}")
    if os.path.isdir(real) and is_inside(real, realpath(shared)):
        return ""
    known = os.listdir(shared) if os.path.isdir(shared) else []
    return f"is no folder in {FIXTURES}/{suggestion(name, set(known) - {name})}"
