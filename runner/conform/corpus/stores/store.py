"""What every store can do."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from conform.corpus import records
from conform.model.edits import Edit, FileChange
from conform.model.entry import Case, Rejection
from conform.model.layout import RECORD, corpus_path
from conform.model.named import Named
from conform.model.tree import Blob, Tree
from conform.system.paths import realpath

if TYPE_CHECKING:
    from conform.corpus.cases.suite import Suite


class Store(Named, frozen=True):
    """One entry's files. Whatever its form, they have the names that they would in a folder."""

    root: str
    """The folder of conform.toml."""
    pending: Mapping[str, Blob | None] | None = None
    """Changes that exist only in memory. None in it removes a file."""

    @property
    def path(self) -> str:
        """Where reports say that the entry is."""
        return corpus_path(self.entry)

    @property
    def group(self) -> str:
        """The folder whose settings it inherits."""
        return posixpath.dirname(corpus_path(self.entry))

    def place(self, file: str) -> str:
        """Where reports say that one of its files is."""
        return f"{self.path}/{file}"

    def stored(self) -> Tree:
        """All its files as they are kept now. May raise a Fault."""
        raise NotImplementedError

    @property
    def folder(self) -> str:
        """The real folder that stays when its files are removed."""
        return realpath(f"{self.root}/{self.path}")

    def real_path(self, file: str) -> str:
        """The file on disk that holds one of its files, or would."""
        return f"{self.folder}/{file}"

    def changes(self, edits: Sequence[Edit]) -> list[FileChange]:
        """What these edits come to on disk, with one change for each real file."""
        by_path: dict[str, list[Edit]] = {}
        for edit in edits:
            by_path.setdefault(self.real_path(edit.file), []).append(edit)
        return [self._change(path, tuple(own)) for path, own in by_path.items()]

    def _change(self, path: str, edits: tuple[Edit, ...]) -> FileChange:
        edit, mode = edits[0], None
        if edit.new is not None and edit.executable != edit.was_executable:
            mode = os.stat(path).st_mode & 0o666 if os.path.isfile(path) else 0o644
            if edit.executable:
                # Whoever may read it may run it.
                mode |= (mode & 0o444) >> 2
        return FileChange(path, edit.old, edit.new, mode, self.folder, edits=edits)

    def watched(self, files: Tree) -> tuple[list[str], bool]:
        """The paths on disk that its `files` came from, absolute or from `root`.

        The second value says whether no new file can join the entry without a change to these.
        """
        return [each for each in files.files.values() if isinstance(each, str)], False

    @property
    def in_suite(self) -> "Suite | None":
        """For a case in place, its suite."""
        return None

    def has_twin(self) -> bool:
        """Whether another case of its suite has the id that its configuration gives it."""
        return False

    def case(self, files: Tree) -> Case | None:
        """For a case in place, how it lies among its `files`."""
        return None

    def can_hold(self, file: str) -> bool:
        """Whether it has a place for a golden of this name."""
        return True

    def why_not(self, edits: Sequence[Edit]) -> str:
        """Why it could not hold these edits. Empty if it can."""
        return ""

    def files(self) -> Tree:
        """Its files with the pending changes, to load, lay out or fingerprint."""
        return self.stored().edited(self.pending) if self.pending else self.stored()

    def top_files(self) -> Tree:
        """At least the files at the top, where its README is. It may cost less than `files`."""
        return self.files()

    def in_config(self, config: str | None) -> Self:
        name = self.entry if config is None else f"{self.entry}@{config}"
        return replace(self, id=name, config=config)

    def edited(self, changes: Mapping[str, Blob | None]) -> Self:
        """The entry as it would be with these files changed."""
        return replace(self, pending={**(self.pending or {}), **changes})

    def as_blessed(self, edits: Sequence[Edit]) -> Self:
        """The entry as it would be after a bless with these edits."""
        record = records.read_record(self.files(), self.place(RECORD))
        text = records.as_bytes(records.after_edits(record, edits, "proposed"))
        changes = {edit.file: edit.blob for edit in edits}
        return self.edited(changes | {RECORD: None if text is None else Blob(text)})


Found = Store | Rejection
"""What discovery yields: an entry's store, or something that should be an entry and is not."""
