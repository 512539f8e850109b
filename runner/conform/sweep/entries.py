"""A reduced example as an entry. It has no golden, since neither side is known to be right."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conform.common.text import some, visible
from conform.corpus.naming import place_for
from conform.corpus.spelling import keys_of, toml_text
from conform.engine.engine import Engine
from conform.model.causes import Cause
from conform.model.edits import FolderChange
from conform.model.findings import Detail, Line
from conform.model.goldens import STREAMS
from conform.model.layout import ENTRY_FILE, PACKAGE, README
from conform.model.schema.values import InnerPaths
from conform.model.step import Step
from conform.model.tree import Blob, Tree
from conform.report.excerpts import quoted
from conform.scaffold.reproducer import needs_own_folder
from conform.sweep.batches import Both
from conform.sweep.projects import Target
from conform.sweep.sides import Outcome, entry_for
from conform.system.paths import relpath, slashed
from conform.writer.writer import writing


def tree_with(files: Mapping[str, str | Blob], links: Mapping[str, str]) -> Tree:
    return replace(Tree.of(files, *map(posixpath.dirname, links)), links=links)


class Said(NamedTuple):
    """What one side printed, wrote and ended with."""

    who: str
    detail: Detail
    has_written: bool
    statuses: Mapping[str, int | None]


def said_by(both: Both, tree: Tree) -> list[Said]:
    sides = {"the base": both.base, "the subject": both.here}
    said = [(who, side) for who, side in sides.items() if side]
    written = {name for _, side in said for name in side.written}
    return [
        Said(
            who,
            _detail(side, tree, written),
            bool(side.written),
            {step: seen.status for step, seen in side.seen.items()},
        )
        for who, side in said
    ]


def _detail(outcome: Outcome, tree: Tree, written: set[str]) -> Detail:
    """`written` has the files that either side wrote."""
    lines: list[Line] = []
    for step, seen in outcome.seen.items():
        for stream in STREAMS:
            if text := outcome.stream(step, stream):
                lines += [Line("heading", f"{stream.kind} of {step}"), *quoted(text)]
        ending = "did not end" if seen.status is None else f"ended with {seen.status}"
        lines.append(Line("note", f"step {step} {ending}"))
    for name in sorted(outcome.written)[:5]:
        lines += [Line("heading", name), *quoted(outcome.file(name, tree) or b"(removed)")]
    if untouched := written.difference(outcome.written):
        lines.append(Line("note", f"it does not write {some(sorted(untouched))}"))
    return (*lines, *(Line("note", f"{each.code}: {each.message}") for each in outcome.findings))


def _with_one_status(step: Step, said: Sequence[Said], *, is_last: bool) -> Step:
    """A sweep allows several, and an entry that did so would not tell the sides apart.

    With no `exit`, the first bless records the status of a last step.
    """
    allowed = {side.statuses.get(str(step.name)) for side in said}.intersection(step.statuses)
    is_loose = len(step.statuses) > 1 and (len(allowed) > 1 or (is_last and step.takes_args))
    return replace(step, exit=None) if is_loose else step


def write_entry(
    engine: Engine,
    name: str,
    target: Target,
    origin: str,
    tree: Tree,
    given: Sequence[str],
    cause: Cause,
    said: Sequence[Said],
) -> str:
    """Returns its path."""
    project = engine.project
    entry = entry_for(project, target.sweep.name, tree, given)
    steps = [
        replace(step, timeout=own.timeout, grace=own.grace)
        for step, own in zip(entry.steps, project.sweep_steps[target.sweep.name], strict=True)
    ]
    steps = [_with_one_status(step, said, is_last=step is steps[-1]) for step in steps]
    if any(side.has_written for side in said):
        steps[-1] = replace(steps[-1], tree=InnerPaths(["."]))
    settings = {"step": [keys_of(step, entry.case) for step in steps]}
    is_apart = needs_own_folder(tree)
    files = {f"{PACKAGE}/{file}" if is_apart else file: blob for file, blob in tree.files.items()}
    source = f", from {target.remote.shown} at {target.remote.commit}" if target.remote else ""
    readme = (
        f"- guards: a sweep found this in {origin}{source}: {visible(cause.text)}\n"
        "- method: a review of what the subject prints; its bless says why that is right\n"
    )
    links = {f"{PACKAGE}/{link}" if is_apart else link: to for link, to in tree.links.items()}
    files[README] = Blob(readme.encode(errors="replace"))
    text = toml_text(({"package": PACKAGE} if is_apart else {}) | settings)
    files[ENTRY_FILE] = Blob(text.encode(errors="replace"))
    with writing(project.root, engine.note) as writer:
        folder = slashed(place_for(project, name))
        writer.write([FolderChange(writer.vacant(folder), None, tree_with(files, links))])
    return relpath(folder, project.root)
