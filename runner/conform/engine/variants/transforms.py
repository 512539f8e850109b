"""The built-in changes to a file's bytes. All are deterministic.

None is random, and none touches links or fixtures.

- `relocate`: the package lies deeper, under a name with spaces and an accent.
- `symlink-root`: it is reached through a link, in `PWD` and `{work}`. `getcwd` sees no link.
- `file-order`: folders list their names in reverse, and files age against the alphabet. Off Linux
  only the ages are sure to change.
- `locale`: `LANG` and `LC_ALL` are `C`, or UTF-8 where they were `C`.
- `blank-lines`, `comments`: an empty line or a comment comes before each line, also in strings. A
  shebang, a byte-order mark and a line that ends in a backslash keep their places.
- `crlf`: lines end in CRLF, which breaks a shebang. These three pass over a file with a NUL.
- `delete`, `truncate`, `garble`: one file a run is removed, halved, or has up to 15 bytes in its
  middle overwritten. The subject may have no way to notice the last two.
"""

import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator

INTERLEAVING = ("blank-lines", "comments")
_JUNK = b'\xff\x00}{"<\x01]garbled\xfe'


def transformed(data: bytes, transform: str, prefix: str | None) -> bytes:
    if transform == "truncate":
        return data[: len(data) // 2]
    if transform == "garble":
        # The length stays, so that checking the size alone does not catch it.
        size = min(len(_JUNK), len(data))
        start = (len(data) - size) // 2
        pairs = zip(_JUNK, data[start : start + size], strict=False)
        junk = bytes(new if new != old else old ^ 0x55 for new, old in pairs)
        return data[:start] + junk + data[start + size :]
    if b"\0" in data:
        return data
    if transform == "crlf":
        return re.sub(rb"(?<!\r)\n", b"\r\n", data)
    return _interleaved(data, f"{prefix} harmless comment".encode() if prefix else b"")


def _interleaved(data: bytes, extra: bytes) -> bytes:
    mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
    extra += b"\r\n" if b"\r\n" in data else b"\n"
    return mark + b"".join(extra + line if has_room else line for line, has_room in with_room(data))


def with_room(data: bytes) -> Iterator[tuple[bytes, bool]]:
    """Each line, and whether another may go before it: not so a shebang or a continuation."""
    has_room = not data.startswith(b"#!")
    for line in io.BytesIO(data.removeprefix(BOM_UTF8)):
        yield line, has_room
        has_room = not line.rstrip(b"\r\n").endswith(b"\\")
