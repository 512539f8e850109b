"""Names that one system holds and another cannot."""

import unicodedata
from collections.abc import Iterable, Iterator

from conform.corpus.loading import Loaded, as_far_as_read
from conform.model.findings import Finding
from conform.model.layout import FIXTURES, corpus_path
from conform.system.names import why_not_on_windows


class NameCheck:
    """The paths of a corpus so far, each under what a system that ignores case makes of it."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._seen: set[str] = set()

    def faults(self, loaded: Loaded) -> Iterator[Finding]:
        """Those that are new with this entry."""
        yield from self._faults([corpus_path(loaded.entry)], loaded.path)
        if not (entry := as_far_as_read(loaded)):
            return
        names = [entry.package_folder + name for name in entry.package.names()]
        names += [entry.package_folder + name for step in entry.steps for name in step.files]
        for overlay, goldens in ((None, entry.goldens), *entry.overlays.items()):
            names += [golden.file(overlay) for golden in goldens]
        top = corpus_path(entry.entry)
        yield from self._faults((f"{top}/{name}" for name in names), entry.path)
        for fixture, tree in entry.fixtures.items():
            top = f"{FIXTURES}/{fixture}"
            yield from self._faults((f"{top}/{name}" for name in tree.names()), top)

    def _faults(self, paths: Iterable[str], place: str) -> Iterator[Finding]:
        for path in paths:
            while path and path not in self._seen:
                self._seen.add(path)
                folder, _, name = path.rpartition("/")
                key = f"{folder}/{unicodedata.normalize('NFC', name).lower()}"
                if (first := self._first.setdefault(key, name)) != name:
                    pair = f"both `{first}` and `{name}` in {folder}"
                    yield Finding("unportable-name", f"Windows and macOS cannot hold {pair}", place)
                elif problem := why_not_on_windows(name):
                    message = f"Windows cannot hold {path}: {problem}"
                    yield Finding("unportable-name", message, place)
                path = folder
