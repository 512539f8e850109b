"""Where the lines of a package are after a variant has changed it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate

from conform.common.changes import changes, common_start
from conform.common.lines import Lines, joined
from conform.engine.variants.transforms import with_room
from conform.model.checks import Moves
from conform.model.entry import Entry
from conform.model.tree import Blob, Tree


def moves_between(old: Tree, new: Tree) -> Moves:
    """For a change of which nothing is known but its result."""

    @cache
    def numbers(name: str) -> dict[int, int] | None:
        if name not in old.files or name not in new.files:
            return None
        before, after = (tree.read(name).read() for tree in (old, new))
        return None if before == after else _new_numbers(Lines(before).texts, Lines(after).texts)

    def moved(name: str, line: int) -> int | None:
        found = numbers(name)
        return line if found is None else found.get(line)

    return moved


def moves_by_interleaving(originals: Mapping[str, Blob]) -> Moves:
    """For a transform that has put a line before each line of these files."""

    @cache
    def added(name: str) -> list[int]:
        return [0, *accumulate(has_room for _, has_room in with_room(originals[name].data))]

    def moved(name: str, line: int) -> int:
        return line + added(name)[min(line, len(added(name)) - 1)] if name in originals else line

    return moved


def followed(entry: Entry, moves: Sequence[Moves]) -> Entry:
    for move in moves:
        for check in entry.checks:
            entry = check.follow(entry, move)
    return entry


def _new_numbers(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The new number of each line that can be followed, and of the end of the input."""
    before, after = Counter(old), Counter(new)
    is_same_length = len(old) == len(new)
    found, line, shift = {len(old) + 1: len(new) + 1}, 1, 0
    for change in changes(joined(old), joined(new)):
        found |= {number: number + shift for number in range(line, change.line)}
        line = change.line + len(change.removed)
        if len(change.removed) == len(change.added):
            found |= {number: number + shift for number in range(change.line, line)}
        shift += len(change.added) - len(change.removed)
    found |= {number: number + shift for number in range(line, len(old) + 1)}
    untouched = common_start(old, new)
    places = {text: number for number, text in enumerate(new, 1)}
    for number, text in enumerate(old, 1):
        if before[text] == after[text] == 1:
            found[number] = places[text]
        elif is_same_length:
            found.setdefault(number, number)
        elif after[text] > before[text] and number > untouched:
            # Among several equal lines, a difference cannot tell which is the old one.
            found.pop(number, None)
    return found
