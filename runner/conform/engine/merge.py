"""Joining shards' reports, with proof that every entry ran exactly once on the same source.

An entry's shard follows from a hash of its id, and an empty shard exits 0. `merge` fails if a shard
is missing, repeated or unfinished, or if they differ in selection, commit, subject command or
version, edits to tracked files, or any file of the corpus.

Untracked files and a build's products are not compared, unless the subject has no build and names
them. A subject outside git is compared only by those and its version. Reports are not signed.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from conform.common.text import clip, some
from conform.engine.selection import selection_hash
from conform.model.findings import Finding, exit_status, fault
from conform.model.results import ClassSummary, Report
from conform.model.subject import VOID, Identity
from conform.model.sweeps import NOTHING_SWEPT, SweepDetails
from conform.report import json_report

MOST_BYTES = 512 << 20
_SHARD = re.compile(r"([1-9][0-9]{0,5})/([1-9][0-9]{0,5})")


def read_report(path: str) -> Report:
    """The report of a run or a sweep, if it is one that conform could have written."""
    try:
        with open(path, "rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise ValueError(f"is no report: it is larger than {MOST_BYTES >> 20} MiB")
        report = json_report.parse(data)
    except OSError as error:
        raise fault("bad-report", f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise fault("bad-report", f"{path} {error}") from None
    if problem := next(_problems(report), None):
        raise fault("bad-report", f"{path} {problem}")
    return report


def read_timings(path: str) -> dict[str, float]:
    """How long each entry that really ran took, in an earlier report."""
    entries = read_report(path).entries
    return {
        each.id: each.seconds for each in entries if not each.cached and each.state != "skipped"
    }


def _problems(report: Report) -> Iterator[str]:
    if report.command not in ("run", "sweep"):
        yield f"comes from `conform {clip(report.command)}`, not from `conform run` or `sweep`"
    try:
        msgspec.convert(report.details if report.command == "sweep" else {}, SweepDetails)
    except msgspec.ValidationError as error:
        yield f"has details that no sweep could give: {clip(str(error))}"
    index, total = _position(report)
    if not 1 <= index <= total:
        yield "names no shard of the form K/N"
    if not (0 <= report.selected < 1e9 and 0 <= report.seconds < 1e9):
        yield "has a count or a time that no run could give"
    if report.error and (report.error not in report.findings or report.error.code == "all-skipped"):
        yield "has an `error` that its findings do not bear out"
    signalled = report.exit > 128 and report.error
    if not signalled and report.exit != exit_status(report.all_findings()):
        yield f"has the exit status {report.exit}, which its statuses and findings do not bear out"


def _position(report: Report) -> tuple[int, int]:
    """K and N of its shard, or zeros if it names none."""
    match = _SHARD.fullmatch("1/1" if report.shard is None else report.shard)
    return (int(match[1]), int(match[2])) if match else (0, 0)


def merge(paths: Sequence[str], into: Report) -> None:
    reports = [read_report(path) for path in paths]
    into.command = _command_of(reports)
    if into.command == "sweep":
        into.details = _joined_sweeps(reports)
    into.entries = list({result.id: result for each in reports for result in each.entries}.values())
    into.selected = max(
        len(_shared_out(into)), sum({_position(r): r.selected for r in reports}.values())
    )
    into.subject = _joined_subject(reports)
    into.seconds = max(each.seconds for each in reports)
    into.build_seconds = max(each.build_seconds for each in reports)
    into.corpus_format = max(each.corpus_format for each in reports)
    into.not_applied = {name: why for each in reports for name, why in each.not_applied.items()}
    into.partial = any(each.partial for each in reports)
    into.notes = list(dict.fromkeys(note for each in reports for note in each.notes))
    if len(reports) > 1 and into.subject and not into.subject.commit:
        into.notes.append("the subject has no commit, so only part of its source was compared")
    into.classes = _joined_classes([summary for each in reports for summary in each.classes])
    _add_findings(reports, into)


def _command_of(reports: Sequence[Report]) -> str:
    if len({each.command for each in reports}) > 1:
        raise fault("bad-report", "the reports of a run and of a sweep cannot be merged")
    return reports[0].command


def _shared_out(report: Report) -> list[str]:
    """What shards divide among them: entries, or the projects of a sweep."""
    if report.command == "sweep":
        return list(report.details.get("projects", ()))
    return [result.id for result in report.entries]


def _joined_sweeps(reports: Sequence[Report]) -> dict[str, Any]:
    parts = [msgspec.convert(each.details, SweepDetails) for each in reports]
    sections: dict[str, list[tuple[str, str]]] = {}
    for title, rows in (pair for part in parts for pair in part.sections.items()):
        sections[title] = sorted([*sections.get(title, ()), *rows])
    projects = {name: files for part in parts for name, files in part.projects.items()}
    return msgspec.structs.asdict(replace(parts[0], projects=projects, sections=sections))


def _joined_subject(reports: Sequence[Report]) -> Identity | None:
    subjects = [report.subject for report in reports if report.subject]
    is_built = len(subjects) == len(reports) and all(subject.built for subject in subjects)
    return replace(subjects[0], built=is_built) if subjects else None


def _add_findings(reports: Sequence[Report], into: Report) -> None:
    # Only a release before 2.0 put warnings in a run's report, and each could hide a wrong answer.
    own = (finding for each in reports for finding in (*each.findings, *each.warnings))
    # One shard may hold only skipped entries; what counts is the whole.
    is_idle = not (into.entries or any(into.details.get("projects", {}).values()))
    passed_over = ("all-skipped",) if is_idle else ("all-skipped", NOTHING_SWEPT)
    into.findings += dict.fromkeys(finding for finding in own if finding.code not in passed_over)
    into.error = next((each.error for each in reports if each.error), None)
    into.findings += (Finding("bad-shards", each) for each in _shard_problems(reports, into))
    if not into.findings and len({each.subject.ignored for each in reports if each.subject}) > 1:
        message = "the shards differ in files that the subject's command names and git ignores"
        advice = "build them once and hand them to each shard, or put their making in `build`"
        into.findings.append(Finding("bad-shards", message, help=advice))


def _division_problems(reports: Sequence[Report]) -> Iterator[str]:
    positions = Counter(map(_position, reports))
    totals = sorted({total for _, total in positions})
    if len(totals) > 1:
        yield f"the reports divide the corpus in different ways: into {some(map(str, totals))}"
        return
    missing = [
        f"{k}/{totals[0]}" for k in range(1, totals[0] + 1) if (k, totals[0]) not in positions
    ]
    if missing:
        yield f"missing shard {some(missing)}"
    if repeated := [f"{k}/{n}" for (k, n), times in positions.items() if times > 1]:
        yield f"repeated shard {some(repeated)}"


def _shard_problems(reports: Sequence[Report], whole: Report) -> Iterator[str]:
    if problems := list(_division_problems(reports)):
        yield from problems
        return
    yield from _mixed_sources(reports)
    times = Counter(name for each in reports for name in _shared_out(each))
    if twice := [name for name, number in times.items() if number > 1]:
        yield f"ran more than once: {some(twice)}"
    selections = {each.selection for each in reports if each.shard}
    if whole.error:
        return
    if short := [
        each.shard or "1/1" for each in reports if each.selected != len(_shared_out(each))
    ]:
        yield f"shard {some(short)} did not run all of its entries"
    elif selections - {selection_hash(times)}:
        yield "the shards do not add up to one selection: their entries or configurations differ"
    elif not times:
        yield "no shard ran an entry"


def _bases(reports: Sequence[Report]) -> set[str]:
    return {str(each.details.get("base", "none")) for each in reports if not each.error}


def _mixed_sources(reports: Sequence[Report]) -> Iterator[str]:
    subjects = [each.subject or Identity() for each in reports if not each.error]
    if void := [
        each.shard or ""
        for each in reports
        if each.subject and each.subject.changes.startswith(VOID)
    ]:
        yield f"the source or the corpus was touched while shard {some(void)} ran"
        return
    facts: Mapping[str, set[str]] = {
        "commits": {each.commit[:40] or "none" for each in subjects},
        "bases": _bases(reports),
        "versions of the subject": {each.version or "none" for each in subjects},
        "kinds of subject": {"installed" if each.installed else "from source" for each in subjects},
        "subjects": {os.path.basename(word) for each in subjects for word in each.command[:1]},
        "uncommitted changes, corpus files or commands": {each.changes[:12] for each in subjects},
    }
    for what, values in facts.items():
        if len(values) > 1:
            yield f"the shards ran mixed {what}: {some(sorted(values))}"
            # Only the first difference is reported, since it causes most of the later ones.
            return


def _joined_classes(summaries: Sequence[ClassSummary]) -> list[ClassSummary]:
    joined: dict[str, ClassSummary] = {}
    for each in summaries:
        known = joined.get(each.id, each)
        lists = ("entries", "variants", "subjects")
        unions = {key: tuple(sorted({*getattr(known, key), *getattr(each, key)})) for key in lists}
        joined[each.id] = replace(known, **unions)
    return list(joined.values())
