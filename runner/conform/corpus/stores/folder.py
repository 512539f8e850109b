"""An entry that is a folder below corpus/."""

from collections.abc import Sequence

from conform.common.files import is_litter
from conform.corpus.package import scan
from conform.corpus.stores.store import Store
from conform.corpus.stores.writing import write_file, write_with_record
from conform.model.edits import Edit
from conform.model.layout import GOLDEN
from conform.model.tree import Tree
from conform.system.paths import scandir


class FolderStore(Store, frozen=True):
    def stored(self) -> Tree:
        return scan(self.root, self.path)

    def top_files(self) -> Tree:
        items = scandir(f"{self.root}/{self.path}")
        return Tree({i.name: i.path for i in items if i.is_file() and not is_litter(i.name)})

    def watched(self, files: Tree) -> tuple[list[str], bool]:
        # A link cannot change without a change to its folder.
        path = self.path
        return [path, *[f"{path}/{name}" for name in (*files.folders, *files.files)]], True

    def apply(self, edits: Sequence[Edit], reason: str) -> None:
        write_with_record(self.files(), edits, reason, self._write)

    def _write(self, edits: Sequence[Edit]) -> None:
        folder = f"{self.root}/{self.path}"
        for edit in edits:
            # Should this dotfile be left behind, it is neither a golden nor part of the package.
            write_file(f"{folder}/{edit.file}", edit, f"{folder}/{GOLDEN}/.blessing", folder)
