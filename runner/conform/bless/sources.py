"""Blessing the answers that stand in an entry's source. Each dialect rewrites its own."""

from msgspec import Struct

from conform.model.checks import Answers, Dialect, Differences, dialects_of
from conform.model.entry import Entry
from conform.model.tree import Blob


class SourceChanges(Struct):
    """New source files, by their names in the entry, with the labels of their changes."""

    files: Answers = {}
    labels: dict[str, set[str]] = {}
    streams: dict[str, dict[str, bytes | None]] = {}
    """For each of them, the new text of the goldens that stand in it."""
    restated: set[str] = set()
    """Those in which an answer changes that is no golden."""

    def take(self, other: "SourceChanges") -> None:
        self.files |= other.files
        self.restated |= other.restated
        for file in other.files:
            self.labels[file] = self.labels.get(file, set()) | other.labels[file]
            self.streams[file] = self.streams.get(file, {}) | other.streams[file]


def holder_of(entry: Entry, golden: str) -> Dialect | None:
    """The dialect that could write a golden in the source."""
    return next((one for one in dialects_of(entry) if one.can_hold(entry, golden)), None)


def source_changes(entry: Entry, asked: Differences, goldens: Answers) -> SourceChanges:
    """It raises Declined if the source cannot say this."""
    changes = SourceChanges()
    for dialect in dialects_of(entry):
        own = {file: blob for file, blob in goldens.items() if holder_of(entry, file) is dialect}
        for name, rewrite in dialect.rewrite(entry, asked, own).items():
            file, executable = entry.package_folder + name, entry.package.is_executable(name)
            changes.files[file] = Blob.of(rewrite.data, executable=executable)
            changes.labels[file] = set(rewrite.labels)
            changes.streams[file] = {golden: _text_of(own[golden]) for golden in rewrite.goldens}
            if rewrite.labels:
                changes.restated.add(file)
        if changes.files:
            # Another dialect may read the same file, so it waits for the next round.
            break
    return changes


def _text_of(blob: Blob | None) -> bytes | None:
    return blob.data if blob and blob.data else None
