"""Which words differ between an old line of a diff and the new one that takes its place."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from conform.model.findings import Line

_WORD = re.compile(r"\w+|\W")
_MOST_WORDS = 400
Span = tuple[int, int]


class WordChange(NamedTuple):
    """The columns in each of the two lines."""

    old: Span
    new: Span


def word_changes(old: str, new: str) -> list[WordChange]:
    """One change of the whole, if the lines have no word in common."""
    from difflib import SequenceMatcher

    a, b, found = _WORD.findall(old), _WORD.findall(new), list[WordChange]()
    whole = [WordChange((0, len(old)), (0, len(new)))]
    if max(len(a), len(b)) > _MOST_WORDS or not any(word.strip() for word in {*a} & {*b}):
        return whole
    matcher = SequenceMatcher(None, a, b, autojunk=False)
    for tag, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        if tag == "equal":
            continue
        ours = len("".join(a[:a_start])), len("".join(a[:a_end]))
        theirs = len("".join(b[:b_start])), len("".join(b[:b_end]))
        # Changed words with only a space between them are one change.
        if found and old[found[-1].old[1] : ours[0]] == " ":
            last = found.pop()
            ours, theirs = (last.old[0], ours[1]), (last.new[0], theirs[1])
        found.append(WordChange(ours, theirs))
    return found


def line_pairs(lines: Sequence[Line]) -> Iterator[tuple[int | None, int | None]]:
    """The index of each old line, and of the new one beside it. Any other is beside itself."""

    def is_in_change(index: int) -> bool:
        # A long run of old lines is cut short by a note, and its new lines follow that.
        kinds = [each.kind for each in lines[max(index - 1, 0) : index + 2]]
        return lines[index].kind in ("old", "new") or kinds == ["old", "note", "new"]

    for is_change, group in groupby(range(len(lines)), is_in_change):
        indices = list(group)
        if is_change:
            old, new = ([n for n in indices if lines[n].kind == kind] for kind in ("old", "new"))
            yield from zip_longest(old, new)
        yield from ((n, n) for n in indices if lines[n].kind not in ("old", "new"))


def marks(lines: Sequence[Line]) -> dict[int, list[Span]]:
    """By index, the changed columns of each line of which only a part has changed."""
    found = {}
    for old, new in line_pairs(lines):
        if old is not None and new is not None and old != new:
            changes = word_changes(lines[old].text, lines[new].text)
            if changes != [((0, len(lines[old].text)), (0, len(lines[new].text)))]:
                found[old] = [each.old for each in changes if each.old[0] < each.old[1]]
                found[new] = [each.new for each in changes if each.new[0] < each.new[1]]
    return found
