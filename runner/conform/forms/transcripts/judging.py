"""Holding a shell session against its transcript."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conform.common.text import clip, encode
from conform.forms.transcripts.matching import STATUS, Line, agree, lines_of, updated
from conform.forms.transcripts.reading import Exchange
from conform.model.causes import Difference
from conform.model.checks import StepRun
from conform.model.entry import Entry
from conform.model.findings import Detail, Finding
from conform.model.goldens import STDOUT, GoldenName
from conform.model.mismatches import Mismatch, OutputDiffers, SourceDiffers
from conform.model.observation import Observation
from conform.model.step import Script
from conform.report.excerpts import short_and_long_diff, whole_if_cut
from conform.report.mismatches.goldens import CRLF_ADVICE

_EXIT = re.compile(r"exit \d+")


class ExchangeDiffers(SourceDiffers, frozen=True):
    """A command printed other lines, or ended with another status."""

    file: str
    exchange: Exchange
    updated: tuple[str, ...]
    """The lines that would be right."""
    status: int
    status_differs: bool

    def findings(self, entry: Entry, output: Detail) -> Iterator[Finding]:
        place, at, command = (
            entry.source_place(self.file),
            self.exchange.line,
            _named(self.exchange),
        )
        old, new = _joined(self.exchange.expected), _joined(self.updated)
        detail, whole = (
            tuple(line for line in lines if line.kind != "heading")
            for lines in short_and_long_diff(old, new)
        )
        source, rest = "\n".join(self.exchange.command), whole_if_cut(detail, whole)
        finding = Finding("", "", place, at, detail=detail, source=source, whole=rest)
        if self.status_differs:
            advice = "fix the subject or, if the status is right, write it as [N] after the output"
            message = f"{command} exited with {self.status}"
            yield replace(
                finding, code="wrong-exit", message=message, status=self.status, help=advice
            )
        else:
            advice = CRLF_ADVICE if new.replace(b"\\r (esc)\n", b"\n") == old else ""
            message = f"{command} printed something else"
            yield replace(finding, code="golden-mismatch", message=message, help=advice)

    def differences(self, entry: Entry, seen: Observation) -> Iterator[Difference]:
        from conform.judge.causes.lines import text_differences
        from conform.judge.causes.mismatches import status_difference

        old, new = self.exchange.expected, self.updated
        if self.status_differs:
            stated = _stated_status(old)
            yield status_difference([stated], self.status)
            old, new = old[:-1] if stated else old, new[:-1] if self.status else new
        yield from text_differences(_joined(old), _joined(new))


class SessionEnded(Mismatch, frozen=True):
    """The shell ended before this command ran."""

    file: str
    exchange: Exchange

    def findings(self, entry: Entry, output: Detail) -> Iterator[Finding]:
        place, message = entry.source_place(self.file), f"{_named(self.exchange)} never ran"
        advice = "an earlier command ends the shell, or has a syntax error"
        source, line = "\n".join(self.exchange.command), self.exchange.line
        yield Finding("golden-mismatch", message, place, line, help=advice, source=source)


def _named(exchange: Exchange) -> str:
    return f"`{clip(exchange.command[0], 80)}`"


def _joined(lines: Sequence[str]) -> bytes:
    return encode("".join(f"{line}\n" for line in lines))


def judge_session(
    run: StepRun, script: Script, exchanges: Sequence[Exchange]
) -> Iterator[Mismatch]:
    # What follows each separator is the status of the command before it.
    parts = re.split(rb"%s (\d+)\n" % script.separator.encode(), run.seen.stdout.read())
    outputs, statuses = parts[::2], list(map(int, parts[1::2]))
    for index, exchange in enumerate(exchanges):
        if index >= len(outputs):
            yield SessionEnded(script.file, exchange)
            return
        lines = lines_of(run.entry, outputs[index], run.seen)
        if index < len(statuses):
            status = statuses[index]
        elif run.seen.status == script.skip_status:
            return
        elif _EXIT.fullmatch(exchange.command[-1].strip()) and agree(exchange.expected, lines):
            # cram shows no status for a command that ends the shell. A plain `exit` states its own.
            continue
        else:
            status = run.seen.status or 0
        if status:
            lines.append(Line.of_status(status))
        if not agree(exchange.expected, lines):
            yield _difference(script.file, exchange, lines, status)
    if len(outputs) > len(exchanges) and outputs[-1]:
        # A trap, or a job in the background, printed after the last command.
        yield OutputDiffers(GoldenName(run.step.name, STDOUT), None, b"", outputs[-1], "exact", 0)


def _stated_status(expected: Sequence[str]) -> int:
    match = STATUS.fullmatch(expected[-1]) if expected else None
    return int(match[1]) if match else 0


def _difference(file: str, exchange: Exchange, lines: list[Line], status: int) -> ExchangeDiffers:
    expected, new = exchange.expected, updated(exchange.expected, lines)
    stated = _stated_status(expected)
    # A pattern may stand for the status.
    is_kept = bool(new) and new[-1:] == expected[-1:]
    return ExchangeDiffers(file, exchange, new, status, status != stated and not is_kept)
