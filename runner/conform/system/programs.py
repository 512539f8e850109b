"""Finding programs, and making one out of a command."""

import errno
import os
import sys
from collections.abc import Mapping, Sequence
from functools import cache

from conform.system.environment import search_path
from conform.system.paths import abspath, joinpath, slashed

if sys.platform == "win32":
    from conform.system.windows import scripts
else:
    from conform.system.posix import scripts

LOST_IN_A_SHELL = "DYLD_"
"""macOS removes the variables that start with this as /bin/sh starts."""
HAS_QUICK_LAUNCHER = sys.platform != "win32"
COULD_NOT_START = (126, 127)
"""The statuses by which a shell or `env` says that it could not start a program."""


MOST_ARGUMENTS = 24_000 if sys.platform == "win32" else 500_000
"""So many bytes of arguments fit on one command line, beside the environment."""


def is_shortage(error: OSError) -> bool:
    """Whether the machine ran out of something, which says nothing about the program."""
    return error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ENOSPC)


def is_program(path: str) -> bool:
    has_suffix = path.lower().endswith(scripts.SUFFIXES)
    return has_suffix and os.path.isfile(path) and os.access(path, os.X_OK)


def program_name(path: str) -> str:
    """Its last name, less a suffix such as .exe."""
    stem, suffix = os.path.splitext(os.path.basename(path))
    return stem if suffix.lower() in scripts.SUFFIXES else stem + suffix


def find_program(name: str, path: str, cwd: str = ".") -> str | None:
    """Look a name up as a shell in `cwd` would.

    Links are not resolved, because a virtual environment's Python is one.
    """
    folders = [""] if "/" in slashed(name) else path.split(os.pathsep)
    names = dict.fromkeys(name + suffix for suffix in ("", *scripts.SUFFIXES))
    candidates = (abspath(joinpath(cwd, folder, each)) for folder in folders for each in names)
    return next(filter(is_program, candidates), None)


@cache
def is_installed(name: str) -> bool:
    return find_program(name, search_path()) is not None


def write_launcher(
    path: str,
    command: Sequence[str],
    env: Mapping[str, str | None],
    log: str,
    label: str,
    *,
    search_paths: Mapping[str, str],
    is_quick: bool,
) -> str:
    """Write a program that runs a command, and logs its start and its end. Returns its path.

    Whatever a script sets the variables of `search_paths` to, they keep those folders.
    """
    variables = [name if value is None else f"{name}={value}" for name, value in env.items()]
    before, after = [log, label], [*variables, "--", *command]
    if sys.platform == "win32":
        return scripts.write_launcher(path, before, after, search_paths)
    write = scripts.write_quick_launcher if is_quick else scripts.write_launcher
    return write(path, before, after, search_paths)


def as_executable(command: Sequence[str], path: str) -> str:
    """One program that stands for a whole command. If need be, one is written at about `path`."""
    return command[0] if len(command) == 1 else scripts.write_program(path, command)


def write_stand_in(path: str, program: str, interpreter: str, original: str = "") -> str:
    """Put a file in a subject's place that starts `program`, however a script starts that file."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.lexists(path):
        os.unlink(path)
    if sys.platform == "win32":
        return scripts.write_program(path, [program])
    return scripts.write_stand_in(path, program, interpreter, original)


def write_program(path: str, command: Sequence[str]) -> str:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return scripts.write_program(path, command)


def null_command() -> list[str]:
    """It prints nothing and exits with 0, whatever arguments are added."""
    program = find_program("true", "/usr/bin:/bin")
    return [program] if program else [slashed(sys.executable), "-I", "-S", "-c", ""]


@cache
def shell_program(name: str) -> str | None:
    """`sh` or `bash`, if this machine has it."""
    found = (find_program(name, folder) for folder in scripts.shell_folders(name))
    return next(filter(None, found), None)


def script_arguments(shell: str, script: str, path: str) -> list[str]:
    """How a shell is given a script. That may take a file, which is then written at `path`."""
    return scripts.script_arguments(shell, script, path)
