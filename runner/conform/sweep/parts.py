"""Which file each line of a batch's output is about."""

import io
import re
from collections.abc import Collection, Iterator

from conform.common.text import decode

_WORD = re.compile(r"""[^\s:,;"'`()<>]+""")
_START = re.compile(r"(?:\[WORK\]/|\./|[ab]/(?=.))")
_IN_PARAGRAPHS = re.compile(
    rb"^ *(?:-->|\xe2\x94\x8c\xe2\x94\x80|\xe2\x95\xad\xe2\x94\x80) ?", re.MULTILINE
)
"""rustc and its like name the file below the message, and part diagnostics by an empty line."""


def parts_by_file(output: bytes, files: Collection[str]) -> dict[str | None, bytes]:
    """None has what is about no one file, such as a summary."""
    parts: dict[str | None, list[bytes]] = {}
    cut = _paragraphs if _IN_PARAGRAPHS.search(output) else _lines
    for file, text in cut(output, _Names(files)):
        parts.setdefault(file, []).append(text)
    return {file: b"".join(texts) for file, texts in parts.items()}


class _Names:
    def __init__(self, files: Collection[str]) -> None:
        self._files = files
        odd = sorted((name for name in files if not _WORD.fullmatch(name)), key=len, reverse=True)
        self._odd = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, odd)) or '(?!)'})")
        """These have spaces or signs, and so are no one word of a line."""

    def first_in(self, line: bytes) -> str | None:
        text = decode(line[:2000])
        odd = self._odd.search(text)
        for word in _WORD.findall(text[: odd.start() if odd else None].replace("\\", "/")):
            start = _START.match(word)
            for name in (word, word[start.end() if start else 0 :]):
                if name in self._files:
                    return str(name)
        return str(odd[0]) if odd else None


def _lines(output: bytes, names: _Names) -> Iterator[tuple[str | None, bytes]]:
    """A line with no name goes on from the one above, if it is indented or looks like a diff."""
    file = None
    for line in io.BytesIO(output):
        goes_on = (
            file is not None and line[:1] in b" \t+-@|\n" and line[:4] not in (b"--- ", b"+++ ")
        )
        if not goes_on:
            file = names.first_in(line)
        yield file, line


def _paragraphs(output: bytes, names: _Names) -> Iterator[tuple[str | None, bytes]]:
    for paragraph in re.split(rb"(?<=\n\n)(?=\S)", output):
        named = (names.first_in(line) for line in paragraph.split(b"\n", 6)[:6])
        yield next(filter(None, named), None), paragraph
