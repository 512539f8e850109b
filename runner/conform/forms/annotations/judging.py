"""Holding the diagnostics that a step printed against the entry's annotations.

A diagnostic fits an annotation on its file and line that has its level, its code and a part of its
message. With no `level` group in the pattern each is an `error`, and with no `path` group it is in
the case's file. One with no line in the package is extra, unless refuses.txt lists it. With
`repeats = "ignore"`, one may serve several. `remarks` are also read from below a diagnostic in
rustc's layout, where a label is a note.

After a diagnostic that refuses, the step must exit with a refusal status, unless the entry states
another. Later steps then run only if the entry states an answer for one, or if they are given for
it alone and every run has the error.

A stream that holds no diagnostic must be empty, unless something states it. One with a golden is
compared whole. In any other, a line that starts with a place in the package, or is like `main.x:
error`, must be a diagnostic, unless its next word is note, help, hint or info(rmation).

Annotations are about the last step that takes the subject's arguments and is not in the background.
With none they are about the last step, and `clean` about every step. If a rule's `step` runs
another program, built-in annotations give it only `stdout`, `stderr` and `exit`. Optional
annotations alone are no golden. One in a step's or a variant's `files`, or in a file of `with` that
no `paths` name, is rejected. Fixtures and what a `rewrite` adds are not read. Where the subject
quotes source lines, a normaliser can take `#~.*` out of them.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec.structs import replace

from conform.common.paths_in_text import with_aliases
from conform.common.text import clip, plain, some
from conform.forms.annotations.annotation import Annotation
from conform.judge.causes.sources import SourceLines
from conform.judge.matching import out_of_order, paired
from conform.judge.output import find_all, line_of
from conform.judge.refusal import diagnostic_of, diagnostics, level_of, unpaired
from conform.judge.snippets import remarks_in
from conform.model.causes import Difference
from conform.model.checks import StepRun
from conform.model.diagnostics import UNCODED, Diagnostic, Refuses
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.goldens import GoldenName
from conform.model.mismatches import Mismatch, SourceDiffers, WrongAnswer, WrongCodes
from conform.model.observation import Observation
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
    swapped: tuple[Annotation, ...] = ()
    """Two ordered annotations, whose diagnostics came the other way round."""
    to_move: tuple[Annotation, ...] = ()
    in_order: tuple[Diagnostic, ...] = ()
    """If those two are about one line: all of its annotations, and all of its diagnostics."""

    def findings(self, entry: Entry, output: Detail) -> Iterator[Finding]:
        """One for each annotation and each diagnostic, on its source line."""
        missing = [(_missing(entry, annotation), annotation) for annotation in self.missing]
        missing += [(_unmet(entry, tagged), tagged[0]) for tagged in self.unmet_tags]
        if self.swapped:
            missing.append((_swapped(entry, *self.swapped), self.swapped[1]))
        extra = [(_extra(entry, printed), printed) for printed in self.extra[:MOST_OF_A_KIND]]
        lines = SourceLines(entry.package)
        for findings, total in ((missing, len(missing)), (extra, len(self.extra))):
            for count, (finding, about) in enumerate(findings[:MOST_OF_A_KIND], 1):
                more = f" (and {total - count} more)" if count == MOST_OF_A_KIND < total else ""
                source = clip(lines.of(about) or "", 1000)
                yield replace(finding, message=finding.message + more, detail=output, source=source)
                output = ()

    def differences(self, entry: Entry, seen: Observation) -> Iterator[Difference]:
        from conform.forms.annotations.differences import diagnostic_differences

        unmet = (tagged[0] for tagged in self.unmet_tags)
        return diagnostic_differences(entry, (*self.missing, *unmet), self.extra, self.swapped)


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

    def differences(self, entry: Entry, seen: Observation) -> Iterator[Difference]:
        from conform.judge.causes.lines import line_differences

        return line_differences(None, self.text)


def _missing(entry: Entry, annotation: Annotation) -> Finding:
    message, line = f"missing {annotation.wording}", annotation.line or annotation.at
    if annotation.path != annotation.file:
        line = annotation.at
    if annotation.column is not None:
        message += f", at column {annotation.column}"
    return Finding("missing-code", message, entry.source_place(annotation.file), line, help=_ADVICE)


def _swapped(entry: Entry, first: Annotation, second: Annotation) -> Finding:
    message = f"missing {second.wording} after {first.wording}; it was printed before that"
    return Finding(
        "missing-code", message, entry.source_place(second.file), second.at, help=_ADVICE
    )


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
    spare: set[Diagnostic] = set()
    if refusal.remarks:
        printed, spare = _with_wanted_remarks(run, printed, expected)
    if any(annotation.is_placeless for annotation in expected):
        printed = [replace(one, is_placeless=not has_place(entry, one)) for one in printed]
    missing, extra, unmet = paired(expected, printed, as_sets=refusal.repeats == "ignore")
    extra = [one for one in extra if replace(one, is_placeless=False) not in spare]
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
    else:
        yield from islice(_disorders(run, expected, printed), 1)
    yield from islice(_unread_places(run), MOST_OF_A_KIND)


def _with_wanted_remarks(
    run: StepRun, printed: Sequence[Diagnostic], expected: Sequence[Annotation]
) -> tuple[list[Diagnostic], set[Diagnostic]]:
    """The diagnostics less the remarks of levels that nothing annotates, and those that may go."""
    levels = {level.lower() for level in run.entry.refusal.remarks}
    wanted = levels & {annotation.level.lower() for annotation in expected}
    kept = [one for one in printed if one.level.lower() not in levels - wanted]
    spare = set[Diagnostic]()
    if not wanted:
        return kept, spare
    for stream in sorted({stream for stream, _ in run.diagnostics}):
        text = plain(with_aliases(run.seen.stream(stream).read(), run.seen.aliases))
        read = {line_of(match) for own, match in run.diagnostics if own == stream}
        lines = (line for line in text.split("\n") if not _is_remark_among(line, read))
        for remark, is_continuation in remarks_in(lines):
            if remark.level in wanted:
                kept.append(
                    replace(remark, path=remark.path and _in_package(remark.path, run.step))
                )
                spare.update(kept[-1:] if is_continuation else ())
    return kept, spare


def _is_remark_among(line: str, read: set[str]) -> bool:
    return line in read and not line.startswith(("error", "warning"))


def _disorders(
    run: StepRun, expected: Sequence[Annotation], printed: Sequence[Diagnostic]
) -> Iterator[WrongDiagnostics]:
    by_file: dict[str, list[Annotation]] = {}
    for annotation in expected:
        if annotation.rule.ordered and not (annotation.optional or annotation.tag):
            by_file.setdefault(annotation.file, []).append(annotation)
    for own in by_file.values():
        if swapped := out_of_order(own, printed):
            wrong = WrongDiagnostics(str(run.step.name), run.seen.status, (), (), (), swapped)
            place = swapped[0].path, swapped[0].line
            if place == (swapped[1].file, swapped[1].line):
                to_move = tuple(one for one in expected if (one.path, one.line) == place)
                in_order = tuple(one for one in printed if (one.path, one.line) == place)
                wrong = replace(wrong, to_move=to_move, in_order=in_order)
            yield wrong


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
    codes = [replace(one, code=one.code or UNCODED, level="", message="") for one in placeless]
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
    place, code = diagnostic_of(groups), groups.get("code") or ""
    return Diagnostic(code, file, place.line, level_of(match), message.strip(), place.column)
