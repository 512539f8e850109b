"""Go's txtar format: some text, then files that each start at a line `-- NAME --`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from conform.common.text import decode, encode, with_text

_MARKER = re.compile(rb"^-- ([^\S\n]*+\S[^\n]*) --(\r?)$\n?", re.MULTILINE)
_NO_EOL = " (no-eol)"
"""After a name in a marker, this says that the member's last newline is not the file's."""
COMMENT = ""
"""The name of the text before the first marker."""


class Member(NamedTuple):
    name: str
    data: bytes
    line: int
    """That of its marker."""
    marker: int
    start: int
    end: int
    """Offsets in the archive: of its marker, of its data, and of what comes next."""


def _text_start(archive: bytes) -> int:
    """The offset of what follows an editor's byte-order mark."""
    return len(with_text(archive[:4], ""))


def _newline(archive: bytes) -> bytes:
    """If a marker ends in CRLF, an editor or git has converted the whole file."""
    marker = _MARKER.search(archive[_text_start(archive) :])
    return b"\r\n" if marker and marker[2] else b"\n"


def _is_open(text: bytes) -> bool:
    return bool(text) and not text.endswith(b"\n")


def _ended(text: bytes, newline: bytes) -> bytes:
    """The text with its last line ended."""
    return text + newline if _is_open(text) else text


def _marker(name: str, data: bytes) -> bytes:
    return encode(f"-- {name}{_NO_EOL if _is_open(data) else ''} --\n")


def members(archive: bytes) -> list[Member]:
    """The comment, then each file. As in Go, the last one gets a final newline if it lacks one."""
    skipped = _text_start(archive)
    text, newline, found = archive[skipped:], _newline(archive), []
    name, line, marker, start = COMMENT, 0, 0, 0
    for match in [*_MARKER.finditer(text), None]:
        end = match.start() if match else len(text)
        data = _ended(text[start:end].replace(newline, b"\n"), b"\n")
        offsets, lines = (marker + skipped, start + skipped, end + skipped), data.count(b"\n")
        if name.endswith(_NO_EOL):
            name, data = name.removesuffix(_NO_EOL).rstrip(), data.removesuffix(b"\n")
        found.append(Member(name, data, line, *offsets))
        if match:
            line += lines + 1
            name, marker, start = decode(match[1].strip()), match.start(), match.end()
    return found


def why_not(name: str, data: bytes) -> str:
    """Why an archive cannot hold a file. Empty if it can."""
    if name != name.strip() or not name.isprintable() or name.endswith(_NO_EOL):
        return "its name cannot stand in a marker"
    if b"\0" in data or decode(data).encode(errors="ignore") != data:
        return "it is binary"
    if name == COMMENT and _is_open(data):
        return "it has no final newline"
    if _MARKER.search(data):
        return "it has a line that looks like a marker"
    if name == COMMENT and _text_start(data):
        return "it has a BOM"
    return ""


def edited(archive: bytes, changes: Mapping[str, bytes | None]) -> bytes:
    """The archive with some members replaced, removed by None, or added at the end."""
    newline, old, parts = _newline(archive), members(archive), []
    for member in old:
        if member.name not in changes:
            parts.append(archive[member.marker : member.end])
        elif (data := changes[member.name]) is not None:
            marker = _ended(archive[member.marker : member.start], newline)
            if member.name != COMMENT and (_is_open(data) or encode(_NO_EOL) in marker):
                marker = _marker(member.name, data).replace(b"\n", newline)
            parts.append(marker + _ended(data, b"\n").replace(b"\n", newline))
    text, known = b"".join(parts), {member.name for member in old}
    added = [
        _marker(name, data) + _ended(data, b"\n")
        for name, data in changes.items()
        if name not in known and data is not None
    ]
    if added:
        text = _ended(text, newline) + b"".join(added).replace(b"\n", newline)
    return archive[: old[0].start] + text
