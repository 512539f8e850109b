"""The ways in which a subject's answer is made wrong on purpose, to see who notices."""

import io
import re
import zlib
from collections.abc import Sequence

OF_TEXT = ("drop", "add", "append", "change", "swap")
STATUS = "status"
KINDS = (*OF_TEXT, STATUS)
_JUNK = b"damaged"


def damaged_status(status: int) -> int:
    return 0 if status else 1


def applied(
    kind: str, seed: str, status: int, outputs: list[bytes]
) -> tuple[int, list[bytes]] | None:
    """A start's status and outputs after any kind of damage. None if the kind does not apply."""
    if kind == STATUS:
        return damaged_status(status), outputs
    new = damaged(outputs, kind, seed)
    return None if new is None else (status, new)


def damaged(outputs: Sequence[bytes], kind: str, seed: str) -> list[bytes] | None:
    """These outputs with one line of one of them damaged. None if the kind fits no line.

    The seed alone decides where.
    """
    texts = [list(io.BytesIO(output)) for output in outputs]
    places = [
        (which, index)
        for which, lines in enumerate(texts)
        for index in range(len(lines))
        if _fits(kind, lines, index)
    ]
    number = zlib.crc32(f"{kind} {seed}".encode(errors="replace"))
    if places:
        which, index = places[number % len(places)]
        _damage(kind, texts[which], index, number // len(places))
    elif kind == "add":
        texts[0].insert(0, _JUNK + b"\n")
    else:
        return None
    return [b"".join(lines) for lines in texts]


def _fits(kind: str, lines: Sequence[bytes], index: int) -> bool:
    if kind == "swap":
        return index + 1 < len(lines) and _text(lines[index]) != _text(lines[index + 1])
    return bool(lines[index].strip())


def _text(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _damage(kind: str, lines: list[bytes], index: int, number: int) -> None:
    text = _text(lines[index])
    end = lines[index][len(text) :]
    if kind == "drop":
        del lines[index]
    elif kind == "add":
        lines[index] = text + (end or b"\n") + _JUNK + end
    elif kind == "append":
        lines[index] = text + b" " + _JUNK + end
    elif kind == "change":
        lines[index] = _with_other_word(text, number) + end
    else:
        other = _text(lines[index + 1])
        lines[index : index + 2] = other + end, text + lines[index + 1][len(other) :]


def _with_other_word(text: bytes, number: int) -> bytes:
    """A number stays a number, so that the line keeps its shape."""
    words = list(re.finditer(rb"\w+", text)) or list(re.finditer(rb"\S+", text))
    word = words[number % len(words)]
    other = b"broken" if word[0] == _JUNK else _JUNK
    if word[0].isdigit():
        other = b"7" + word[0]
    return text[: word.start()] + other + text[word.end() :]
