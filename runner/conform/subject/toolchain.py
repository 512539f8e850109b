"""Making a program run as it would from the user's shell in the checkout.

Steps start in a scratch folder with a private HOME. There a version manager would miss its
files and pick another version, and Python would miss what `pip install --user` put in place.
"""

import os
import re
from functools import cache
from typing import NamedTuple

from conform.common.content import Content
from conform.common.files import digest, is_inside
from conform.common.manifest import stamp
from conform.common.patterns import deferred
from conform.common.text import decode
from conform.subject.environment import user_environment
from conform.subject.files import every_file
from conform.system.commands import run_command
from conform.system.environment import search_path
from conform.system.paths import realpath, slashed
from conform.system.programs import find_program, is_program, program_name

_SECONDS = 30
_PYTHON = deferred(r"(python|pypy)[\d.]*t?")
_MANAGER = deferred(r"\b(asdf|mise|(?:py|rb|nod|go|j|pl)env)\b")

_PRINT_OWN_PATH = {
    _PYTHON: ["-c", "import sys; print(sys.executable)"],
    re.compile("node"): ["-p", "process.execPath"],
    re.compile("ruby"): ["-e", "puts RbConfig.ruby"],
    re.compile("perl"): ["-e", "print $^X"],
}
_PRINT_USER_BASE = (
    "import os, site\n"
    "if site.ENABLE_USER_SITE and os.path.isdir(site.getusersitepackages()): print(site.USER_BASE)"
)
_PRINT_PACKAGE_FOLDERS = (
    "import os, sys\n"
    "own = os.path.dirname(os.__file__)\n"
    "for f in sys.path:\n"
    "    is_added = f not in (sys.prefix, sys.base_prefix) and not f.startswith(own)\n"
    "    if os.path.isabs(f) and (is_added or '-packages' in f): print(f)"
)


class Toolchain(NamedTuple):
    program: str
    env: dict[str, str]
    """The variables that every step needs for it."""


def pinned(program: str, source: str, path: str) -> Toolchain:
    """The program, or what its shim starts in `source`. `path` is the steps' PATH."""
    env: dict[str, str] = {}
    real = _behind_shim(program, source)
    interpreter = _interpreter(real, path)
    real_interpreter = interpreter and _behind_shim(interpreter, source)
    # A manager does the same, so that what the program starts is of its own version too.
    pairs = ((program, real), (interpreter, real_interpreter))
    if folders := [os.path.dirname(now) for was, now in pairs if now != was]:
        env["PATH"] = os.pathsep.join([*folders, path])
    for each in (real, real_interpreter):
        if is_python(each) and (base := _ask([each, "-c", _PRINT_USER_BASE], source)):
            env["PYTHONUSERBASE"] = base
    return Toolchain(real, env | _rustup(real, source))


def is_python(program: str) -> bool:
    return bool(_PYTHON.fullmatch(program_name(program)))


@cache
def packages_of(program: str, source: str) -> str:
    """For a Python or its script, a hash that changes when one of its installed packages does."""
    python = program if is_python(program) else _interpreter(program, search_path())
    if not is_python(python):
        return ""
    folders = _ask([python, "-c", _PRINT_PACKAGE_FOLDERS], source).splitlines()
    # A project that is installed in editable mode is the source, which has its own manifest.
    outside = [f for f in map(slashed, folders) if "-packages" in f or not is_inside(f, source)]
    return digest([(path, stamp(path)) for folder in outside for path in every_file(folder)])


def _first_bytes(program: str) -> str:
    return decode(Content.of_file(program).head(4096)) if os.access(program, os.R_OK) else ""


def _interpreter(program: str, path: str) -> str:
    """The program on a script's `#!` line. Empty if there is none."""
    line = _first_bytes(program).partition("\n")[0]
    words = line[2:].split() if line.startswith("#!") else []
    if words and os.path.basename(words[0]) == "env":
        words = [word for word in words[1:] if word[0] != "-" and "=" not in word]
    return (find_program(words[0], path) or "") if words else ""


def _behind_shim(program: str, source: str) -> str:
    folder, name = os.path.split(program)
    if os.path.basename(folder) != "shims":
        return program
    questions = [
        [program, *ask]
        for kind, ask in _PRINT_OWN_PATH.items()
        if kind.fullmatch(program_name(name))
    ]
    if manager := _MANAGER.search(f"{realpath(program)} {_first_bytes(program)}"):
        beside = f"{os.path.dirname(folder)}/bin/{manager[1]}"
        questions.append([beside if is_program(beside) else manager[1], "which", name])
    return next(filter(is_program, (_ask(each, source) for each in questions)), program)


def _rustup(program: str, source: str) -> dict[str, str]:
    """For one of rustup's proxies: where rustup lives, and the checkout's toolchain."""
    rustup = find_program("rustup", os.path.dirname(program))
    if not (rustup and os.path.samefile(rustup, program)):
        return {}
    toolchain, _, reason = _ask([rustup, "show", "active-toolchain"], source).partition(" (")
    picked = {"RUSTUP_TOOLCHAIN": toolchain} if reason and not reason.startswith("default") else {}
    return {"RUSTUP_HOME": _ask([rustup, "show", "home"], source), **picked}


def _ask(command: list[str], source: str) -> str:
    """What a command prints for the user in the checkout. Empty if it fails."""
    ran = run_command(command, source, user_environment(), _SECONDS)
    return "" if ran.status else os.fsdecode(ran.stdout).strip()
