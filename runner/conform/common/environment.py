"""The fixed environment that a subject sees, and placeholders in commands.

Commands and `env` take `{source}` (the checkout), `{root}` (the folder of conform.toml), `{work}`
(the scratch copy), `{home}` (your real home) and `{python}` (conform's interpreter). `args` takes
none of those, but `{file}`: the entry's only file, or its `main.EXT`. In `run` and `shell`,
`{args}` is where the arguments go that an entry, a configuration or a variant adds. In `shell`, a
value always stays one word.

Any other brace is text, and so is a shell's `${work}`. A placeholder in a key where it would stay
text is reported.
"""

import fnmatch
import os
import re
import sys
from collections.abc import Iterable, Mapping

from conform.system.environment import LOCALE_VARIABLES, needed_variables, search_path
from conform.system.paths import slashed

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
"""With a `$` before it, it is a shell's variable."""
SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "CLASSPATH", "LD_LIBRARY_PATH")
"""These decide whether a program loads its code from a checkout or from an installed copy."""


def is_set(name: str) -> bool:
    """Whether a variable that acts as a switch is on."""
    return os.environ.get(name, "").lower() not in ("", "0", "false")


def in_ci() -> bool:
    return is_set("CI")


def passed_variables(pass_env: Iterable[str]) -> dict[str, str]:
    """The user's variables that these names and globs let through."""
    return {
        name: os.environ[name] for glob in pass_env for name in fnmatch.filter(os.environ, glob)
    }


def fixed_environment(pass_env: Iterable[str]) -> dict[str, str]:
    """Every variable that a step starts with, except for its private folders."""
    return {
        "PATH": search_path(),
        **LOCALE_VARIABLES,
        "TZ": "UTC",
        "NO_COLOR": "1",
        **needed_variables(),
        **passed_variables(pass_env),
    }


def placeholders(source: str, root: str) -> dict[str, str]:
    home, python = slashed(os.path.expanduser("~")), slashed(sys.executable)
    return {"source": source, "root": root, "home": home, "python": python}


def has_placeholder(text: str, name: str) -> bool:
    return name in _PLACEHOLDER.findall(text)


def expand(text: str, values: Mapping[str, str]) -> str:
    """Fill in each known `{name}`. It takes one pass, so a brace inside a value stays text."""
    if "{" not in text:
        return text
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)
