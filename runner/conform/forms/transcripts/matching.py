"""Holding a command's output against the lines of a transcript, by cram's rules."""

import codecs
import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.text import decode, encode
from conform.judge.output import normalized, normalizers_for
from conform.model.entry import Entry
from conform.model.goldens import STDOUT
from conform.model.observation import Observation

STATUS = re.compile(r"\[(\d+)\]")
_NO_EOL, _ESC = " (no-eol)", " (esc)"
_NO_EOL_AS_TEXT = r"\x20(no-eol)"
_MOST_ALIGNED = 250_000
"""Past this product of old and new lines, only their common start and end are kept."""


class Line(NamedTuple):
    """A line of output: as it is, and with known paths replaced."""

    raw: str
    aliased: str
    is_status: bool = False
    is_open: bool = False
    """Whether it has no line end, which its texts then say with `(no-eol)`."""

    @classmethod
    def of_status(cls, status: int) -> "Line":
        return cls(f"[{status}]", f"[{status}]", is_status=True)

    def readings(self) -> set[str]:
        # prysk shows its temporary folder by that name.
        prysk = re.sub(r"\[WORK\]/\.\./cramtests-[\w-]+/tmp", "$TMPDIR", self.aliased)
        plain = {self.raw, self.aliased, prysk}
        return plain | set(map(_escaped, plain)) | set(map(_escaped_by_prysk, plain))


def lines_of(entry: Entry, output: bytes, seen: Observation) -> list[Line]:
    """cram ends a line at a lone CR too."""
    content = Content(output)
    rules = normalizers_for(entry, STDOUT, content)
    aliased = normalized(content, seen, rules).splitlines(keepends=True)
    raw = normalized(content, replace(seen, aliases=()), rules).splitlines(keepends=True)
    if len(raw) != len(aliased):
        raw = aliased
    return [
        Line(_text(one), _text(other), is_open=not other.endswith(b"\n"))
        for one, other in zip(raw, aliased, strict=True)
    ]


def _text(line: bytes) -> str:
    return decode(line[:-1]) if line.endswith(b"\n") else decode(line) + _NO_EOL


def _escaped(text: str, *, always: bool = False) -> str:
    """A line as cram writes it, in which only printable ASCII stands for itself."""
    if text.isascii() and text.isprintable() and not always:
        return text
    return encode(text).decode("latin-1").encode("unicode_escape").decode() + _ESC


def _escaped_by_prysk(text: str) -> str:
    """prysk leaves printable UTF-8 as it is, and spells other characters by their code points."""
    if text.isprintable():
        return text
    return "".join(map(_spelt_by_prysk, text)) + _ESC


def _spelt_by_prysk(character: str) -> str:
    if character.isprintable() and character != "\\":
        return character
    if "\udc80" <= character <= "\udcff":
        return f"\\x{encode(character)[0]:02x}"
    return character.encode("unicode_escape").decode()


def agree(expected: Sequence[str], lines: Sequence[Line]) -> bool:
    return len(expected) == len(lines) and all(map(_fits, expected, lines))


def _fits(expected: str, line: Line) -> bool:
    readings = line.readings()
    if expected in readings:
        return True
    # A pattern that was written for output must not take a status in its place.
    if line.is_status and not expected.startswith(("[", "\\[")):
        return False
    body, _, marker = expected.rpartition(" ")
    with warnings.catch_warnings(action="ignore"):
        try:
            if marker == "(esc)":
                # An escaped space shows that the marker after it is part of the output.
                if line.is_open and body.endswith(_NO_EOL_AS_TEXT):
                    return False
                return decode(codecs.escape_decode(encode(body))[0]) in readings
            if marker not in ("(re)", "(glob)"):
                return False
            pattern = body if marker == "(re)" else _glob_pattern(body)
            return any(re.fullmatch(pattern, reading) for reading in readings)
        except (re.error, ValueError, OverflowError):
            return False


def _glob_pattern(glob: str) -> str:
    special = {"*": ".*", "?": "."}
    tokens = re.findall(r"\\[*?\\]|.", glob)
    return "".join(special.get(token) or re.escape(token[-1]) for token in tokens)


def _spelt(line: Line) -> str:
    """A new line of the transcript, which can be taken for nothing but this output."""
    text = line.aliased
    if line.is_status:
        return text
    has_marker_as_text = text.endswith(_NO_EOL) and not line.is_open
    looks_like_syntax = (
        text[:2] in ("$ ", "> ")
        or text.endswith((" (re)", " (glob)", _ESC))
        or STATUS.fullmatch(text)
    )
    if not (looks_like_syntax or has_marker_as_text):
        return text if text.isprintable() else _escaped(text)
    spelt = _escaped(text, always=True)
    if looks_like_syntax:
        first = "".join(f"\\x{byte:02x}" for byte in encode(text[0]))
        spelt = first + _escaped(text[1:], always=True)
    if has_marker_as_text:
        spelt = spelt.removesuffix(_NO_EOL + _ESC) + _NO_EOL_AS_TEXT + _ESC
    return spelt


def updated(expected: Sequence[str], lines: Sequence[Line]) -> tuple[str, ...]:
    """The lines that would be right, with each old one that still matches."""
    new = list(map(_spelt, lines))
    start, end, most = 0, 0, min(len(expected), len(lines))
    while start < most and _fits(expected[start], lines[start]):
        new[start] = expected[start]
        start += 1
    while end < most - start and _fits(expected[-1 - end], lines[-1 - end]):
        new[-1 - end] = expected[-1 - end]
        end += 1
    old, stop = expected[start : len(expected) - end], len(lines) - end
    if len(old) * (stop - start) <= _MOST_ALIGNED:
        for text in old:
            at = next((index for index in range(start, stop) if _fits(text, lines[index])), None)
            if at is not None:
                new[at] = text
                start = at + 1
    if new and new[0].startswith("> "):
        # Straight after its command, an old line like this would continue that.
        new[0] = _spelt(lines[0])
    return tuple(new)
