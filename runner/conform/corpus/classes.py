"""The registry of bug classes, held against what the corpus really contains."""

import os
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping

from conform.common.text import is_placeholder
from conform.corpus.loading import Loaded
from conform.corpus.project import Project
from conform.model.entry import Entry, Rejection
from conform.model.findings import Finding
from conform.model.layout import CLASSES
from conform.model.results import ClassSummary, Result
from conform.model.schema.files import BugClass, ClassGap
from conform.system.paths import joinpath

ORACLES = ("relation", "implementation", "tool", "table")


def summaries(project: Project, entries: Iterable[Loaded]) -> list[ClassSummary]:
    """Each registered class, with what its well-formed entries among these do to cover it."""
    members: dict[str, list[Entry]] = {}
    for entry in (each for each in entries if isinstance(each, Entry)):
        for name in entry.provenance.classes:
            members.setdefault(name, []).append(entry)
    return [_summary(each, members.get(each.id, [])) for each in project.classes]


def _summary(registered: BugClass, members: list[Entry]) -> ClassSummary:
    # A known failure proves nothing, so its variants and subjects do not cover the class.
    proving = [entry for entry in members if not entry.gap]
    variants = [variant for entry in proving for variant in entry.variants]
    named = {name for each in variants for name in (each.subject, each.oracle) if name}
    named.update(*(entry.step_subjects for entry in proving))
    return ClassSummary(
        id=registered.id,
        invariant=registered.invariant,
        fixed_by=tuple(registered.fixed_by),
        oracle=registered.oracle,
        entries=tuple(dict.fromkeys(each.entry for each in members)),
        variants=tuple(sorted({variant.name for variant in variants})),
        subjects=("subject", *sorted(named)) if proving else (),
        mutants=tuple(registered.mutants),
        tests=tuple(registered.tests),
        gaps=tuple(map(_gap_line, registered.gaps)),
    )


def _gap_line(gap: ClassGap) -> str:
    places = ", ".join(filter(None, (gap.reference, gap.canary)))
    return f"{gap.description} ({places})"


def class_faults(project: Project, entries: Mapping[str, Loaded]) -> Iterator[tuple[str, Finding]]:
    """What is wrong with the registry, each finding with the id of its class."""
    uses = Counter(each.id for each in project.classes)
    covered = summaries(project, entries.values())
    for registered, summary in zip(project.classes, covered, strict=True):
        problems = list(_problems(registered, project.root, entries))
        if uses.pop(registered.id, 0) > 1:
            problems.append("is registered more than once")
        if not summary.entries:
            problems.append(f"has no well-formed entry with `class: {registered.id}` in its README")
        for problem in problems:
            message = f"{CLASSES}: class `{registered.id}` {problem}"
            yield registered.id, Finding("bad-class", message, CLASSES)


def _problems(registered: BugClass, root: str, entries: Mapping[str, Loaded]) -> Iterator[str]:
    if not re.fullmatch(r"\w([\w-]*\w)?(\.\w([\w-]*\w)?)+", registered.id):
        yield "needs a dotted `id`, such as area.kind"
    if is_placeholder(registered.invariant):
        yield "needs an `invariant`"
    if all(map(is_placeholder, registered.fixed_by)):
        yield "needs a fix in `fixed_by`"
    if registered.oracle not in ORACLES:
        yield f"needs an `oracle`: {', '.join(ORACLES)}"
    for path in (*registered.mutants, *registered.tests):
        if not os.path.isfile(joinpath(root, path)):
            yield f"names {path}, which is no file (paths start at the folder of conform.toml)"
    for gap in registered.gaps:
        if is_placeholder(gap.reference) or is_placeholder(gap.description):
            yield "has a gap that lacks a `reference` or a `description`"
        if gap.canary is None:
            continue
        results = [each for each in entries.values() if gap.canary in (each.id, each.entry)]
        if not results:
            yield f"has the canary `{gap.canary}`, which is no entry"
        elif any(isinstance(each, Rejection) for each in results):
            yield f"has the canary `{gap.canary}`, which is malformed and never runs"
        elif not any(isinstance(each, Entry) and each.gap for each in results):
            yield f"has the canary `{gap.canary}`, which is not a [gap] entry"


def rejected_members(entries: Iterable[Loaded], ids: Container[str] | None = None) -> list[Result]:
    """The malformed entries of these classes, or of any. Summaries leave them out."""
    return [
        Result.of(entry)
        for entry in entries
        if isinstance(entry, Rejection)
        and any(ids is None or each in ids for each in entry.provenance.classes)
    ]
