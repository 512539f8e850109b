"""The differences between two rewritings of a source file, such as a formatter makes.

Its lines are nearly all different, so a key holds the kinds of token that come and go.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename

from conform.common.pairing import paired_lines
from conform.common.text import some
from conform.judge.causes.lines import Hunk, hunks_of
from conform.judge.causes.wording import order_key, replaced
from conform.model.causes import Cause, Difference

_KINDS = {
    token.Comment: "a comment",
    token.String: "a string",
    token.Number: "a number",
    token.Name: "a name",
}
_MOST_LEXED = 100_000
"""Some lexers are slow on a long text, so a larger hunk is cut at its signs alone."""


class _Token(NamedTuple):
    text: str
    kind: str
    """A keyword or a sign is a kind by itself."""


@cache
def lexer_for(suffix: str) -> Lexer | None:
    """None for prose and data, whose words are compared as lines."""
    found = find_lexer_class_for_filename(f"a{suffix}")
    is_prose = found is None or found.name in ("Text only", "Markdown", "reStructuredText")
    return None if found is None or is_prose else found()


def rewrite_differences(old: bytes, new: bytes, lexer: Lexer) -> Iterator[Difference]:
    hunks, rest = hunks_of(old, new)
    for hunk in hunks:
        for part in _parts(hunk):
            was, now = ("".join(lines) if lines else None for lines in part)
            yield from (Difference(cause, was, now) for cause in _causes(part, lexer))
    yield from rest


def _parts(hunk: Hunk) -> list[Hunk]:
    """Lines that each change by themselves are apart, so that their causes are not mixed."""
    old, new = hunk
    if len(old) != len(new) or any(None in pair for pair in paired_lines(old, new)):
        return [hunk]
    words = [[set(re.findall(r"\w+", line)) for line in lines] for lines in hunk]
    gone = set[str]().union(*(a - b for a, b in zip(*words, strict=True)))
    is_rewrapped = any(gone & (b - a) for a, b in zip(*words, strict=True))
    return [hunk] if is_rewrapped else [([a], [b]) for a, b in zip(old, new, strict=True)]


def _tokens(text: str, lexer: Lexer) -> list[_Token]:
    if len(text) > _MOST_LEXED:
        return [_Token(word, f"`{word}`") for word in re.findall(r"\w+|\S", text)]
    tokens = []
    for _, sort, value in lexer.get_tokens_unprocessed(text):
        kind = next(
            (name for above, name in _KINDS.items() if token.is_token_subtype(sort, above)), None
        )
        for word in re.findall(r"\w+|\S", value):
            is_sign = not (word[0].isalnum() or word[0] == "_")
            tokens.append(_Token(word, f"`{word}`" if is_sign or kind is None else kind))
    return tokens


def _causes(hunk: Hunk, lexer: Lexer) -> Iterator[Cause]:
    old, new = (_tokens("".join(lines), lexer) for lines in hunk)
    # A lexer may take the same word for another kind, since it sees the hunk alone.
    net = Counter(each.text for each in new)
    net.subtract(each.text for each in old)
    gone, come = (
        [each for each in old if net[each.text] < 0],
        [each for each in new if net[each.text] > 0],
    )
    words = [[each.text for each in side if each.kind in _KINDS.values()] for side in (gone, come)]
    exchanges = list(replaced(*words, is_whole=True))
    yield from exchanges
    kinds = [{each.kind for each in side} for side in (gone, come)]
    if len(words[0]) == len(words[1]):
        kinds = [side - {*_KINDS.values()} for side in kinds]
    verbs = zip(("drops", "adds"), kinds, strict=True)
    parts = [f"{verb} {some(sorted(side), 40)}" for verb, side in verbs if side]
    staying = [[each.text for each in side] for side in (old, new)]
    if order_key(*staying):
        parts.append("puts tokens in another order")
    if len(hunk[0]) != len(hunk[1]):
        parts.append(_layout(hunk))
    elif not (parts or exchanges):
        parts.append(_spacing(hunk))
    if parts:
        yield Cause.of("rewrite", "; ".join(parts))


def _layout(hunk: Hunk) -> str:
    old, new = (sum(bool(line.strip()) for line in lines) for lines in hunk)
    if old != new:
        return "takes more lines" if new > old else "takes fewer lines"
    return "adds empty lines" if len(hunk[1]) > len(hunk[0]) else "drops empty lines"


def _spacing(hunk: Hunk) -> str:
    old, new = ([line.strip() for line in lines] for lines in hunk)
    if old != new:
        is_rewrapped = any(
            "".join(a.split()) != "".join(b.split()) for a, b in zip(old, new, strict=True)
        )
        return "breaks lines elsewhere" if is_rewrapped else "changes the spaces within a line"
    old, new = ([line.rstrip() for line in lines] for lines in hunk)
    return "changes the indent" if old != new else "changes the end of a line"
