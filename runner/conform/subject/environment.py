"""The environment that builds and git get."""

import os
from collections.abc import Sequence

from conform.common.manifest import stamp
from conform.common.patterns import deferred
from conform.system.commands import run_command
from conform.system.environment import search_path
from conform.system.paths import realpath
from conform.system.programs import find_program

# Git sets these for a hook. They would point a build's git at the user's own index.
_REPOSITORY_VARIABLES = {
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX"),
    *("GIT_CONFIG", "GIT_INDEX_FILE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
}
_IDLE = deferred(
    r"_|(?:OLD)?PWD|SHLVL|COLUMNS|LINES|DISPLAY|TMPDIR|TE?MP|PS\d|\w*(?:SESSION|WINDOW|_PID|_ID)\w*"
    r"|(?:SSH|TERM|TMUX|XDG|DBUS|GPG|VSCODE|GITHUB|RUNNER|ACTIONS|CI|PYTEST|CONFORM)(?:_\w*)?"
)
"""These vary from one terminal or job to the next, and no build depends on them."""
_COMPILERS = ("cc", "c++", "gcc", "g++", "clang", "clang++", "ld", "go", "javac", "node", "python3")


def user_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def build_surroundings(words: Sequence[str], source: str) -> object:
    """The variables and the tools that may decide what a build with these words makes."""
    env = {name: text for name, text in user_environment().items() if not _IDLE.fullmatch(name)}
    named = [*words, *(env.get(name, "") for name in ("CC", "CXX", "LD", "RUSTC"))]
    names = sorted({*_COMPILERS, *" ".join(named).split()})
    found = filter(None, (find_program(name, search_path(), "/") for name in names))
    tools = [(realpath(path), stamp(path)) for path in found]
    # rustup's programs stay the same when its toolchain changes.
    uses_rust = any("cargo" in word or "rustc" in word for word in words)
    rust = (
        run_command(["rustc", "--version"], source, user_environment(), 30).stdout
        if uses_rust
        else b""
    )
    return sorted(env.items()), tools, rust
