"""Actual output as goldens see it."""

import re
from collections.abc import Iterator

from conform.common.content import MOST_IN_MEMORY, Content
from conform.common.paths_in_text import spellings, with_aliases
from conform.common.text import decode, encode, plain
from conform.model.entry import Entry
from conform.model.goldens import Target
from conform.model.observation import Observation
from conform.model.schema.steps import Normalizer
from conform.model.schema.values import Regex


def is_binary(content: Content, target: Target) -> bool:
    """Whether its start has a NUL. A stream must also not be UTF-8, since NUL may end its lines."""
    start = content.head(8000)
    return b"\0" in start and (target.is_file or "\ufffd" in start.decode(errors="replace")[:-1])


def normalizers_for(entry: Entry, target: Target, content: Content) -> tuple[Normalizer, ...]:
    """The rules that apply to a stream or a file. They are for text, and would damage the rest."""
    if entry.normalizers and is_binary(content, target):
        return ()
    return tuple(each for each in entry.normalizers if each.applies_to(target))


def normalized(content: Content, seen: Observation, normalizers: tuple[Normalizer, ...]) -> bytes:
    """A stream or file as it is compared: with paths and line ends replaced, then normalised."""
    data = with_aliases(content.read(), seen.aliases)
    if seen.crlf_as_lf and b"\r\n" in data and b"\0" not in data[:8000]:
        data = data.replace(b"\r\n", b"\n")
    for each in normalizers:
        data = encode(each.pattern.sub(each.replace, decode(data)))
    return data


def has_replaced_text(content: Content, seen: Observation) -> bool:
    replaced = list(spellings(seen.aliases))
    return content.holds_any([*replaced, b"\r\n"] if seen.crlf_as_lf else replaced)


def is_small(*contents: Content) -> bool:
    """Whether they may all be loaded at once, to normalise them or to show a diff."""
    return sum(content.size for content in contents) <= MOST_IN_MEMORY // 4


def find_all(pattern: Regex, content: Content, seen: Observation) -> Iterator[re.Match[str]]:
    """Search output for crashes or codes. It has no colour, and no normaliser can hide one.

    Each block is searched with the next one behind it, since a match may run on into that.
    """
    text, start = "", 0
    for block in content.blocks():
        settled, text = len(text), text + plain(with_aliases(block, seen.aliases))
        if not settled:
            continue
        for match in pattern.finditer(text, start):
            if match.start() >= settled:
                break
            start = match.end()
            yield match
        # One earlier character stays, so that `^` still knows whether a line starts here.
        text, start = text[settled - 1 :], max(start - settled, 0) + 1
    if text:
        yield from pattern.finditer(text, start)


def line_of(match: re.Match[str]) -> str:
    start = match.string.rfind("\n", 0, match.start()) + 1
    end = match.string.find("\n", max(match.end() - 1, match.start()))
    return match.string[start : None if end < 0 else end]
