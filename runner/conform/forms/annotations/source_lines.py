"""The text of the line that a diagnostic or an annotation is about."""

from conform.common.lines import Lines
from conform.model.diagnostics import Diagnostic
from conform.model.entry import Entry


class SourceLines:
    def __init__(self, entry: Entry) -> None:
        self._package = entry.package
        self._lines: dict[str, list[str]] = {}

    def of(self, diagnostic: Diagnostic) -> str | None:
        """None if it has no place in the package."""
        path, line = diagnostic.path, diagnostic.line
        if not (path and line and path in self._package.files):
            return None
        if path not in self._lines:
            self._lines[path] = Lines(self._package.read(path).read()).texts
        return "".join(self._lines[path][line - 1 : line])
