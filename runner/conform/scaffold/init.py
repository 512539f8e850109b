"""A new corpus. Nothing that exists is overwritten.

The first of these that shows a program wins: pyproject.toml, setup.cfg or setup.py; Cargo.toml;
package.json; go.mod; CMakeLists.txt; meson.build; a makefile or configure.ac. With none, a draft is
written. Of several programs, one that is installed or is the default is preferred, then one that is
no test, then one named as the project's folder. If a manifest shows none, the executables that git
ignores are candidates.

A Python subject runs on the `python3` on `PATH`, which must be 3.11 or later and have the
dependencies. Go, CMake and Meson build in `conformance/.conform/build`, afresh when their files, a
compiler or a variable such as `CFLAGS` changes; `--program build/calc` builds in `build`.

The presets for installed tools were tried with mypy 2.5.0, ruff 0.17.8, rustc 1.95.0, tsc 5.9.3 and
7.1.2, gcc 12.2.0, clang 14 and shellcheck 0.9.0. `ox` was tried only with a stand-in, and their
recipes for a source build not at all. ruff's default rules vary by release, so give an entry a
ruff.toml. `tsc` reads no tsconfig.json, and `--cache` sees its version but not its library.

`init` also writes JSON Schemas for editors, which `conform schema --write` refreshes.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from conform.model.edits import DiskChange, FileChange, FolderChange
from conform.model.findings import fault
from conform.model.layout import CONFIG, CORPUS
from conform.model.tree import Tree
from conform.scaffold import schemas
from conform.scaffold.projects import python
from conform.scaffold.projects.choosing import Choice, choose
from conform.scaffold.projects.program import plain_name
from conform.scaffold.rendering import FOLDER, render
from conform.system.commands import run_command
from conform.system.environment import PYTHON
from conform.system.files import EXECUTE_BIT
from conform.system.paths import realpath
from conform.writer.writer import writing

_ATTRIBUTES = ".gitattributes"
_INTERPRETERS = {".py": [PYTHON], ".js": ["node"], ".mjs": ["node"], ".sh": ["sh"], ".pl": ["perl"]}
_SCAFFOLD = (CONFIG, _ATTRIBUTES, schemas.FOLDER)


def presets() -> list[str]:
    return sorted(
        path.name.removesuffix(".toml.j2") for path in (FOLDER / "presets").glob("*.toml.j2")
    )


class Scaffold(NamedTuple):
    choice: Choice
    paths: dict[Path, bool]
    """Each with whether it was written."""


def init(
    top: Path, preset: str | None, note: Callable[[str], None], program: str | None = None
) -> Scaffold:
    root = top / "conformance"
    for existing in (top / CONFIG, root / CONFIG):
        if os.path.lexists(existing):
            raise fault("already-exists", f"{existing} exists already", help="edit what is there")
    for folder in (root, root / CORPUS):
        if os.path.lexists(folder) and not folder.is_dir():
            raise fault("already-exists", f"{folder} exists already, and is no folder")
    choice = choose(top.resolve(), preset, program)
    config = _config(top.resolve(), choice)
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
    return Scaffold(choice, {root / name: is_new for name, is_new in fresh.items()})


def _config(top: Path, choice: Choice) -> str:
    program = choice.program
    return render(
        f"presets/{choice.preset}.toml.j2",
        program=program,
        name=plain_name(program.name if program else top.name),
        interpreter=PYTHON,
        starter=lambda path: _starter(top / path),
        search_path=lambda program: python.search_path(top, program),
        tsc_major=lambda: _major_version("tsc", top),
    )


def _starter(script: Path) -> list[str]:
    """The interpreter of a script that cannot start itself."""
    if not script.exists() or (EXECUTE_BIT and os.access(script, os.X_OK)):
        return []
    return _INTERPRETERS.get(script.suffix, [])


def _major_version(program: str, top: Path) -> int | None:
    ran = run_command([program, "--version"], str(top), os.environ, timeout=30)
    match = re.search(rb"(\d+)\.\d", ran.stdout)
    return int(match[1]) if match else None
