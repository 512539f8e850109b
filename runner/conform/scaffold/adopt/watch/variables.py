"""The variables that a runner gave the subject on purpose."""

import re

from conform.model.start import Start
from conform.scaffold.adopt.watch.running import Watched

_OF_TOOLS = re.compile(
    r"_|(?:OLD)?PWD|SHLVL|PATH|HOME|TE?MP(?:DIR)?|COLOR|EDITOR|NODE|INIT_CWD|MFLAGS|MAKE\w*|\w*_PERTURB_"
    r"|(?i:npm|yarn|pnpm)_\w*|(?:CTEST|PYTEST|MESON|CARGO|RUSTUP|BATS|CONFORM|BASH|NODE_TEST|TOX)\w*"
    r"|VIRTUAL_ENV|RUST_RECURSION_COUNT|DART_TEST_FROM_DART|[AMU]B?SAN_OPTIONS"
    r"|_*(?:PYENV|RBENV|NODENV|ASDF|MISE|NVM|CONDA|UV|PIP|POETRY|PYVENV)_\w*"
    r"|TAP(?:_\w+)?|_HOST_\w+|HOST_(?:MACHINE|OS\w*|TARGET\w*)|SYS_OS_MK|\.MAKE\..*"
)
"""Shells, make, package managers and test frameworks set these for their own ends."""
_SECRET = re.compile(
    r"TOKEN|SECRET|PASS(?:W|PHRASE|$)|CREDENTIAL|AUTH|(?<![A-Z])KEY", re.IGNORECASE
)
_LEAST_SECRET = 8


def added_variables(start: Start, watched: Watched) -> tuple[dict[str, str], set[str]]:
    """Those that a group can hold, and the names of those whose values must not be written."""
    added, withheld = {}, set()
    for name, text in start.env.items():
        if watched.env.get(name) == text or _OF_TOOLS.fullmatch(name):
            continue
        if (
            _SECRET.search(name)
            or _holds_a_value_of_the_user(text, watched)
            or not text.isprintable()
        ):
            withheld.add(name)
        else:
            added[name] = text
    return added, withheld


def _holds_a_value_of_the_user(text: str, watched: Watched) -> bool:
    rest = text.replace(watched.copy, "").replace(watched.top, "")
    return any(
        len(value) >= _LEAST_SECRET
        and value in rest
        and not name.startswith(("LANG", "LC_", "TERM"))
        for name, value in watched.env.items()
    )
