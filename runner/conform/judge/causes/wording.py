"""The causes of the difference between a line and the one that takes its place.

A key counts the words that go and come, and so does not depend on the words around them.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from math import gcd

from conform.common.changes import common_start
from conform.common.pairing import Placed, placed
from conform.common.text import clip
from conform.common.words import changed_words, number_affix, words_of
from conform.judge.causes.blanking import NAME, NUMBER, Token, blanked, tokens_of
from conform.judge.causes.sources import SourceLines
from conform.model.causes import Cause, Kind

_LEVEL = re.compile(r"(?i)^\W{0,3}(?:fatal )?(error|warning|note|help|hint|info)\b[:\[ ]")
_CODE = re.compile(r"^\W{0,3}(?:\w+\[([\w-]+)\]|(?:\w+ )?([A-Z]+\d+)\b)|\s\[([\w=+-]+)\]\s*$")
_QUOTED_SOURCE = re.compile(r" *(?:\d+|LL) \|(?: |$)")
_DIGITS = re.compile(r"\d+")
_MARKS = re.compile(r" *\|?[ \t]*[~^][ ~^-]*")
"""The start of a line that underlines quoted source."""
_Label = tuple[str, str]
"""The level and the code of a diagnostic, as far as it has them."""
_NO_LABEL = ("", "")
_MOST_TRIED = 20
_MOST_REMEMBERED = 200
"""The cause of a rewording is remembered for lines of up to so many tokens in all."""


def _label(text: str) -> _Label:
    level, code = _LEVEL.match(text), _CODE.search(text)
    return level[1].lower() if level else "", code[code.lastindex or 0] if code else ""


def is_diagnostic(line: str) -> bool:
    return bool(placed(line) or _LEVEL.match(line))


def lone_line(verb: str, line: str, source: SourceLines | None = None) -> Cause:
    """The cause for a line that is added, dropped or moved."""
    text, place = line.removesuffix("\n"), placed(line)
    if place:
        message = blanked(
            place.rest.lstrip(": ").rstrip(), source.names_at(place) if source else ()
        )
        return Cause.of("diagnostic", f"{verb} `{message or 'a place'}`")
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
    """A slip by one column is the same slip in every message. Any other is its message's own."""
    yield from renamed(old.path, new.path)
    if new.line != old.line:
        yield Cause.of("diagnostic", f"a line number changes by {new.line - old.line:+}")
    if old.column == new.column:
        return
    was, now = old.column[1:], new.column[1:]
    if not (was and now):
        text = "a place gains a column" if now else "a place loses its column"
    elif was.isdigit() and now.isdigit() and abs(int(now) - int(was)) == 1:
        text = f"a column changes by {int(now) - int(was):+}"
    else:
        text = f"another column for `{_label(new.rest)[1] or blanked(new.rest.strip(': '))}`"
    yield Cause.of("diagnostic", text)


def _reworded(old: str, new: str, kind: Kind) -> Iterator[Cause]:
    ours, theirs = _tokens_beside(old, new)
    if (pairs := _only_numbers(ours, theirs)) is not None:
        yield from (_other_number(*pair) for pair in pairs)
        return
    labels = (_label(old), _label(new)) if kind == "diagnostic" else (_NO_LABEL, _NO_LABEL)
    if cause := _rewording(ours, theirs, kind, labels):
        yield cause
    yield from replaced(_texts_of(NAME, ours), _texts_of(NAME, theirs))
    yield from _other_numbers(ours, theirs)
    if len(_texts_of(NUMBER, ours)) != len(_texts_of(NUMBER, theirs)):
        digits, new_digits = _DIGITS.findall(old), _DIGITS.findall(new)
        if len(digits) == len(new_digits):
            yield from _other_digits(digits, new_digits)
        else:
            yield from _other_values(ours, theirs)


