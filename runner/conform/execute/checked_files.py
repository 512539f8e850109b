"""Reading the files that are checked after a step."""

import os
from collections.abc import Callable

from conform.common.content import CHUNK, MOST_IN_MEMORY, Content
from conform.common.files import walk
from conform.execute.spool import Spool
from conform.model.goldens import file_target
from conform.model.step import Step
from conform.system.files import EXECUTE_BIT, is_spelt_so

MOST_IN_A_TREE = 20_000


class CheckedFiles:
    """As a step left them. A missing file is left out."""

    def __init__(self, spool: Spool, path_of: Callable[[str], str], *, may_change: bool) -> None:
        self._spool, self._path_of, self._may_change = spool, path_of, may_change
        self.files: dict[str, Content] = {}
        self.executables: set[str] = set()
        self.oddities: list[str] = []
        self.too_large = ""

    def read(self, name: str) -> None:
        if is_spelt_so(self._path_of(name), name):
            self._hold(name)

    def _hold(self, name: str) -> None:
        path = self._path_of(name)
        if name not in self.files and os.path.isfile(path) and os.access(path, os.R_OK):
            self.files[name] = self._spool.hold_file(path, may_change=self._may_change)

    def read_tree(self, folder: str, step: Step) -> None:
        top, prefix, held = self._path_of(folder), "" if folder == "." else f"{folder}/", 0
        if not is_spelt_so(top, folder):
            return
        is_readable = os.path.isdir(top) and os.access(top, os.R_OK | os.X_OK)
        if os.path.islink(top) or (os.path.exists(top) and not is_readable):
            self.oddities.append(folder)
        for number, (inner, item) in enumerate(walk(top)):
            name, is_folder = prefix + inner, item.is_dir(follow_symlinks=False)
            if number >= MOST_IN_A_TREE or held > MOST_IN_MEMORY:
                limits = f"{MOST_IN_A_TREE:,} names, or {MOST_IN_MEMORY >> 20} MiB of small files"
                self.too_large = f"the tree {folder} has more than {limits}"
                return
            if step.mode(file_target(name)) == "ignore":
                continue
            is_plain = is_folder or item.is_file(follow_symlinks=False)
            if not (is_plain and os.access(item.path, os.R_OK | os.X_OK if is_folder else os.R_OK)):
                self.oddities.append(name)
            elif not is_folder:
                self._hold(name)
                if self.files[name].size <= CHUNK:
                    held += self.files[name].size
                if item.stat().st_mode & EXECUTE_BIT:
                    self.executables.add(name)
