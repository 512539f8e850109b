"""Grouping proposed changes, so that entries which change alike are one question."""

from collections.abc import Iterator
from itertools import islice

from conform.common.changes import Change, changes
from conform.common.text import decode
from conform.common.words import changed_words, number_affix
from conform.model.edits import Edit, EditsByEntry, labels_of

_MOST_LINES = 2000


def grouped(proposed: EditsByEntry) -> list[EditsByEntry]:
    """The largest group comes first."""
    groups: dict[object, EditsByEntry] = {}
    for name, edits in proposed.items():
        substitutions = frozenset(each for edit in edits for each in _substitutions(edit))
        groups.setdefault((labels_of({name: edits}), substitutions), {})[name] = edits
    return sorted(groups.values(), key=lambda group: -len(group))


def _substitutions(edit: Edit) -> Iterator[object]:
    """Each pair of old and new words. The text around them may differ from entry to entry."""
    found = list(islice(changes(edit.old or b"", edit.new or b""), _MOST_LINES))
    if edit.old is None or edit.new is None or len(found) in (0, _MOST_LINES):
        yield edit.file, edit.old, edit.blob, edit.replaced
        return
    if edit.executable != edit.was_executable:
        yield edit.file, edit.executable
    for change in found:
        yield from _changed_words(change)


def _changed_words(change: Change) -> Iterator[object]:
    """Unlike a cause, this blanks no name, so each distinct change is a question."""
    if len(change.removed) != len(change.added):
        yield tuple(change.removed), tuple(change.added)
        return
    for old, new in zip(change.removed, change.added, strict=True):
        for pair in changed_words(decode(old), decode(new)):
            yield number_affix(*pair) or pair
