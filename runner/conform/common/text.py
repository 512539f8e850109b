"""Turning other programs' bytes into text that is safe to match and to show."""

import shlex
from collections.abc import Iterable

from conform.common.patterns import deferred

_TERMINAL_CODES = deferred(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[ -/]*[0-~])")
_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_NEAR = 0.75
_PLACEHOLDER = deferred(r"^\W*$|^\W*(?i:todo|tbd|fixme)\b|\bTODO\W*$|^<[^<>:]*>$")


def decode(data: bytes) -> str:
    """Decode reversibly, so that a pattern can rewrite output which is not UTF-8."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def text_of_file(data: bytes, errors: str = "surrogateescape") -> str:
    """The text of a file that a person saved. An editor's byte-order mark is no part of it."""
    return data.decode("utf-8-sig", errors)


def with_text(data: bytes, text: str) -> bytes:
    """The file with other text. What `text_of_file` passed over stays."""
    return data.removesuffix(encode(text_of_file(data))) + encode(text)


def plain(data: bytes) -> str:
    """Output as a person reads it: no colour, and one kind of line end."""
    if b"\x1b" in data:
        data = _TERMINAL_CODES.sub(b"", data)
    return decode(data.replace(b"\r\n", b"\n") if b"\r" in data else data)


def holds(data: bytes, text: bytes) -> bool:
    """As `text in data`. A search for one byte is far quicker, and often settles it."""
    return text[:1] in data and text in data


def visible(text: str) -> str:
    """The text on one line, with each unprintable character written as an escape."""
    return text if text.isprintable() else "".join(map(_spelt, text))


def visible_lines(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))


def _spelt(character: str) -> str:
    if character.isprintable():
        return character
    point = ord(character)
    if 0xDC80 <= point <= 0xDCFF:
        return f"\\x{point - 0xDC00:02x}"
    return _NAMED_ESCAPES.get(character) or escaped(character)


def escaped(character: str) -> str:
    """Past ASCII, `\\xNN` is kept for a byte that is no UTF-8, so that the two never look alike."""
    return f"\\u{ord(character):04x}" if "\x80" <= character <= "\xff" else ascii(character)[1:-1]


def clip(text: str, width: int = 200) -> str:
    return text if len(text) <= width else text[:width] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 8) -> str:
    """A list for a message: the first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def nearest(word: str, choices: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    by_lowercase = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower()[:200], by_lowercase, n=1)
    return by_lowercase[matches[0]] if matches else None


def is_near(word: str, other: str) -> bool:
    """Whether one word is likely a slip of the keyboard for the other."""
    word, other = word.lower()[:200], other.lower()[:200]
    # Most pairs share too few letters, and need no closer look.
    if 2 * sum(letter in other for letter in word) < _NEAR * (len(word) + len(other)):
        return False
    from difflib import SequenceMatcher

    return SequenceMatcher(None, word, other).ratio() >= _NEAR


def suggestion(word: str, choices: Iterable[str]) -> str:
    match = nearest(word, choices)
    return f"; did you mean `{match}`?" if match else ""


def is_placeholder(text: str) -> bool:
    """Whether the text is a stand-in such as TODO, where an explanation belongs."""
    return bool(_PLACEHOLDER.search(text.strip()))


def shell_line(words: Iterable[str]) -> str:
    """A command to paste, on one line even if a word holds control characters."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if not word.isprintable():
        return _dollar(word)
    # shlex would spell each single quote with five characters.
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)


def _dollar(word: str) -> str:
    spelt = (chr(b) if 32 <= b < 127 and b not in b"\\'" else f"\\x{b:02x}" for b in encode(word))
    return "$'" + "".join(spelt) + "'"