def _only_numbers(old: Sequence[Token], new: Sequence[Token]) -> list[tuple[str, str, str]] | None:
    """If only a word turns into a number or back: each such pair, with the word before it."""
    if len(old) != len(new):
        return None
    pairs, word, changes_kind = [], "", False
    for ours, theirs in zip(old, new, strict=True):
        if ours != theirs:
            if not (ours.is_word and theirs.is_word and NUMBER in (ours.kind, theirs.kind)):
                return None
            pairs.append((ours.text, theirs.text, word))
            changes_kind = changes_kind or ours.kind != theirs.kind
        elif ours.shape.isalpha() and not ours.kind:
            word = ours.shape
    return pairs if changes_kind else None


def _rewording(
    old: Sequence[Token], new: Sequence[Token], kind: Kind, labels: tuple[_Label, _Label]
) -> Cause | None:
    ours, theirs = tuple([token.shape for token in old]), tuple([token.shape for token in new])
    find = _remembered if len(old) + len(new) <= _MOST_REMEMBERED else _reshaping
    return find(ours, theirs, order_key(_texts(old), _texts(new)), kind, labels)


def _reshaping(
    old: tuple[str, ...],
    new: tuple[str, ...],
    order: tuple[tuple[int, int], ...],
    kind: Kind,
    labels: tuple[_Label, _Label],
) -> Cause | None:
    words = word_key(old, new)
    if not (words or order):
        return None
    was, now = "".join(old).removeprefix(": "), "".join(new).removeprefix(": ")
    (level, code), (new_level, _) = labels
    if was == now:
        return Cause.of(kind, f"names change places in `{was.strip()}`", (was, order))
    if level and new_level and level != new_level and not code:
        # With no code, only its message says which diagnostic has another level.
        return Cause.of(kind, spelt(was.strip(), now.strip()), (was, now))
    text = "; ".join(dict.fromkeys(spelt(*pair) for pair in changed_words(was, now)))
    return Cause.of(kind, f"{text}, in {code}" if code else text, (words, order, labels[0]))


_remembered = lru_cache(maxsize=256)(_reshaping)


def _texts_of(kind: str, tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens if token.kind == kind]


def _other_numbers(old: Sequence[Token], new: Sequence[Token]) -> Iterator[Cause]:
    """A number means little without the word before it."""
    words, word = dict[str, str](), ""
    for token in old:
        if token.kind == NUMBER:
            words.setdefault(token.text, word)
        elif token.shape.isalpha():
            word = token.shape
    for gone, come in _exchanged(_texts_of(NUMBER, old), _texts_of(NUMBER, new)):
        yield _other_number(gone, come, words[gone])


def _other_number(gone: str, come: str, word: str) -> Cause:
    place = f", after `{word}`" if word else ""
    if affix := number_affix(gone, come):
        return Cause.of("lines", affix + place)
    return Cause.of("lines", spelt(gone, come) + place, (gone, come, word))


def _other_values(old: Sequence[Token], new: Sequence[Token]) -> list[Cause]:
    """Where a name turns into a number or back, blanking would hide which."""
    ours, theirs = ([token.text for token in side if token.kind] for side in (old, new))
    if len(ours) != len(theirs):
        return []
    return [_other_number(gone, come, "") for gone, come in _exchanged(ours, theirs)]


def _other_digits(old: Sequence[str], new: Sequence[str]) -> Iterator[Cause]:
    """A number that has become a part of a name, as in `%.1` and `%_1`, must still be the same."""
    if pairs := [(gone, come) for gone, come in zip(old, new, strict=True) if gone != come]:
        text = ", ".join(spelt(*pair) for pair in pairs)
        yield Cause.of("lines", f"{text}, within a name", pairs)


def _tokens_beside(old: str, new: str) -> tuple[list[Token], list[Token]]:
    """A word is a name too if the other line, and only that, has it in quotes."""
    ours, theirs = tokens_of(old), tokens_of(new)
    names = {token.text for token in ours if token.kind} ^ {
        token.text for token in theirs if token.kind
    }
    bare = names.intersection(token.text for token in (*ours, *theirs) if not token.kind)
    if bare:
        ours, theirs = tokens_of(old, bare), tokens_of(new, bare)
    if lone := names - bare:
        return list(_opened(ours, lone, new)), list(_opened(theirs, lone, old))
    return ours, theirs


