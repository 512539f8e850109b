"""The fixed environment that a subject sees, and placeholders in commands."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def in_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


def fixed_environment(pass_env: Iterable[str]) -> dict[str, str]:
    """All but HOME and TMPDIR, which are private to each run."""
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "LANG": UTF8_LOCALE,
        "LC_ALL": UTF8_LOCALE,
        "TZ": "UTC",
        "NO_COLOR": "1",
        **{name: os.environ[name] for name in pass_env if name in os.environ},
    }


def placeholders(source: str, root: str) -> dict[str, str]:
    home = os.path.expanduser("~")
    return {"source": source, "root": root, "home": home, "python": sys.executable}


def expand(text: str, values: Mapping[str, str]) -> str:
    """One pass, so that a brace inside a value stays text."""
    if "{" not in text:
        return text
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def find_program(name: str, search_path: str, cwd: str = ".") -> str | None:
    """As the shell would in `cwd`. Links stay: a virtual environment's Python is one."""
    folders = [""] if "/" in name else search_path.split(os.pathsep)
    candidates = (os.path.abspath(os.path.join(cwd, folder, name)) for folder in folders)
    return next(filter(is_program, candidates), None)


def as_executable(command: Sequence[str], path: str) -> str:
    """One program that stands for a whole command, written at `path` if need be."""
    if len(command) == 1:
        return command[0]
    with open(path, "wb") as file:
        file.write(os.fsencode(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'))
    os.chmod(path, 0o755)
    return path


@cache
def is_installed(name: str) -> bool:
    return find_program(name, os.environ.get("PATH", os.defpath)) is not None


def temporary_folder() -> str:
    return os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
