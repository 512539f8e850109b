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
    for file, text in cut(output, files):
        parts.setdefault(file, []).append(text)
    return {file: b"".join(texts) for file, texts in parts.items()}


def _file_in(line: bytes, files: Collection[str]) -> str | None:
    text = decode(line[:2000]).replace("\\", "/")
    # A name with spaces is known where a colon or the end of the line follows it.
    first = text.partition(":")[0].strip().removeprefix("--> ")
    for word in (first, text.partition(": ")[2].strip(), *_WORD.findall(text)):
        if word in files:
            return word
        if (start := _START.match(word)) and word[start.end() :] in files:
            return word[start.end() :]
    return None


def _lines(output: bytes, files: Collection[str]) -> Iterator[tuple[str | None, bytes]]:
    """A line with no name goes on from the one above, if it is indented or looks like a diff."""
    file = None
    for line in io.BytesIO(output):
        goes_on = (
            file is not None and line[:1] in b" \t+-@|\n" and line[:4] not in (b"--- ", b"+++ ")
        )
        if not goes_on:
            file = _file_in(line, files)
        yield file, line


def _paragraphs(output: bytes, files: Collection[str]) -> Iterator[tuple[str | None, bytes]]:
    for paragraph in re.split(rb"(?<=\n\n)(?=\S)", output):
        named = (_file_in(line, files) for line in paragraph.split(b"\n", 6)[:6])
        yield next(filter(None, named), None), paragraph
