"""From a value for each case to [entries] tables: a few globs, and their exceptions."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from glob import escape
from typing import Any

from conform.scaffold.adopt.draft import Table

_USUAL: Table = {"exit": 0, "recorded": False, "extra_args": [], "step": [], "golden": {}}
"""What a case has if no table gives it the key."""
_Order = tuple[int, int, str]
"""A glob, after the numbers by which wide ones sort before narrow ones."""


def entries_tables(by_case: Mapping[str, Table], *, by_name: Iterable[str] = ()) -> Table:
    """The keys `by_name` get no glob, since a case may state those itself."""
    tables: dict[_Order, Table] = {}
    for key, values in by_case.items():
        groups = {} if key in by_name else _groups(values)
        for order, value in _rules(values, groups, _USUAL[key]):
            tables.setdefault(order, {})[key] = value
    return {order[2]: tables[order] for order in sorted(tables)}


def _groups(names: Iterable[str]) -> dict[_Order, list[str]]:
    """The cases of each folder, and those in it whose names start or end alike."""
    groups: dict[_Order, list[str]] = {}
    for name in names:
        parts = name.split("/")
        for depth, part in enumerate(parts):
            start = "".join(f"{escape(folder)}/" for folder in parts[:depth])
            orders = [(depth, 0, f"{start}**")]
            if first := re.match(r"[^._-]+[._-]", part):
                orders.append((depth, 1, f"{start}{escape(first[0])}*"))
            for order in orders:
                groups.setdefault(order, []).append(name)
    return groups


def _rules(
    values: Table, groups: Mapping[_Order, list[str]], usual: object
) -> Iterator[tuple[_Order, Any]]:
    wanted = {name: repr(value) for name, value in values.items()}
    now = dict.fromkeys(values, repr(usual))
    lines = _widest_uniform(groups, wanted)
    for order, names in sorted(groups.items()):
        text, times = Counter(wanted[name] for name in names).most_common(1)[0]
        if times < len(names):
            # A narrower glob that fits exactly is likelier to be right for a new case too.
            times = len({lines.get(name, name) for name in names if wanted[name] == text})
        # A glob must spare more than the one line that it takes.
        if times > sum(now[name] == wanted[name] for name in names) + 1:
            now.update(dict.fromkeys(names, text))
            yield order, next(values[name] for name in names if wanted[name] == text)
    for name, value in values.items():
        if now[name] != wanted[name]:
            yield (1 << 20, 0, escape(name)), value


def _widest_uniform(
    groups: Mapping[_Order, list[str]], wanted: Mapping[str, str]
) -> dict[str, _Order]:
    """For each case, the widest glob whose cases all have its value."""
    found: dict[str, _Order] = {}
    for order, names in sorted(groups.items(), reverse=True):
        if len({wanted[name] for name in names}) == 1:
            found.update(dict.fromkeys(names, order))
    return found


def excluding(unwanted: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Globs for these paths. A folder stands for all in it, if nothing there is wanted."""
    kept = {folder for name in wanted for folder in _folders_of(name)}
    globs = {}
    for name in sorted(unwanted):
        widest = next((folder for folder in _folders_of(name) if folder not in kept), name)
        globs[escape(widest)] = True
    return list(globs)


def _folders_of(name: str) -> list[str]:
    folders = []
    while name := posixpath.dirname(name):
        folders.append(name)
    return folders[::-1]
