"""The binaries of a Cargo package, and of the members of its workspace."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from conform.scaffold.projects.program import Program, below, parsed, plain_name, text_below

_BUILD = ("cargo", "build", "--quiet", "--target-dir", "target")


def programs(top: Path) -> list[Program]:
    manifest = parsed(top / "Cargo.toml", tomllib.loads)
    found = list(_binaries(top, manifest, ()))
    members = below(manifest, "workspace", "members")
    if not isinstance(members, list):
        return found
    for glob in members:
        with suppress(ValueError, NotImplementedError, IndexError):
            for folder in sorted(top.glob(str(glob))):
                member = parsed(folder / "Cargo.toml", tomllib.loads)
                found += _binaries(folder, member, ("-p", text_below(member, "package", "name")))
    return found


def guess(top: Path) -> Program:
    manifest = parsed(top / "Cargo.toml", tomllib.loads)
    name = text_below(manifest, "package", "name") or plain_name(top.name)
    return Program(name, f"target/debug/{name}", (_BUILD,))


def _binaries(folder: Path, manifest: Any, options: tuple[str, ...]) -> Iterator[Program]:
    package, tables = text_below(manifest, "package", "name"), below(manifest, "bin")
    tables = tables if isinstance(tables, list) else []
    names = [text_below(table, "name") for table in tables]
    is_renamed = any(text_below(table, "path") == "src/main.rs" for table in tables)
    if (folder / "src/main.rs").exists() and not is_renamed:
        names.append(package)
    names += (path.stem for path in sorted(folder.glob("src/bin/*.rs")))
    names += (path.parent.name for path in sorted(folder.glob("src/bin/*/main.rs")))
    default = text_below(manifest, "package", "default-run")
    for name in dict.fromkeys(filter(None, (default, *names))):
        is_main = name == (default or package) and not options
        yield Program(name, f"target/debug/{name}", ((*_BUILD, *options),), is_main)
