"""A new corpus. Nothing that exists is overwritten."""

import os
from collections.abc import Callable
from pathlib import Path

from conform.model.edits import DiskChange, FileChange, FolderChange
from conform.model.findings import fault
from conform.model.layout import CONFIG, CORPUS
from conform.model.tree import Tree
from conform.scaffold import schemas
from conform.scaffold.guess import guesses
from conform.scaffold.rendering import FOLDER, render
from conform.system.paths import realpath
from conform.writer.writer import writing

DEFAULT = "generic"
_ATTRIBUTES = ".gitattributes"
_SCAFFOLD = (CONFIG, _ATTRIBUTES, schemas.FOLDER)


def presets() -> list[str]:
    return sorted(
        path.name.removesuffix(".toml.j2") for path in (FOLDER / "presets").glob("*.toml.j2")
    )


def init(top: Path, preset: str, note: Callable[[str], None]) -> dict[Path, bool]:
    """Each path of the scaffold, and whether it was written."""
    root = top / "conformance"
    for existing in (top / CONFIG, root / CONFIG):
        if os.path.lexists(existing):
            raise fault("already-exists", f"{existing} exists already", help="edit what is there")
    for folder in (root, root / CORPUS):
        if os.path.lexists(folder) and not folder.is_dir():
            raise fault("already-exists", f"{folder} exists already, and is no folder")
    config = render(f"presets/{preset}.toml.j2", **guesses(top.resolve()))
    root.mkdir(parents=True, exist_ok=True)
    with writing(realpath(root), note) as writer:
        fresh = {name: not os.path.lexists(root / name) for name in _SCAFFOLD}
        changes: list[DiskChange] = []
        if not (root / CORPUS).is_dir():
            changes.append(FolderChange(writer.vacant(CORPUS), None, Tree()))
        if fresh[schemas.FOLDER]:
            changes += schemas.schema_changes(writer)
        if fresh[_ATTRIBUTES]:
            attributes = render("templates/gitattributes").encode()
            changes.append(FileChange(writer.vacant(_ATTRIBUTES), None, attributes))
        # Until conform.toml is there, no command sees a corpus.
        changes.append(FileChange(writer.vacant(CONFIG), None, config.encode(errors="replace")))
        writer.write(changes)
    return {root / name: is_new for name, is_new in fresh.items()}
