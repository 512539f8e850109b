"""A place on disk for observed output that is too large to hold in memory."""

import os
from contextlib import suppress

from conform.common.content import CHUNK, MOST_IN_MEMORY, Content
from conform.system.files import discard_tree
from conform.system.paths import realpath


class Spool:
    """Its files outlive the scratch copy that they came from, until `clear` is called."""

    def __init__(self, run_folder: str) -> None:
        self._run_folder, self._files, self._cleared = run_folder, 0, 0

    @property
    def _folder(self) -> str:
        return f"{self._run_folder}/{os.getpid()}-output"

    def new_path(self) -> str:
        os.makedirs(self._folder, 0o700, exist_ok=True)
        self._files += 1
        return f"{self._folder}/{self._files}"

    def hold_bytes(self, data: bytes) -> Content:
        # With a raised `max_output`, a stream may be too large to be read back from disk.
        if not CHUNK < len(data) <= MOST_IN_MEMORY:
            return Content(data)
        Content(data).write_to(path := self.new_path())
        return Content.of_file(path)

    def hold_file(self, path: str, *, may_change: bool) -> Content:
        """A file's bytes as they are now."""
        content = Content.of_file(path)
        if content.size <= CHUNK:
            return content
        held = self.new_path()
        if not may_change:
            with suppress(OSError):
                os.link(realpath(path), held)
        if not os.path.exists(held):
            content.write_to(held)
        return Content.of_file(held)

    def clear(self) -> None:
        if self._files > self._cleared:
            discard_tree(self._folder)
            self._cleared = self._files
