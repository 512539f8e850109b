"""The one manifest of a source folder. The cache, `merge` and the clean mark all rest on it."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from conform.common.environment import placeholders
from conform.common.files import digest, is_inside, upward
from conform.common.manifest import Manifest
from conform.model.layout import CLASSES, CONFIG, DATA_FOLDERS, STATE
from conform.model.schema.files import SubjectSpec
from conform.subject.files import every_file, is_noise, named_files, source_files, through_links
from conform.subject.git.commands import top_of, try_git_paths
from conform.subject.git.status import Focus, Status, status_of
from conform.subject.hashing import hash_of_files, hash_of_folder
from conform.system.paths import normpath, realpath


class Source:
    """A source folder as it was before the build, less the corpus, whose entries have their own."""

    def __init__(
        self,
        folder: str,
        root: str,
        *,
        whole: bool,
        outputs: Collection[str] = (),
        cases: Collection[str] = (),
        focus: Focus | None = None,
    ) -> None:
        """If not `whole`, only what the clean mark needs is listed. `outputs` are the run's own."""
        self.folder, self._root, self._whole = folder, root, whole
        apart = [f"{root}/{name}" for name in (*DATA_FOLDERS, STATE)]
        self._apart = [each for each in apart if not is_inside(folder, each)]
        self._outputs = set(map(realpath, outputs))
        self._cases = cases
        self._ask_git = partial(status_of, folder, self._apart, focus)
        self.seen_at = time.time_ns()
        """No later edit is sure to show in the status or the manifest."""
        self.status = self._ask_git()
        self.dirty = bool(self.status and (self.status.dirty or _links_to_changes(self.status)))
        self.manifest = Manifest(self._files)
        self._tracked = set(self.status.tracked if self.status else ())
        for path in self.manifest.stamps.keys() - self._tracked:
            self.manifest.hash_of(path)
        self.touched_in_build: list[str] = []
        """Files that the build may have read as they are no longer."""
        self.lost_edits: list[str] = []
        """Those of them that differed from the commit before it, and do not now."""

    def _files(self) -> Iterable[str]:
        if not self._whole:
            return self.status.tracked if self.status and not self.dirty else ()
        apart = tuple(f"{each}/" for each in self._apart)
        listing = partial(source_files, apart=self._apart)
        paths = through_links(self.folder, listing, self._apart) - self._outputs
        paths = {path for path in paths if not self._is_case(path)} if self._cases else paths
        cut = len(self.folder)
        return (path for path in paths if not (path.startswith(apart) or is_noise(path[cut:])))

    def _is_case(self, path: str) -> bool:
        return any(each in self._cases for each in upward(path))

    def built(self, specs: Iterable[SubjectSpec]) -> None:
        """Take the manifest again after a build, which may write what these subjects name."""
        self.seen_at = time.time_ns()
        before, self.manifest = self.manifest, self.manifest.again()
        touched = before.touched(self.manifest)
        values = placeholders(self.folder, self._root)
        products = {path for spec in specs for path in named_files(spec, values)} if touched else ()
        self.touched_in_build = [
            path
            for path in touched
            if path in self._tracked
            or (path not in products and _differs(path, before, self.manifest))
        ]
        # The corpus is in no manifest, so only git can tell if it was edited during the build.
        if self.status:
            was, self.status = self.status, self._ask_git() or self.status
            self.lost_edits = sorted(set(was.edited) - set(self.status.edited))
            self.dirty = self.dirty or bool(self.status.edited)

    def touched(self, *, only_tracked: bool = False) -> list[str]:
        """The files that have been touched since the build."""
        paths = self.manifest.touched()
        return [path for path in paths if path in self._tracked] if only_tracked else paths

    def beyond_commit(self, spec: SubjectSpec, *, with_corpus: bool = True) -> tuple[str, str]:
        """What the commit does not say about a run, hashed alike on every machine.

        The second hash is of named files that git ignores. Other untracked files are left out,
        since each machine has its own logs. So are a build's products, which may always differ.
        """
        values, status = placeholders(self.folder, self._root), self.status
        named = set() if spec.build else set(named_files(spec, values)) - self._outputs
        named = {p for p in named if is_inside(p, self.folder) or is_inside(p, self._root)}
        ignored = set[str]()
        if named and status and status.commit:
            untracked = _untracked(self.folder)
            ignored = {p for p in named - untracked - self._tracked if is_inside(p, self.folder)}
            named -= ignored | self._tracked
        cases = (path for each in set(self._cases) - self._tracked for path in every_file(each))
        whole = digest(
            [os.path.basename(word) for word in spec.command],
            _working_tree(status),
            hash_of_files(named, self.folder),
            self._corpus() if with_corpus else [],
            hash_of_files(set(cases) - self._tracked, self._root),
        )
        return whole, hash_of_files(ignored, self.folder) if ignored else ""

    def _corpus(self) -> list[object]:
        parts: list[object] = [
            hash_of_files((f"{self._root}/{n}" for n in (CONFIG, CLASSES)), self._root)
        ]
        for folder in (realpath(f"{self._root}/{name}") for name in DATA_FOLDERS):
            is_ours = self.status and top_of(folder) == self.status.top
            status = self.status if is_ours or not os.path.isdir(folder) else status_of(folder)
            in_git = status and status.commit and os.path.isdir(folder)
            # Ignored files count too, since they are copied with their package.
            if status and in_git:
                loose = hash_of_files(status.loose_files(folder), folder)
            else:
                loose = hash_of_folder(folder)
            parts += ["" if is_ours else _working_tree(status), loose]
        return parts


def _differs(path: str, before: Manifest, after: Manifest) -> bool:
    is_in_both = path in before.stamps and path in after.stamps
    return not is_in_both or before.hash_of(path) != after.hash_of(path)


def _outside(status: Status) -> Iterator[str]:
    """What the tracked links lead to outside the working tree."""
    targets = map(realpath, status.links)
    return (each for each in targets if os.path.exists(each) and not is_inside(each, status.top))


def _links_to_changes(status: Status) -> bool:
    """Whether a link leads to something that no commit accounts for."""
    folders = (each if os.path.isdir(each) else os.path.dirname(each) for each in _outside(status))
    return any(not (other := status_of(each)) or other.dirty for each in folders)


def _working_tree(status: Status | None) -> str:
    """A commit with its edits, its submodules' and what it links to. Empty if there is none."""
    if not (status and status.commit):
        return ""
    inner = [status_of(path) for path in status.edited if os.path.lexists(f"{path}/.git")]
    linked = [
        hash_of_files(source_files(each) if os.path.isdir(each) else [each], each)
        for each in _outside(status)
    ]
    edits = hash_of_files(status.edited, status.top)
    return digest(status.commit, edits, list(map(_working_tree, inner)), linked)


def _untracked(folder: str) -> set[str]:
    """Those that git does not ignore."""
    names = try_git_paths(folder, "ls-files", "--others", "--exclude-standard")
    return {normpath(f"{folder}/{name}") for name in names}