def _opened(tokens: Iterable[Token], lone: set[str], other: str) -> Iterator[Token]:
    """Several words in quotes are no name if the other line has them without quotes."""
    for token in tokens:
        is_quoted = token.kind == NAME and not token.is_word
        inner = tokens_of(token.text) if is_quoted and token.text in lone else []
        if len(inner) > 1 and token.text in other:
            first, last = token.shape[0], token.shape[-1]
            yield from (Token(first, first), *inner, Token(last, last))
        else:
            yield token


def _texts(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens if not token.text.isspace()]


def word_key(old: Iterable[str], new: Iterable[str]) -> tuple[tuple[str, int], ...]:
    """How many of each word come or go. The same change made twice has the same key."""
    net = Counter(new)
    net.subtract(old)
    times = gcd(*net.values()) or 1
    return tuple(sorted((word, number // times) for word, number in net.items() if number))


def order_key(old: Sequence[str], new: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """The new order of the runs of words that stay, with their lengths. Empty if it is the old one.

    The longest run may be a message of any length that a name has moved past, so it counts as 0.
    """
    shared = {*old}.intersection(new)
    if [word for word in old if word in shared] == [word for word in new if word in shared]:
        return ()
    before, after = Counter(old), Counter(new)
    ranks = defaultdict[str, deque[int]](deque)
    for rank, word in enumerate(word for word in old if before[word] == after[word]):
        ranks[word].append(rank)
    order = [ranks[word].popleft() for word in new if before[word] == after[word]]
    lengths: dict[int, int] = {}
    start = -1
    for rank in (rank for index, rank in enumerate(order) if rank != index):
        if start < 0 or rank != start + lengths[start]:
            start = rank
        lengths[start] = lengths.get(start, 0) + 1
    longest = max([2, *lengths.values()])
    numbers = {rank: number for number, rank in enumerate(sorted(lengths))}
    return tuple((numbers[rank], length % longest) for rank, length in lengths.items())


def replaced(old: Sequence[str], new: Sequence[str], *, is_whole: bool = False) -> Iterator[Cause]:
    """Each name that another takes the place of. Blanking must not hide those."""
    for gone, come in _exchanged(old, new):
        if is_whole:
            yield _exchange(gone, come)
        else:
            yield from renamed(gone, come)


def _exchanged(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[str, str]]:
    if old == new:
        return
    if len(old) != len(new) or sorted(old) == sorted(new):
        old, new = _without(old, new), _without(new, old)
    if len(old) == len(new):
        yield from ((gone, come) for gone, come in zip(old, new, strict=True) if gone != come)
        return
    # The wording has gained or lost one, so each of the fewer goes with that most like it.
    fewer, more = sorted((old, new), key=len)
    for text in fewer:
        other = max(more[:_MOST_TRIED], key=partial(_shared_ends, text))
        yield (text, other) if fewer is old else (other, text)


def _shared_ends(text: str, other: str) -> int:
    return common_start(text, other) + common_start(text[::-1], other[::-1])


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
    """A word has the same key in a name and outside one. A space or a sign has not."""
    words = word_key(words_of(gone), words_of(come))
    if any(word.isalnum() or "_" in word for word, _ in words):
        return Cause.of("lines", spelt(gone, come), (words, (), _NO_LABEL))
    return Cause.of("lines", f"{spelt(gone, come)}, within a name", (gone, come))


def spelt(gone: str, come: str) -> str:
    gone, come = clip(gone, 120), clip(come, 120)
    if gone and come:
        return f"`{gone}` → `{come}`"
    return f"drops `{gone}`" if gone else f"adds `{come}`"
