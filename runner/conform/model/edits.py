"""Edits of an entry's files, and the changes on disk that they come to."""

from msgspec import Struct

from conform.model.tree import Blob, Tree

LABELS = {
    "new": "a first golden, so nothing yet says that this output is right",
    "pinned": "replaces or removes a golden that someone wrote on purpose",
    "empty": "leaves a golden empty, as a subject that does nothing would",
    "codes": "changes the diagnostics that a package must give",
    "exit": "changes a step's exit status, so the input is now accepted or refused",
}
"""The kinds of change that a reviewer must allow by name."""


class Replaced(Struct, frozen=True):
    """An answer that stays where it is, while a new file takes its place."""

    name: str
    """What a review calls it."""
    data: bytes


class Edit(Struct, frozen=True):
    """One file's old and new bytes. None means that the file does not exist."""

    file: str
    """Its path in the entry."""
    path: str
    """Where reports say that it is."""
    old: bytes | None
    new: bytes | None
    labels: tuple[str, ...] = ()
    was_executable: bool = False
    executable: bool = False
    recorded: tuple[tuple[str, bytes | None], ...] | None = None
    """For a source file, the answers in it that change, each with its new text."""
    replaced: Replaced | None = None
    """For a new file, the answer that has held so far."""

    @property
    def answers(self) -> tuple[tuple[str, bytes | None], ...]:
        """What the record is to say."""
        return ((self.file, self.new),) if self.recorded is None else self.recorded

    @classmethod
    def between(
        cls, file: str, path: str, old: Blob | None, new: Blob | None, labels: tuple[str, ...]
    ) -> "Edit":
        was, now = (each.data if each else None for each in (old, new))
        before, after = (bool(each and each.mode & 0o100) for each in (old, new))
        return cls(file, path, was, now, labels, before, after)

    @property
    def blob(self) -> Blob | None:
        return None if self.new is None else Blob.of(self.new, executable=self.executable)


EditsByEntry = dict[str, tuple[Edit, ...]]


def labels_of(edits: EditsByEntry) -> tuple[str, ...]:
    """Every label that any of the edits has, in the order of `LABELS`."""
    found = {label for each in edits.values() for edit in each for label in edit.labels}
    return tuple(label for label in LABELS if label in found)


class Part(Struct, frozen=True):
    """Where some whole lines start in their file."""

    offset: int
    line: int


class FileChange(Struct, frozen=True):
    """The old and the new bytes of a file on disk. None means that the file does not exist."""

    path: str
    """It is absolute, and goes through no link. Only a link that is to be removed may end it."""
    old: bytes | None
    new: bytes | None
    mode: int | None = None
    """None keeps the old file's mode, and gives a new file the usual one."""
    keep: str = ""
    """A folder above it that stays. A removal takes along those below this that it empties."""
    part: Part | None = None
    """It is set if the bytes are only some lines of the file. Joining makes the change whole."""
    edits: tuple[Edit, ...] = ()
    """The edits of an entry that it carries out."""


class FolderChange(Struct, frozen=True):
    """A whole folder that is made or removed. One of `old` and `new` is None."""

    path: str
    old: Tree | None
    new: Tree | None
    keep: str = ""


DiskChange = FileChange | FolderChange
ChangesByEntry = dict[str, list[FileChange]]
