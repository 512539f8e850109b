"""The causes of the difference between a line and the one that takes its place.

A key counts the words that go and come, and so does not depend on the words around them.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from math import gcd

from conform.common.pairing import Placed, paired_lines, placed
from conform.common.text import clip
from conform.common.words import changed_words, words_of
from conform.judge.causes.blanking import NAME, NUMBER, Token, blanked, shape_of, tokens_of
from conform.model.causes import Cause, Kind

_LEVEL = re.compile(r"(?i)^\W{0,3}(?:fatal )?(error|warning|note|help|hint|info)\b[:\[ ]")
_CODE = re.compile(r"^\W{0,3}(?:\w+\[([\w-]+)\]|(?:\w+ )?([A-Z]+\d+)\b)|\s\[([\w=+-]+)\]\s*$")
_QUOTED_SOURCE = re.compile(r" *(?:\d+|LL) \|(?: |$)")
_MARKS = re.compile(r" *\|?[ \t]*[~^][ ~^-]*")
"""The start of a line that underlines quoted source."""


def _label(text: str) -> tuple[str, str]:
    """The level and the code of a diagnostic, as far as it has them."""
    level, code = _LEVEL.match(text), _CODE.search(text)
    return level[1].lower() if level else "", code[code.lastindex or 0] if code else ""


def lone_line(verb: str, line: str) -> Cause:
    """The cause for a line that is added, dropped or moved."""
    text, place = line.removesuffix("\n"), placed(line)
    if place:
        return Cause.of(
            "diagnostic", f"{verb} `{blanked(place.rest.lstrip(': ').rstrip()) or 'a place'}`"
        )
    if _QUOTED_SOURCE.match(text):
        return Cause.of("lines", f"{verb} a line of quoted source")
    if marks := _MARKS.match(text):
        text = f"^ {text[marks.end() :]}".rstrip()
    if not text:
        return Cause.of("lines", f"{verb} an empty line")
    return Cause.of("diagnostic" if _LEVEL.match(text) else "lines", f"{verb} `{blanked(text)}`")


def changed_line(old: str, new: str) -> list[Cause]:
    """There is at least one, unless the lines are equal."""
    causes: list[Cause] = []
    if old.endswith("\n") and new.endswith("\n"):
        old, new = old[:-1], new[:-1]
    ours, theirs = placed(old), placed(new)
    marks, new_marks = _MARKS.match(old), _MARKS.match(new)
    if ours and theirs:
        causes += _moves(ours, theirs)
        causes += _reworded(ours.rest, theirs.rest, "diagnostic")
    elif marks and new_marks:
        if marks[0] != new_marks[0]:
            causes.append(Cause.of("lines", "other columns of quoted source are underlined"))
        causes += _reworded(old[marks.end() :], new[new_marks.end() :], "lines")
    else:
        causes += _reworded(old, new, "diagnostic" if _LEVEL.match(old) else "lines")
    if old != new and not causes:
        causes += renamed(old, new)
    return causes


def _moves(old: Placed, new: Placed) -> Iterator[Cause]:
    """A slip by one is the same slip in every message. Any other move is its message's own."""
    yield from renamed(old.path, new.path)
    message = blanked(new.rest.lstrip(": ").rstrip())
    if abs(new.line - old.line) == 1:
        yield Cause.of("diagnostic", f"a line number changes by {new.line - old.line:+}")
    elif new.line != old.line:
        yield Cause.of("diagnostic", f"another line for `{message}`")
    if old.column == new.column:
        return
    if not (old.column and new.column):
        yield Cause.of(
            "diagnostic", "a place gains a column" if new.column else "a place loses its column"
        )
    elif (
        old.column[1:].isdigit()
        and new.column[1:].isdigit()
        and abs(step := int(new.column[1:]) - int(old.column[1:])) == 1
    ):
        yield Cause.of("diagnostic", f"a column changes by {step:+}")
    else:
        yield Cause.of("diagnostic", f"another column for `{message}`")


