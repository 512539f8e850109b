"""Making an .exe out of a command, as pip does for a package's scripts, and reaching a shell."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

import conform
from conform.system.environment import search_path

if TYPE_CHECKING:
    import subprocess

SUFFIXES = (".exe", ".com", ".cmd", ".bat")


def write_program(path: str, command: Sequence[str]) -> str:
    return write_launcher(path, ["", ""], ["--", *command], {})


def write_launcher(
    path: str, before: Sequence[str], after: Sequence[str], search_paths: Mapping[str, str]
) -> str:
    from distlib.scripts import ScriptMaker

    home = os.path.dirname(os.path.dirname(conform.__file__))
    source = (
        f"import sys\nsys.path.append({home!a})\n"
        "from conform.system.windows.launcher import keep, main\n"
        f"keep({dict(search_paths)!a})\n"
        f"sys.exit(main(*{[*map(str, (*before, *after))]!a}, *sys.argv[1:]))\n"
    )
    maker = ScriptMaker(None, os.path.dirname(path))
    maker.script_template, maker.variants, maker.clobber = source.replace("%", "%%"), {""}, True
    (made,) = maker.make("conform-new = module:function", {"interpreter_args": ["-I", "-S"]})
    os.replace(made, program := path.removesuffix(".exe") + ".exe")
    return program


def shell_folders(name: str) -> list[str]:
    """Those of PATH, then Git's. The `bash` that Windows itself has would start Linux."""
    import shutil

    system = os.environ.get("SYSTEMROOT", "").lower()
    folders = [
        each
        for each in search_path().split(os.pathsep)
        if not (each.lower().startswith(system) or "windowsapps" in each.lower())
    ]
    if git := shutil.which("git"):
        folders.append(f"{os.path.dirname(git)}/../bin")
    return folders


@cache
def _keep_running(shell: str) -> "subprocess.Popen[bytes]":
    """Git's shells all take /tmp from the TEMP of the first one, which must not be an entry's."""
    import subprocess

    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    process = subprocess.Popen([shell, "-c", "echo; read"], stdin=pipe, stdout=pipe, stderr=nothing)
    assert process.stdout is not None
    process.stdout.readline()
    return process


def script_arguments(shell: str, script: str, path: str) -> list[str]:
    """These shells would read quotes and backslashes on a command line in a way of their own."""
    _keep_running(shell)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(script.encode(errors="surrogateescape"))
    return [path]
