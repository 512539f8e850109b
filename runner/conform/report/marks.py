"""Which lines of a diff stand beside each other, and which of their columns are marked."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from conform.common.pairing import paired_lines
from conform.common.words import Span, word_changes
from conform.model.findings import Line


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
            for ours, theirs in paired_lines(
                [lines[n].text for n in old], [lines[n].text for n in new]
            ):
                yield None if ours is None else old[ours], None if theirs is None else new[theirs]
        yield from ((n, n) for n in indices if lines[n].kind not in ("old", "new"))


def marks(lines: Sequence[Line]) -> dict[int, list[Span]]:
    """By index, the changed columns of each line of which only a part has changed."""
    found: dict[int, list[Span]] = {}
    if not {"old", "new"} <= {line.kind for line in lines}:
        return found
    for old, new in line_pairs(lines):
        if old is not None and new is not None and old != new:
            changes = word_changes(lines[old].text, lines[new].text)
            if changes != [((0, len(lines[old].text)), (0, len(lines[new].text)))]:
                found[old] = [each.old for each in changes if each.old[0] < each.old[1]]
                found[new] = [each.new for each in changes if each.new[0] < each.new[1]]
    return found
