"""Showing proposed changes: once for all the entries that share one."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from msgspec import Struct

from conform.bless.propose import Changes
from conform.bless.record import LABELS, Edit
from conform.common.text import count, some
from conform.judge.diff import Change, changes, diff
from conform.report.text import Context

_WORD = re.compile(rb"\w+|\W")
_MOST_LINES, _WIDTH = 2000, 2000
_MOST_WORDS = 300


class Group(Struct, frozen=True):
    changes: Changes
    labels: tuple[str, ...]


def labels_of(proposed: Changes) -> tuple[str, ...]:
    """Every label that any of the edits has, in one fixed order."""
    found = {label for edits in proposed.values() for edit in edits for label in edit.labels}
    return tuple(label for label in LABELS if label in found)


def grouped(proposed: Changes) -> list[Group]:
    groups: dict[object, Group] = {}
    for name, edits in proposed.items():
        labels = labels_of({name: edits})
        key = labels, frozenset(each for edit in edits for each in _substitutions(edit))
        groups.setdefault(key, Group({}, labels)).changes[name] = edits
    return sorted(groups.values(), key=lambda group: -len(group.changes))


def _substitutions(edit: Edit) -> Iterator[object]:
    """What was put for what. The text around it may differ from entry to entry."""
    found = list(islice(changes(edit.old or b"", edit.new or b""), _MOST_LINES))
    if edit.old is None or edit.new is None or len(found) == _MOST_LINES:
        yield edit.name, edit.old, edit.new
        return
    for change in found:
        yield from _changed_words(change)


def _changed_words(change: Change) -> Iterator[object]:
    if len(change.removed) != len(change.added):
        yield tuple(change.removed), tuple(change.added)
        return
    for old, new in zip(change.removed, change.added, strict=True):
        a, b = _WORD.findall(old[: _WIDTH + 1]), _WORD.findall(new[: _WIDTH + 1])
        if max(len(old), len(new)) > _WIDTH or max(len(a), len(b)) > _MOST_WORDS:
            yield old, new
            continue
        for tag, a_start, a_end, b_start, b_end in SequenceMatcher(
            None, a, b, autojunk=False
        ).get_opcodes():
            if tag != "equal":
                yield b"".join(a[a_start:a_end]), b"".join(b[b_start:b_end])


def group_lines(group: Group, number: int, total: int, context: Context) -> Iterator[str]:
    first, *others = group.changes
    labels = "".join(f" [{label}]" for label in group.labels)
    yield f"change {number} of {total}{labels}: {count(len(group.changes), 'entry', 'entries')}"
    yield from edit_lines(first, group.changes[first], context)
    if others:
        yield f"  the same words change in: {some(others, 1000)}"
    yield from (f"  {label}: {LABELS[label]}" for label in group.labels)


def edit_lines(entry: str, edits: tuple[Edit, ...], context: Context) -> Iterator[str]:
    for edit in edits:
        what = (
            "removed, since no step reads it"
            if edit.new is None
            else "new"
            if edit.old is None
            else "changed"
        )
        yield f"  --> {context.path(f'corpus/{entry}/{edit.name}')} ({what})"
        shown = diff(edit.old or b"", edit.new or b"", _MOST_LINES, _WIDTH) or "(empty)"
        yield from (f"   | {line}" for line in shown.split("\n"))
