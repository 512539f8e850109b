"""An entry that is a folder below corpus/."""

from conform.common.files import is_litter
from conform.corpus.package import scan
from conform.corpus.stores.store import Store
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
