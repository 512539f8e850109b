"""The differences between two rewritings of a source file, such as a formatter makes.

Its lines are nearly all different, so a key holds the kinds of token that come and go.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pygments import token
from pygments.lexer import Lexer

from conform.common.changes import common_start
from conform.common.languages import lexers_for
from conform.common.text import decode
from conform.judge.causes.lines import Hunk, hunks_of
from conform.judge.causes.wording import order_key, replaced, spelt
from conform.model.causes import Cause, Difference

_KINDS = {
    token.Comment: "a comment",
    token.String: "a string",
    token.Number: "a number",
    token.Name: "a name",
}
_WORD, _PIECE = re.compile(r"\w+"), re.compile(r"\w+|\S")
_UNBROKEN = re.compile(r"\w+|[-+*/%<>=!&|^?~]+")
_PREFIX = re.compile(r"""\b[bfru]{1,2}(?=['"])""")
"""Where strings are joined or parted, such a letter before a quote moves."""
_STRING = re.compile(r"""(['"])([^'"\n]*)\1""")
_MOST_JOINED, _MOST_EXCHANGED = 12, 3
_MOST_LEXED = 100_000
"""Some lexers are slow on a long text, so a larger hunk is cut at its signs alone."""


class _Token(NamedTuple):
    text: str
    kind: str
    """A keyword or a sign is a kind by itself."""


@cache
def lexer_for(suffix: str) -> Lexer | None:
    """None for prose and data, whose words are compared as lines."""
    lexers = lexers_for(f"a{suffix}")
    found = max(lexers, key=lambda each: (each.priority, each.__name__), default=None)
    is_prose = found is None or found.name in ("Text only", "Markdown", "reStructuredText")
    return None if found is None or is_prose else found()


def rewrite_differences(old: bytes, new: bytes, lexer: Lexer) -> Iterator[Difference]:
    if not new:
        yield Difference(Cause.of("rewrite", "leaves nothing of the source"), decode(old))
        return
    hunks, rest = hunks_of(old, new)
    for hunk in _balanced(hunks, list(map(decode, io.BytesIO(old)))):
        for part in _parts(hunk):
            was, now = "".join(part.old) or None, "".join(part.new) or None
            yield from (
                Difference(cause, was, now, line=part.line) for cause in _causes(part, lexer)
            )
    yield from rest


def _balanced(hunks: Sequence[Hunk], lines: Sequence[str]) -> Iterator[Hunk]:
    """Words that leave one hunk for a near one make the two a single change."""
    nets = [_net_words(hunk) for hunk in hunks]
    first = 0
    while first < len(hunks):
        last = first
        if least := _size(nets[first]):
            net, apart = Counter[str](), 0
            for index in range(first, min(first + _MOST_JOINED, len(hunks))):
                net.update(nets[index])
                if _size(net) < least + apart + _size(nets[index]) and index > first:
                    last, least, apart = index, _size(net), 0
                elif index > first:
                    apart += _size(nets[index])
                if not _size(net):
                    break
        joined = Hunk([], [], hunks[first].line)
        for hunk in hunks[first : last + 1]:
            between = lines[joined.line + len(joined.old) - 1 : hunk.line - 1]
            joined.old.extend([*between, *hunk.old])
            joined.new.extend([*between, *hunk.new])
        yield joined
        first = last + 1


def _net_words(hunk: Hunk) -> Counter[str]:
    net = Counter(_WORD.findall("".join(hunk.new)))
    net.subtract(_WORD.findall("".join(hunk.old)))
    return net


def _size(net: Counter[str]) -> int:
    return sum(map(abs, net.values()))


def _parts(hunk: Hunk) -> list[Hunk]:
    """Lines that each change by themselves are apart, so that their causes are not mixed."""
    if len(hunk.old) != len(hunk.new):
        return [hunk]
    pairs = enumerate(zip(hunk.old, hunk.new, strict=True), hunk.line)
    parts = [Hunk([old], [new], line) for line, (old, new) in pairs if old != new]
    is_rewrapped = sum(_size(_net_words(part)) for part in parts) > _size(_net_words(hunk))
    return [hunk] if is_rewrapped else parts


def _tokens(lines: Sequence[str], lexer: Lexer) -> list[_Token]:
    text = "".join(lines)
    if len(text) > _MOST_LEXED:
        return [_Token(word, "a name") for word in _PIECE.findall(text)]
    tokens = []
    for _, sort, value in lexer.get_tokens_unprocessed(text):
        kinds = (name for above, name in _KINDS.items() if token.is_token_subtype(sort, above))
        kind = next(kinds, None)
        for word in _PIECE.findall(value):
            tokens.append(_Token(word, kind if kind and _WORD.match(word) else f"`{word}`"))
    return tokens


def _surplus(tokens: Sequence[_Token], others: Sequence[_Token]) -> list[_Token]:
    """They are compared by text, since a lexer that sees only a hunk may mistake their kinds."""
    left, surplus = Counter(each.text for each in others), []
    for each in tokens:
        left[each.text] -= 1
        if left[each.text] < 0:
            surplus.append(each)
    return surplus


def _causes(hunk: Hunk, lexer: Lexer) -> Iterator[Cause]:
    old, new = _tokens(hunk.old, lexer), _tokens(hunk.new, lexer)
    gone, come = _surplus(old, new), _surplus(new, old)
    lost, won = ([each for each in side if _WORD.match(each.text)] for side in (gone, come))
    exchanges = list(_exchanges(lost, won))
    if exchanges:
        gone, come = (
            [each for each in side if not _WORD.match(each.text)] for side in (gone, come)
        )
    words = [_WORD.findall(_PREFIX.sub("", "".join(lines))) for lines in (hunk.old, hunk.new)]
    parts = [
        f"{verb} {', '.join(sorted({each.kind for each in side}))}"
        for verb, side in (("drops", gone), ("adds", come))
        if side
    ]
    if order_key(*words):
        exchanges.append(_reordered(*words))
    elif order_key([each.text for each in old], [each.text for each in new]):
        parts.append("moves a sign")
    parts += _in_layout(hunk, is_all=not (parts or exchanges))
    yield from exchanges
    if parts:
        yield Cause.of("rewrite", "; ".join(parts))


def _in_layout(hunk: Hunk, *, is_all: bool) -> list[str]:
    """Spaces between tokens count only if they are all that changes."""
    if _has_respaced_string(hunk):
        return ["changes the spaces in a string"]
    if len(hunk.old) != len(hunk.new):
        return [_layout(hunk)]
    return [_spacing(hunk)] if is_all else []


def _has_respaced_string(hunk: Hunk) -> bool:
    old, new = ({match[2] for match in _STRING.finditer("".join(lines))} for lines in hunk[:2])
    gone, come = ({"".join(text.split()) for text in texts} for texts in (old - new, new - old))
    return not gone.isdisjoint(come)


def _exchanges(lost: Sequence[_Token], won: Sequence[_Token]) -> Iterator[Cause]:
    """A name or a number that takes another's place is a cause of its own."""
    was, now = (" ".join(each.text for each in side) for side in (lost, won))
    if not (lost and won):
        return
    if was.lower() == now.lower() and {each.kind for each in won} <= {"a string", "a number"}:
        yield Cause.of("rewrite", "changes the case of letters in a string or a number")
    elif len(lost) == len(won) <= _MOST_EXCHANGED:
        yield from replaced(was.split(), now.split(), is_whole=True)
    else:
        yield Cause.of("rewrite", spelt(was, now), (was, now))


def _reordered(old: Sequence[str], new: Sequence[str]) -> Cause:
    """That changes what a program means, as a rule, so no two such changes are joined."""
    start = common_start(old, new)
    text = f"puts words in another order, from `{' '.join(old[start : start + 4])}`"
    return Cause.of("rewrite", text, (old, new))


def _layout(hunk: Hunk) -> str:
    old, new = (sum(bool(line.strip()) for line in lines) for lines in hunk[:2])
    if old != new:
        return "takes more lines" if new > old else "takes fewer lines"
    return "adds empty lines" if len(hunk.new) > len(hunk.old) else "drops empty lines"


def _within_lines(old: Sequence[str], new: Sequence[str]) -> str:
    """A space inside an operator or a name makes it two, and so may change the meaning."""
    before, after = (Counter(_UNBROKEN.findall(" ".join(lines))) for lines in (old, new))
    if changed := [*(before - after), *(after - before)]:
        whole = max(changed, key=len)
        return f"{'splits' if whole in before else 'joins'} {_signs_or_words(whole)}"
    return "changes the spaces within a line"


def _signs_or_words(text: str) -> str:
    return "words" if _WORD.match(text) else f"the signs `{text}`"


def _spacing(hunk: Hunk) -> str:
    old, new = ([line.strip() for line in lines] for lines in hunk[:2])
    if old != new:
        is_rewrapped = any(
            "".join(a.split()) != "".join(b.split()) for a, b in zip(old, new, strict=True)
        )
        return "breaks lines elsewhere" if is_rewrapped else _within_lines(old, new)
    old, new = ([line.rstrip() for line in lines] for lines in hunk[:2])
    return "changes the indent" if old != new else "changes the end of a line"
