"""From accepted edits to what the writer is asked for: goldens, with their records around them."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress

from conform.common.files import fingerprint, upward
from conform.corpus import records
from conform.corpus.stores.store import Found, Store
from conform.engine.engine import Engine
from conform.model.edits import ChangesByEntry, Edit, EditsByEntry, FileChange
from conform.model.findings import Fault
from conform.model.layout import CASE_RECORDS, RECORD
from conform.system.paths import realpath
from conform.system.signals import uninterrupted
from conform.writer.commit import stale
from conform.writer.joining import ConflictError, by_path, join
from conform.writer.writer import take_back_killed_write, writing


def changes_of(root: str, found: Iterable[Found], edits: EditsByEntry) -> ChangesByEntry:
    """Edits that belong to no store remove what a bless once wrote for a case that is gone."""
    stores, changes = _by_entry(found), ChangesByEntry()
    for name, own in edits.items():
        if name in stores:
            changes[name] = stores[name].changes(own)
        else:
            changes[name] = [_removal(root, edit) for edit in own]
    return changes


def _by_entry(found: Iterable[Found]) -> dict[str, Store]:
    return {store.entry: store for store in found if isinstance(store, Store)}


def _removal(root: str, edit: Edit) -> FileChange:
    folder, name = os.path.split(f"{root}/{edit.path}")
    path = f"{realpath(folder)}/{name}"
    keep = path.partition(f"/{CASE_RECORDS}/")[0]
    return FileChange(path, edit.old, None, keep=keep, edits=(edit,))


def connected(keys: Mapping[str, Iterable[Hashable]]) -> list[list[str]]:
    """The names in groups, so that two which have a key in common are in the same group."""
    holders: dict[Hashable, list[str]] = {}
    for name, own in keys.items():
        for key in own:
            holders.setdefault(key, []).append(name)
    groups, seen = [], set[str]()
    for first in keys:
        group, waiting = [], [first]
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                group.append(name)
                waiting += (other for key in keys[name] for other in holders.pop(key, ()))
        if group:
            groups.append(sorted(group))
    return groups


class BlessWriter:
    """Writes one bless, unless its files have changed since before the entries ran."""

    def __init__(self, engine: Engine) -> None:
        self._root, self._note = engine.project.root, engine.note
        self._stores: dict[str, Store] = {}
        self._fingerprints: dict[str, str] = {}
        self.written = EditsByEntry()
        """It grows as the work goes on, so it is true even if a full disk or a signal ends that."""
        take_back_killed_write(self._root, self._note)

    def remember(self, found: Iterable[Found]) -> None:
        """Note what the files of these entries hold now."""
        self._stores, paths = _by_entry(found), set[str]()
        for store in self._stores.values():
            with suppress(Fault, OSError):
                paths.update(map(store.real_path, store.stored().files))
        self._fingerprints = {path: fingerprint(path) for path in paths}

    def write(self, edits: EditsByEntry, changes: ChangesByEntry, reason: str) -> None:
        """Entries that have a real file in common are written in one step."""
        if not edits:
            return
        groups = connected({name: [change.path for change in changes[name]] for name in edits})
        with writing(self._root, self._note) as writer:
            self._check_unchanged({name: changes[name] for name in edits})
            try:
                steps = [self._in_order(group, edits, changes, reason) for group in groups]
            except ConflictError as error:
                raise stale(self._root, error.args[0]) from None
            writer.check(change for step in steps for change in step)
            for group, step in zip(groups, steps, strict=True):
                with uninterrupted():
                    writer.write(step)
                    self.written.update({name: edits[name] for name in group})

    def _check_unchanged(self, changes: ChangesByEntry) -> None:
        paths = set[str]()
        for name in changes.keys() & self._stores.keys():
            paths.add(self._stores[name].real_path(RECORD))
            for change in changes[name]:
                paths.add(path := realpath(change.path))
                if change.old is not None and path not in self._fingerprints:
                    raise stale(self._root, path)
        for path in sorted(paths & self._fingerprints.keys()):
            if fingerprint(path) != self._fingerprints[path]:
                raise stale(self._root, path)

    def _in_order(
        self, names: Sequence[str], edits: EditsByEntry, changes: ChangesByEntry, reason: str
    ) -> list[FileChange]:
        """The record first names both versions, so that neither can ever pass for pinned."""
        first, middle, last = list[FileChange](), list[FileChange](), list[FileChange]()
        for name in names:
            if (store := self._stores.get(name)) is None:
                middle += changes[name]
                continue
            old, during, after = _record_versions(store, edits[name], reason)
            if store.real_path(RECORD) in (change.path for change in changes[name]):
                # The record lies in the same file as the goldens, so one rename changes all.
                middle += store.changes([*edits[name], Edit(RECORD, RECORD, old, after)])
                continue
            first += store.changes([Edit(RECORD, RECORD, old, during)])
            middle += changes[name]
            last += store.changes([Edit(RECORD, RECORD, during, after)])
        return [*first, *_removals_last([join(own) for own in by_path(middle).values()]), *last]


def _record_versions(store: Store, edits: Sequence[Edit], reason: str) -> list[bytes | None]:
    """An entry's record before, during and after its edits."""
    files = store.files()
    record = records.read_record(files, store.place(RECORD))
    return [
        files.read(RECORD).read() if RECORD in files.files else None,
        records.as_bytes(records.during_edits(record, files, edits, reason)),
        records.as_bytes(records.after_edits(record, edits, reason)),
    ]


def _removals_last(changes: Sequence[FileChange]) -> list[FileChange]:
    """An entry then always has a golden. Only a file that is in the way of another goes first."""
    written = [change for change in changes if change.new is not None]
    in_the_way, others = list[FileChange](), list[FileChange]()
    paths, spellings = {change.path for change in written}, dict[str, set[str]]()
    for path in {above for own in paths for above in upward(own)}:
        spellings.setdefault(path.casefold(), set()).add(path)
    for removal in (change for change in changes if change.new is None):
        # One is the other's folder, or some system would take a name in both for the same.
        collides = removal.path.casefold() in spellings or any(
            above in paths or spellings.get(above.casefold(), set()) - {above}
            for above in upward(removal.path)
        )
        (in_the_way if collides else others).append(removal)
    return [*in_the_way, *written, *others]
