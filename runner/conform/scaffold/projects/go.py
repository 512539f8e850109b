"""The main packages of a Go module."""

import re
from pathlib import Path

from conform.scaffold.projects.program import BUILD_FOLDER, Program, plain_name, text_at
from conform.system.paths import slashed

_PLACES = ("*.go", "*/*.go", "cmd/*/*.go", "*/cmd/*/*.go")
_MAIN = re.compile(r"^package main\b", re.MULTILINE)
_LEFT_OUT = re.compile(r"^//(?:go:build| \+build) (?:ignore|tools)\b", re.MULTILINE)


def programs(top: Path) -> list[Program]:
    named = re.search(r'^module\s+"?([^\s"]+)', text_at(top / "go.mod"), re.MULTILINE)
    # Go names a program after its folder, less a major version.
    module = re.sub(r"/v\d+$", "", named[1] if named else top.name).rpartition("/")[2]
    files = (path for place in _PLACES for path in sorted(top.glob(place)))
    found = []
    for folder in dict.fromkeys(path.parent for path in files if _is_main(path)):
        if folder != top and (folder / "go.mod").exists():
            continue
        name = module if folder == top else folder.name
        package = "." if folder == top else f"./{slashed(folder.relative_to(top))}"
        build = ("go", "build", "-o", f"{BUILD_FOLDER}/", package)
        found.append(Program(name, f"{BUILD_FOLDER}/{name}", (build,), name == module))
    return found


def _is_main(path: Path) -> bool:
    if path.name.endswith("_test.go") or path.parent.name in ("testdata", "vendor"):
        return False
    text = text_at(path)
    return bool(_MAIN.search(text)) and not _LEFT_OUT.search(text)


def guess(top: Path) -> Program:
    name = plain_name(top.name)
    return Program(
        name, f"{BUILD_FOLDER}/{name}", (("go", "build", "-o", f"{BUILD_FOLDER}/", "."),)
    )
