"""The lines of an entry's input that diagnostics are about."""

import re

from conform.common.lines import Lines
from conform.common.pairing import Placed
from conform.model.diagnostics import Diagnostic
from conform.model.tree import Tree

_MOST_BYTES = 16 << 20
_COMMENT = re.compile(r"#|//|/\*|--|;;")


class SourceLines:
    def __init__(self, package: Tree) -> None:
        self._package = package
        self._lines: dict[str, list[str]] = {}
        self._paths: dict[str, str] = {}

    def of(self, diagnostic: Diagnostic) -> str | None:
        """None if it has no place in the package."""
        path, line = diagnostic.path, diagnostic.line
        if not (path and line and path in self._package.files):
            return None
        if path not in self._lines:
            self._lines[path] = Lines(self._package.read(path).head(_MOST_BYTES)).texts
        return "".join(self._lines[path][line - 1 : line])

    def names_at(self, place: Placed) -> set[str]:
        """The words of the code there. A tool that quotes no names has them bare in its message."""
        if not self._paths:
            self._paths = {path.rpartition("/")[2]: path for path in self._package.files}
        path = self._paths.get(place.path.rpartition("/")[2])
        text = self.of(Diagnostic(path=path, line=place.line)) or ""
        return set(re.findall(r"\w+", _COMMENT.split(text)[0]))
