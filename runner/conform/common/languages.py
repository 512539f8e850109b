"""The languages that Pygments knows for a file's name."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers


def lexers_for(name: str) -> Iterator[type[Lexer]]:
    """Several languages may share an ending. Plugins are left out, since they differ by machine."""
    for _, aliases, globs, _ in get_all_lexers(plugins=False):
        if aliases and any(_fits(name, glob) for glob in globs):
            yield find_lexer_class_by_name(aliases[0])


def _fits(name: str, glob: str) -> bool:
    """The first test spares compiling nearly a thousand globs."""
    ending = glob.rpartition("*")[2].rpartition("]")[2].rpartition("?")[2]
    return name.endswith(ending) and fnmatchcase(name, glob)
