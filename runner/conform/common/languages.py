"""The languages that Pygments knows for a file's name."""

import re
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers


@lru_cache(maxsize=256)
def lexers_for(name: str) -> tuple[type[Lexer], ...]:
    """Several languages may share an ending. Plugins are left out, since they differ by machine."""
    fitting = (
        alias
        for ending, glob, alias in _globs()
        if name.endswith(ending) and fnmatchcase(name, glob)
    )
    return tuple(map(find_lexer_class_by_name, dict.fromkeys(fitting)))


@cache
def _globs() -> list[tuple[str, str, str]]:
    """Each with its plain ending, which spares compiling nearly all of them, and its language."""
    return [
        (re.split(r"[*?\]]", glob)[-1], glob, aliases[0])
        for _, aliases, globs, _ in get_all_lexers(plugins=False)
        for glob in globs
        if aliases
    ]
