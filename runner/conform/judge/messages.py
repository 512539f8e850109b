"""Whether a refusal has the listed messages, other than by echoing its input's name or comments."""

import re
from collections.abc import Iterator

from conform.common.text import decode
from conform.judge.output import find_all, line_of
from conform.judge.refusal import level_of, matches_of
from conform.model.diagnostics import Refuses
from conform.model.entry import Entry
from conform.model.goldens import STREAMS
from conform.model.observation import Observation

_COMMENT = r"(?:#|//|/\*|--|;|%|\(\*)"


def missing_messages(refuses: Refuses, entry: Entry, seen: Observation) -> tuple[str, ...]:
    pattern = entry.refusal.pattern
    is_printed = _in_a_diagnostic if pattern and "message" in pattern.groupindex else _in_a_line
    return tuple(text for text in refuses.messages if not is_printed(text, entry, seen))


def _in_a_diagnostic(text: str, entry: Entry, seen: Observation) -> bool:
    """It may start before the group `message`, but must reach into it."""
    for _, match in matches_of(entry.refusal, seen):
        start, end = match.span("message")
        if start >= 0 and entry.refusal.refuses(level_of(match)):
            first = max(start - len(text) + 1, match.start())
            if 0 <= match.string.find(text, first, match.end()) < end:
                return True
    return False


def _in_a_line(text: str, entry: Entry, seen: Observation) -> bool:
    names = [name for name in entry.package.files if text in name and text != name]
    echoes = [*_comments_with(text, entry), *names, *(name.rpartition("/")[2] for name in names)]
    for stream in STREAMS:
        for match in find_all(re.compile(re.escape(text)), seen.stream(stream), seen):
            line = line_of(match)
            for echo in (echo for echo in echoes if echo != text):
                line = line.replace(echo, "")
            if text in line:
                return True
    return False


def _comments_with(text: str, entry: Entry) -> Iterator[str]:
    """Each comment of the input that has this text, up to the end of that."""
    comment = re.compile(rf"(?<!\S){_COMMENT}[^\n]{{0,200}}?{re.escape(text)}")
    for name in entry.package.files:
        for block in entry.package.read(name).blocks():
            yield from comment.findall(decode(block))
