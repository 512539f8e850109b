"""What a run's results rest on, and whether any of it was touched while the run went on."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from conform.common.files import digest
from conform.common.manifest import Manifest, is_settled, signature
from conform.common.text import some
from conform.corpus.stores.store import Store
from conform.model.entry import Entry
from conform.model.layout import FIXTURES
from conform.model.schema.files import SubjectSpec
from conform.model.subject import VOID, Identity, Subject
from conform.subject.files import every_file, through_links
from conform.subject.source import Source
from conform.system.paths import relpath


class Inputs:
    """The manifests of the sources, and of each entry that runs.

    A worker takes an entry's before it loads it, and again after each run. The main process hears
    of them, and so knows which results are void.
    """

    def __init__(self, root: str, sources: Mapping[str, Source], outputs: set[str]) -> None:
        self.root, self.sources, self.outputs = root, sources, outputs
        self._shared: dict[str, Manifest] = {}
        self._stamps: dict[str, int] = {}
        self.void_entries: set[str] = set()
        self._hashed_at: int | None = None

    def shared(self, path: str) -> Manifest:
        """The manifest of a file or a folder that many entries may rest on."""
        if path not in self._shared:
            self._shared[path] = Manifest(lambda: through_links(path, every_file) - self.outputs)
        return self._shared[path]

    def record_stamp(self, entry: str, stamp: int | None) -> None:
        """Take the stamp of one run. All the runs of an entry must have the same."""
        if stamp is None or self._stamps.setdefault(entry, stamp) != stamp:
            self.void_entries.add(entry)

    def is_after_hash(self, changed: int) -> bool:
        """Whether a file that changed at that time may not be as a shard's hashes say."""
        return self._hashed_at is not None and self._hashed_at < changed <= time.time_ns()

    def shown(self, paths: list[str]) -> str:
        return some((relpath(path) for path in paths), 3)

    def for_merge(self, subject: Subject, others: Iterable[tuple[Source, SubjectSpec]]) -> Identity:
        """The subject's identity, with the hashes that show whether shards ran the same thing."""
        self._hashed_at = self.sources[subject.source].seen_at
        changes, ignored = self.sources[subject.source].beyond_commit(subject.spec)
        for source, spec in others:
            more, more_ignored = source.beyond_commit(spec, with_corpus=False)
            changes = digest(changes, more)
            ignored = digest(ignored, more_ignored) if more_ignored else ignored
        return replace(subject.identity, changes=changes, ignored=ignored)

    def at_the_end(self, identity: Identity, subject: Subject) -> tuple[Identity, list[str]]:
        """The identity once the run is over, and the tracked files that were touched meanwhile."""
        source = self.sources[subject.source]
        touched = source.touched(only_tracked=True)
        if identity.changes and (touched or source.lost_edits or self.void_entries):
            identity = replace(identity, changes=f"{VOID} {os.urandom(8).hex()}")
        return replace(identity, dirty=identity.dirty or bool(touched)), touched


class EntryWatch:
    """In a worker: one entry's files, and what else it rests on, as they were before it ran."""

    def __init__(self, store: Store, inputs: Inputs) -> None:
        self._root, self.group, started = store.root, store.group, time.time_ns()
        self.files = store.files()
        self.paths, is_whole = store.watched(self.files)
        self.signature, newest = signature(self._root, self.paths)
        self.has_settled = is_whole and is_settled(newest, started)
        """Whether the same signature, later, proves that the files are the same."""
        self.shared: dict[str, Manifest] = {}
        self._inputs, self._is_late = inputs, inputs.is_after_hash(newest)

    def rest_on(self, paths: Iterable[str]) -> None:
        self.shared = {path: self._inputs.shared(path) for path in paths}
        newest = max((each.newest for each in self.shared.values()), default=0)
        self._is_late = self._is_late or self._inputs.is_after_hash(newest)

    def stamp_now(self) -> int | None:
        """One hash for all of that, or None if any of it has been touched."""
        manifests = self.shared.values()
        if self._is_late or signature(self._root, self.paths)[0] != self.signature:
            return None
        if any(each.touched() for each in manifests):
            return None
        return hash((self.signature, *(frozenset(each.stamps.values()) for each in manifests)))


def fixture_folders(root: str, entry: Entry) -> Iterator[str]:
    return (f"{root}/{FIXTURES}/{name}" for name in entry.fixtures)
