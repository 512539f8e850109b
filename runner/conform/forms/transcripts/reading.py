"""Reading a cram or prysk file."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from conform.common.content import Content
from conform.common.lines import Lines
from conform.common.text import clip
from conform.corpus.reading import require_line_feeds
from conform.model.findings import Fault, Finding, fault

INDENT = "  "
_COMMAND, _CONTINUED = f"{INDENT}$ ", f"{INDENT}> "
_MEANT_AS_COMMAND = re.compile(r"\s*\$\s+\S")
_MEANT_AS_OUTPUT = re.compile(r"\s+[^\s$]")


class Exchange(Struct, frozen=True):
    line: int
    command: tuple[str, ...]
    expected: tuple[str, ...] = ()
    """The lines of output, without their indent. The last may be a status, as in `[1]`."""

    @property
    def output_lines(self) -> range:
        """The numbers of the expected lines."""
        start = self.line + len(self.command)
        return range(start, start + len(self.expected))


def read_exchanges(content: Content, place: str) -> Iterator[Exchange]:
    if content.size > 16 << 20 or b"\0" in content.read():
        raise fault("bad-entry", f"{place} is not a text of at most 16 MiB", place)
    require_line_feeds(content.read(), place)
    lines, at = Lines(content.read()).texts, 0
    while at < len(lines):
        line = lines[at]
        if line.startswith(_COMMAND):
            exchange = _exchange_at(lines, at)
            yield exchange
            at += len(exchange.command) + len(exchange.expected)
            if at < len(lines) and _MEANT_AS_OUTPUT.match(lines[at]):
                message = f"`{clip(lines[at].strip(), 60)}` looks like output, but is not compared"
                advice = "indent it by two spaces or, if it is prose, put an empty line before it"
                raise Fault(Finding("bad-entry", message, place, at + 1, help=advice))
        elif line.startswith(INDENT) and line.strip():
            message = f"`{clip(line.strip(), 60)}` is indented as output, but follows no command"
            raise Fault(Finding("bad-entry", message, place, at + 1))
        elif _MEANT_AS_COMMAND.match(line):
            message = f"`{clip(line.strip(), 60)}` looks like a command, but does not run"
            advice = "indent it by two spaces or, if it is prose, put it in back-ticks"
            raise Fault(Finding("bad-entry", message, place, at + 1, help=advice))
        else:
            at += 1


def _exchange_at(lines: Sequence[str], start: int) -> Exchange:
    output = start + 1
    while output < len(lines) and lines[output].startswith(_CONTINUED):
        output += 1
    end = output
    while end < len(lines) and lines[end].startswith(INDENT) and lines[end][:4] != _COMMAND:
        end += 1
    command = tuple(line[len(_COMMAND) :] for line in lines[start:output])
    return Exchange(start + 1, command, tuple(line[len(INDENT) :] for line in lines[output:end]))
