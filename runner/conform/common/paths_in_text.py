"""Replacing known paths in a program's output, however the program spelt them."""

import re
from collections.abc import Iterable, Iterator
from heapq import merge

from conform.common.patterns import deferred
from conform.common.text import decode, encode, holds

Aliases = tuple[tuple[bytes, bytes], ...]
"""Real paths, each with what it reads as in goldens."""

_PLAIN = deferred(rb"(?:[A-Za-z]:)?[A-Za-z0-9_./-]*")
_LOOK_BACK = 200
_DRIVE = deferred(rb"[A-Za-z]:[/\\]")
# The rest of a Windows path, where a backslash is itself and where it is doubled.
_NAME = rb"""[^\s"'<>|:*?,;\\/]"""
_TAILS = {
    slash: deferred(rb"""(?:(?:/|%s)(?:(?:%s)+|(?![^\s"'])))*""" % (re.escape(slash), letter))
    for slash, letter in ((b"\\", _NAME), (b"\\\\", _NAME + rb"|\\u[0-9a-fA-F]{4}"))
}
_JSON = deferred(rb'[\s\[]*(?:\{\s*|\[\s*)"')
# A path may follow a colour, an escaped line end, or a flag such as -I or -isystem.
_LEAD_IN = deferred(
    r"(?:\x1b\[[\d;]*[mK]|\x1b\(B|\\[nrt]|(?<![\w./-])-[A-Za-z]+|file:%2[Ff]%2[Ff])\Z"
)
# /src/ox is not the end of /usr/src/ox, ~/src/ox, lib/c++/src/ox or http://src/ox.
_INSIDE_PATH = deferred(r"(?:[\w.~-]|/[\w.~+@%$-]+|\w:/)\Z")
# Nor is it the start of /src/oxide or /src/ox.old.
_GOES_ON = deferred(r"[\w-]|\.\w")


def spellings(aliases: Aliases) -> dict[bytes, bytes]:
    """Each way in which a path may be printed, with its alias. Of two, the first wins."""
    found: dict[bytes, bytes] = {}
    for path, alias in aliases:
        if path == b"/":
            continue
        for spelt in _escaped(path):
            for slash in (b"/", b"\\/", b"%2F"):
                found.setdefault(spelt.replace(b"/", slash), alias.replace(b"/", slash))
            for other, lead in _on_other_systems(spelt):
                found.setdefault(other, lead + alias)
    return found


def _on_other_systems(path: bytes) -> Iterator[tuple[bytes, bytes]]:
    """How Windows and macOS also spell a path, each with the text that stays before its alias."""
    if path.startswith((b"/private/var/", b"/private/tmp/")):
        yield path.removeprefix(b"/private"), b""
    if not _DRIVE.match(path):
        return
    for drive in (path[:1].upper(), path[:1].lower()):
        for slash in (b"/", b"\\", b"\\\\"):
            whole = drive + path[1:].replace(b"/", slash)
            # Python's `normcase` gives the second, and Rust's `canonicalize` the third.
            for each in (whole, whole.lower(), slash * 2 + b"?" + slash + whole):
                yield each, b""
        for colon in (b":", b"%3A"):
            yield b"file:///" + drive + colon + path[2:], b"file://"
        # The shells of Git for Windows.
        yield b"/" + drive + path[2:], b""


def _escaped(path: bytes) -> Iterator[bytes]:
    """A path as it is, and as URLs, JSON, shells, makefiles and git write it."""
    yield path
    if _PLAIN.fullmatch(path):
        return
    from urllib.parse import quote

    text = decode(path)
    for safe in ("/", "/:", "/@:+,;=$&!*'()"):
        yield quote(path, safe).encode()
        yield re.sub("%..", lambda match: match[0].lower(), quote(path, safe)).encode()
    import json

    yield encode(json.dumps(text, ensure_ascii=False)[1:-1])
    yield (escaped := json.dumps(text)[1:-1]).encode()
    yield re.sub(r"(?<=\\u)....", lambda match: match[0].upper(), escaped).encode()
    yield path.replace(b" ", b"%20")
    yield path.replace(b" ", b"\\ ")
    yield re.sub(rb"[\x80-\xff]", lambda match: b"\\%o" % match[0][0], path)


def with_aliases(data: bytes, aliases: Aliases) -> bytes:
    """Replace each path where it starts a path, and ends at the end of a name.

    It takes one pass, so what follows an alias is never taken for the start of another path.
    """
    if not (b"/" in data or holds(data, b"%2F") or holds(data, b":\\")):
        return data
    known = spellings(aliases)
    result, done = bytearray(), 0
    for start, _, path in merge(*(_places(data, path) for path in known)):
        # conform's own paths are too unusual to be the tail of another, as in a diff's `a/tmp/...`.
        is_own = known[path].startswith(b"[WORK]") or b"/conform/builds/" in path
        may_start = is_own or _starts_path(data, start)
        end = start + len(path)
        if start >= done and may_start and not _GOES_ON.match(decode(data[end : end + 5])):
            result += memoryview(data)[done:start]
            result += known[path]
            done = end
            if _DRIVE.match(bare := path.lstrip(b"/\\?")):
                slash = _slash_after(bare, data, end)
                tail = _TAILS[slash].match(data, end)
                assert tail is not None
                result += tail[0].replace(slash, b"/")
                done = tail.end()
    return b"".join((result, memoryview(data)[done:])) if done else data


def _slash_after(path: bytes, data: bytes, end: int) -> bytes:
    """How a backslash is written in the rest of a path. In JSON, a lone one is an escape."""
    if b"\\\\" in path or b"/" not in path:
        return b"\\\\" if b"\\\\" in path else b"\\"
    is_doubled = _TAILS[b"\\\\"].match(data, end)
    is_json = _JSON.match(data[:100])
    return b"\\\\" if is_json or (is_doubled and b"\\" in is_doubled[0]) else b"\\"


def _places(data: bytes, path: bytes) -> Iterable[tuple[int, int, bytes]]:
    """Each place of a path. At one place, a longer path sorts first."""
    start = data.find(path)
    while start >= 0:
        yield start, -len(path), path
        start = data.find(path, start + 1)


def _starts_path(data: bytes, start: int) -> bool:
    if not start or data[start - 1] in b" \n\t\"'":
        return True
    before = decode(data[max(0, start - _LOOK_BACK) : start])
    return bool(_LEAD_IN.search(before) or not _INSIDE_PATH.search(before))
