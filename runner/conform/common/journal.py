"""The notes that a write keeps while it lasts, so that the next one can take back a killed one."""

import json
import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from conform.common.files import TEMPORARY, digest, fingerprint, walk
from conform.system.paths import joinpath, realpath, relpath

TEMPORARIES = f"{TEMPORARY}temporaries"
"""The note that lists the temporary files and folders. It is written before any is made."""
RENAMES = f"{TEMPORARY}renames"
"""The note that lists the renames. It is there from before the first until after the last."""


class Rename(Struct, frozen=True):
    """One atomic step of a write. Paths start at the folder of the notes."""

    path: str
    staged: str
    """The temporary that becomes `path`. It is empty if `path` is removed."""
    backup: str
    """The temporary that holds what was at `path`, if that may have to come back."""
    state: str
    """The `state_of` the path once this step is done."""

    def is_done(self, root: str) -> bool:
        if self.staged:
            return not os.path.lexists(joinpath(root, self.staged))
        return os.path.lexists(joinpath(root, self.backup))

    def can_undo(self, root: str) -> bool:
        """Whether it is done, and nobody has changed its result since."""
        return self.is_done(root) and state_of(joinpath(root, self.path)) == self.state


def state_of(path: str) -> str:
    """A hash of a file or a whole folder. It is empty if nothing is there."""
    if not os.path.lexists(path):
        return ""
    return digest(fingerprint(path), [(name, fingerprint(item.path)) for name, item in walk(path)])


def add_note(root: str, name: str, note: list[str] | list[Rename]) -> None:
    # msgspec's own encoder would refuse a path that is not UTF-8.
    with open(joinpath(root, name), "x", encoding="ascii") as file:
        json.dump(msgspec.to_builtins(note), file)


def temporaries(root: str) -> list[str]:
    with suppress(FileNotFoundError, ValueError):
        paths = msgspec.convert(json.loads(Path(root, TEMPORARIES).read_bytes()), list[str])
        return [path for path in paths if os.path.basename(path).startswith(TEMPORARY)]
    return []


def unfinished(root: str) -> list[Rename]:
    """The renames of a write that has not reached its last one."""
    with suppress(FileNotFoundError, ValueError):
        renames = msgspec.convert(json.loads(Path(root, RENAMES).read_bytes()), list[Rename])
        if renames and not renames[-1].is_done(root):
            return renames
    return []


def is_provisional(root: str, path: str) -> bool:
    """Whether an unfinished write has made this path, which the next write will remove."""
    made = [rename.path for rename in unfinished(root) if rename.staged and rename.can_undo(root)]
    return relpath(realpath(joinpath(root, path)), root) in made