def _reworded(old: str, new: str, kind: Kind) -> Iterator[Cause]:
    ours, theirs = _tokens_beside(old, new)
    shapes = ([token.shape for token in tokens] for tokens in (ours, theirs))
    words, order = word_key(*shapes), order_key(_texts(ours), _texts(theirs))
    if words or order:
        label, new_label = (_label(old), _label(new)) if kind == "diagnostic" else (("", ""),) * 2
        was, now = (shape_of(tokens).removeprefix(": ") for tokens in (ours, theirs))
        text = "; ".join(dict.fromkeys(spelt(*pair) for pair in changed_words(was, now)))
        key: tuple[object, ...] = (words, order, label)
        if any(a and b and a != b for a, b in zip(label, new_label, strict=True)):
            # It is another diagnostic now, so it matters which one it was.
            key, text = (was, now), f"`{clip(was.strip(), 140)}` → `{clip(now.strip(), 140)}`"
        elif was == now:
            key, text = (was, order), f"names change places in `{was.strip()}`"
        elif label[1]:
            text += f", in {label[1]}"
        yield Cause.of(kind, text, key)
    for sort in (NAME, NUMBER):
        gone, come = (
            [token.text for token in tokens if token.kind == sort] for tokens in (ours, theirs)
        )
        yield from replaced(gone, come, is_whole=sort == NUMBER)


def _tokens_beside(old: str, new: str) -> tuple[list[Token], list[Token]]:
    """A word is a name too if the other line, and only that, has it in quotes."""
    ours, theirs = tokens_of(old), tokens_of(new)
    names = {token.text for token in ours if token.kind} ^ {
        token.text for token in theirs if token.kind
    }
    bare = names.intersection(token.text for token in (*ours, *theirs) if not token.kind)
    return (tokens_of(old, bare), tokens_of(new, bare)) if bare else (ours, theirs)


def _texts(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens if not token.text.isspace()]


def word_key(old: Iterable[str], new: Iterable[str]) -> tuple[tuple[str, int], ...]:
    """How many of each word come or go. The same change made twice has the same key."""
    net = Counter(new)
    net.subtract(old)
    times = gcd(*net.values()) or 1
    return tuple(sorted((word, number // times) for word, number in net.items() if number))


def order_key(old: Sequence[str], new: Sequence[str]) -> tuple[int, ...]:
    """The new order of the runs of words that stay. It is empty if they keep their order."""
    before, after = Counter(old), Counter(new)
    ranks = defaultdict[str, deque[int]](deque)
    for rank, word in enumerate(word for word in old if before[word] == after[word]):
        ranks[word].append(rank)
    order = [ranks[word].popleft() for word in new if before[word] == after[word]]
    moved = [rank for index, rank in enumerate(order) if rank != index]
    starts = [rank for index, rank in enumerate(moved) if not index or moved[index - 1] != rank - 1]
    numbers = {rank: number for number, rank in enumerate(sorted(starts))}
    return tuple(numbers[rank] for rank in starts)


def replaced(old: Sequence[str], new: Sequence[str], *, is_whole: bool = False) -> Iterator[Cause]:
    """Each name or number that another takes the place of. Blanking must not hide those."""
    if len(old) != len(new) or Counter(old) == Counter(new):
        old, new = _without(old, new), _without(new, old)
    pairs: Iterable[tuple[int | None, int | None]] = zip(
        range(len(old)), range(len(new)), strict=False
    )
    if len(old) != len(new):
        pairs = paired_lines(old, new)
    for ours, theirs in pairs:
        if ours is None or theirs is None or old[ours] == new[theirs]:
            continue
        if is_whole:
            yield _exchange(old[ours], new[theirs])
        else:
            yield from renamed(old[ours], new[theirs])


def _without(items: Sequence[str], others: Sequence[str]) -> list[str]:
    left, kept = Counter(others), []
    for item in items:
        left[item] -= 1
        if left[item] < 0:
            kept.append(item)
    return kept


def renamed(old: str, new: str) -> Iterator[Cause]:
    """One for each part of a name that changes, so that a moved module is one for all its names."""
    parts = changed_words(old, new, joints=(" ", ".", "/", "::"))
    return (_exchange(gone, come) for gone, come in parts)


def _exchange(gone: str, come: str) -> Cause:
    key = word_key(words_of(gone), words_of(come))
    return Cause.of("lines", spelt(gone, come), (key, (), ("", "")) if key else (gone, come))


def spelt(gone: str, come: str) -> str:
    gone, come = clip(gone, 120), clip(come, 120)
    if gone and come:
        return f"`{gone}` → `{come}`"
    return f"drops `{gone}`" if gone else f"adds `{come}`"
