"""Holding the diagnostics that a step printed against the entry's annotations."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from msgspec.structs import replace

from conform.common.lines import Lines
from conform.common.text import clip, some
from conform.forms.annotations.annotation import Annotation
from conform.judge.matching import paired
from conform.judge.output import find_all, line_of
from conform.judge.refusal import diagnostic_of, diagnostics, level_of, unpaired
from conform.model.checks import StepRun
from conform.model.diagnostics import UNCODED, Diagnostic, Refuses
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.goldens import GoldenName
from conform.model.mismatches import Mismatch, SourceDiffers, WrongAnswer, WrongCodes
from conform.model.step import Step
from conform.system.paths import normpath

MOST_OF_A_KIND = 30
_PLACE = re.compile(
    r"^(?P<path>[^\s:(][^:(\n]{0,400})(?:: ?(?i:error|warning|fatal)\b"
    r"|[:(](?P<line>\d{1,9})[\d:,.)-]*[ \t-]*(?P<remark>(?i:note|help|hint|info|information)\b)?)",
    re.MULTILINE,
)
"""A file and a line, or an error about a whole file."""
_ADVICE = "fix the subject or, if it is right, review it with `conform run --bless`"


class WrongDiagnostics(SourceDiffers, frozen=True):
    step: str
    status: int | None
    missing: tuple[Annotation, ...]
    extra: tuple[Diagnostic, ...]
    unmet_tags: tuple[tuple[Annotation, ...], ...]

    def findings(self, entry: Entry, output: Detail) -> Iterator[Finding]:
        """One for each annotation and each diagnostic, on its source line."""
        missing = [_missing(entry, annotation) for annotation in self.missing]
        missing += [_unmet(entry, tagged) for tagged in self.unmet_tags]
        extra = [_extra(entry, printed) for printed in self.extra[:MOST_OF_A_KIND]]
        for findings, total in ((missing, len(missing)), (extra, len(self.extra))):
            for count, finding in enumerate(findings[:MOST_OF_A_KIND], 1):
                more = f" (and {total - count} more)" if count == MOST_OF_A_KIND < total else ""
                yield replace(finding, message=finding.message + more, detail=output)
                output = ()

    def symptoms(self, entry: Entry) -> Iterator[tuple[str, str]]:
        @cache
        def lines_of(file: str) -> list[str]:
            return Lines(entry.package.read(file).read()).texts

        def described(diagnostic: Diagnostic) -> str:
            # A line is known by its text, since its number changes as others go.
            if not (diagnostic.line and diagnostic.path in entry.package.files):
                return diagnostic.wording
            text = "".join(lines_of(diagnostic.path)[diagnostic.line - 1 : diagnostic.line])
            return f"{diagnostic.wording}, on `{text.strip()}`"

        for annotation in (*self.missing, *(tagged[0] for tagged in self.unmet_tags)):
            yield "missing-code", described(annotation)
        for printed in self.extra:
            yield "extra-code", described(printed)


class UnreadPlace(WrongAnswer, frozen=True):
    """A line that looks like a diagnostic, in a stream that is compared with nothing."""

    text: str
    file: str
    line: int | None

    def findings(self, entry: Entry, output: Detail) -> Iterator[Finding]:
        message = f"`{clip(self.text, 300)}` was printed, and nothing checks it"
        advice = "fix the subject or, if it is a diagnostic, widen the [refusal] pattern"
        place = entry.source_place(self.file)
        yield Finding("extra-code", message, place, self.line, detail=output, help=advice)


def _missing(entry: Entry, annotation: Annotation) -> Finding:
    place, line = entry.source_place(annotation.file), annotation.line or annotation.at
    return Finding("missing-code", f"missing {annotation.wording}", place, line, help=_ADVICE)


def _unmet(entry: Entry, tagged: Sequence[Annotation]) -> Finding:
    first, lines = tagged[0], some(str(one.line or one.at) for one in tagged)
    message = f"missing a diagnostic for `{first.tag}`, on one of the lines {lines}"
    return Finding("missing-code", message, entry.source_place(first.file), first.at, help=_ADVICE)


def _extra(entry: Entry, printed: Diagnostic) -> Finding:
    message = f"{clip(printed.wording, 300)} was printed, but is not annotated"
    if has_place(entry, printed):
        place = entry.source_place(printed.path or "")
        return Finding("extra-code", message, place, printed.line, help=_ADVICE)
    advice = "fix the subject or, since it has no line in the package, list it in refuses.txt"
    return Finding("extra-code", message, help=advice)


def has_place(entry: Entry, printed: Diagnostic) -> bool:
    """Whether an annotation could stand for it."""
    return printed.line is not None and printed.path in entry.package.files


def judge_diagnostics(
    run: StepRun, expected: Sequence[Annotation], default_file: str | None
) -> Iterator[Mismatch]:
    entry, refusal = run.entry, run.entry.refusal
    printed = [_printed(match, run.step, default_file) for _, match in run.diagnostics]
    missing, extra, unmet = paired(expected, printed, as_sets=refusal.repeats == "ignore")
    if run.refuses:
        # refuses.txt is for the diagnostics that have no place to be annotated at.
        placeless = [
            one for one in extra if refusal.refuses(one.level) and not has_place(entry, one)
        ]
        listable = set(placeless)
        extra = [one for one in extra if one not in listable]
        yield from _judge_listed(run, run.refuses, placeless)
    if missing or extra or unmet:
        step, status = str(run.step.name), run.seen.status
        yield WrongDiagnostics(step, status, tuple(missing), tuple(extra), tuple(unmet))
    yield from islice(_unread_places(run), MOST_OF_A_KIND)


def _unread_places(run: StepRun) -> Iterator[UnreadPlace]:
    step, seen = run.step, run.seen
    for stream in sorted({stream for stream, _ in run.diagnostics}):
        if GoldenName(step.name, stream) in run.entry.goldens or step.mode(stream) == "ignore":
            continue
        read = "\n".join(line_of(match) for own, match in run.diagnostics if own == stream)
        lines = {line.strip() for line in read.split("\n")}
        for match in find_all(_PLACE, seen.stream(stream), seen):
            file, text = _in_package(match["path"], step), line_of(match).strip()
            if file in run.entry.package.files and text not in lines and not match["remark"]:
                yield UnreadPlace(text, file, int(match["line"]) if match["line"] else None)


def _in_package(path: str, step: Step) -> str:
    start = "" if path.startswith("[WORK]/") else step.cwd or ""
    return normpath(posixpath.join(start, path.removeprefix("[WORK]/")))


def _judge_listed(
    run: StepRun, refuses: Refuses, placeless: Sequence[Diagnostic]
) -> Iterator[WrongCodes]:
    refusal = run.entry.refusal
    printed = diagnostics(refusal, run.seen)
    codes = [Diagnostic(one.code or UNCODED, one.path, one.line) for one in placeless]
    unprinted, _ = unpaired(refuses.codes, printed, refusal)
    _, unlisted = unpaired(refuses.codes, codes, refusal)
    may_add = refuses.further or refusal.further == "allow"
    if unprinted or (unlisted and not may_add and not refuses.has_only_messages):
        yield WrongCodes(refuses, tuple(printed), tuple(unprinted), tuple(unlisted), may_add)


def _printed(match: re.Match[str], step: Step, default_file: str | None) -> Diagnostic:
    """A diagnostic, with its path as in the package."""
    groups = match.groupdict()
    file = None if "path" in groups else default_file
    if path := groups.get("path"):
        file = _in_package(path, step)
    message = (groups["message"] or "") if "message" in groups else line_of(match)
    line = diagnostic_of(groups).line
    return Diagnostic(groups.get("code") or "", file, line, level_of(match), message.strip())
