"""Finding entries. Whatever is neither a group nor an entry is rejected, never passed over.

conform looks for `conform.toml`, then `conformance/conform.toml`, from the current folder upward.
Beside it lie `corpus/` and, if needed, `fixtures/`, `classes.toml` and `exemptions.toml`.

A folder in `corpus/` is a group if it has a group.toml, or if it holds only sub-folders (none named
`golden`), dotfiles and a README with no provenance lines. Any other folder is an entry, whose id is
its path. A `.txtar` file is an entry only directly in `corpus/`, or beside a group.toml.

Whatever looks like a test and would never run is reported: a loose file, an entry inside another or
in a dot-folder, a misspelt name, a file that git ignores. What file managers leave behind is
ignored.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from conform.common.content import Content
from conform.common.files import TEMPORARY, is_inside, is_litter, upward, walk
from conform.common.globs import matches_any
from conform.common.text import visible
from conform.corpus.package import MOST_DEPTH
from conform.corpus.project import Project
from conform.corpus.provenance import has_provenance
from conform.corpus.stores.folder import FolderStore
from conform.corpus.stores.store import Found, Store
from conform.model.entry import Rejection
from conform.model.findings import Finding
from conform.model.layout import (
    ARCHIVE,
    CASE_RECORDS,
    CORPUS,
    ENTRY_FILES,
    GOLDEN,
    GROUP_FILE,
    corpus_path,
    is_readme,
)
from conform.system.paths import normpath, realpath, relpath, scandir

if TYPE_CHECKING:
    from conform.corpus.cases.suite import Suite

_Listing = list[os.DirEntry[str]]


def discover(project: Project, below: str = "") -> Iterator[Found]:
    """All that is in the corpus, or at the id `below`. Only the folders on the way are read."""
    root = project.root
    if not os.path.isdir(f"{root}/{CORPUS}"):
        return
    group = group_with_cases(project, below) if below else ""
    if group is not None:
        inside = _in_group(project, group, _listing(root, group))
        yield from (each for each in inside if not below or is_inside(each.id, below))
    elif containing_entry(root, below) == below:
        spellings = (
            name for name in (below, below + ARCHIVE) if os.path.lexists(_folder(root, name))
        )
        paths = {name: _folder(root, name) for name in spellings}
        found = (_visit(project, n, os.path.isdir(p), os.path.islink(p)) for n, p in paths.items())
        yield from _distinct(root, (each for visited in found for each in visited))


def group_with_cases(project: Project, below: str) -> str | None:
    """The outermost group above an id that has a [cases] table."""
    names = below.split("/")
    above = ("/".join(names[:depth]) for depth in range(len(names)))
    return next((group for group in above if project.suite(corpus_path(group))), None)


def suites(found: Iterable[Found]) -> "list[Suite]":
    own = (each.in_suite for each in found if isinstance(each, Store))
    return list(dict.fromkeys(filter(None, own)))


def containing_entry(root: str, path: str) -> str:
    """The id of the entry that a path below corpus/ lies in, or else the path itself."""
    names = path.split("/")
    prefixes = ("/".join(names[:depth]) for depth in range(1, len(names)))
    return next((prefix for prefix in prefixes if not _is_group(root, prefix)), path)


def _folder(root: str, name: str) -> str:
    return f"{root}/{corpus_path(name)}"


def _listing(root: str, name: str) -> _Listing:
    return list(scandir(_folder(root, name)))


def _is_group(root: str, name: str) -> bool:
    folder = _folder(root, name)
    is_folder = os.path.isdir(folder) and not os.path.islink(folder)
    return is_folder and _holds_entries(_listing(root, name))


def _holds_entries(listing: _Listing) -> bool:
    """Whether a folder is a group: it has a group.toml, or only sub-folders and prose."""
    names = {item.name for item in listing}
    if GROUP_FILE in names:
        return True
    if not names.isdisjoint(ENTRY_FILES):
        return False
    shown = [item for item in listing if item.name[0] != "." and not is_litter(item.name)]
    files = [item.path for item in shown if not item.is_dir()]
    return len(files) < len(shown) and all(map(_is_prose, files))


def _is_prose(path: str) -> bool:
    return os.path.basename(path).lower().partition(".")[0] == "readme" and not has_provenance(path)


def _in_group(project: Project, group: str, listing: _Listing) -> Iterator[Found]:
    prefix, folder = f"{group}/" if group else "", corpus_path(group)
    has_settings = any(item.name == GROUP_FILE for item in listing)
    if (
        has_settings
        and (settings := project.settings(folder)).unreadable
        and _may_have_cases(project.root, folder)
    ):
        # Its files may be cases, so they are not called loose.
        yield Rejection(
            f"{prefix}{GROUP_FILE}", f"{folder}/{GROUP_FILE}", settings.faults, is_entry=False
        )
        return
    found, suite = list[Found](), project.suite(folder) if has_settings else None
    if suite:
        from conform.corpus.cases.finding import found_in

        found += found_in(suite)
    claimed = _Claimed(suite, found) if suite and suite.is_in_corpus else None
    for item in sorted(listing, key=lambda item: item.name):
        found += _visit(project, prefix + item.name, item.is_dir(), item.is_symlink(), claimed)
    yield from _distinct(project.root, found)


def _may_have_cases(root: str, folder: str) -> bool:
    with suppress(OSError):
        return Content.of_file(f"{root}/{folder}/{GROUP_FILE}").holds_any([b"[cases", b"cases ="])
    return False


def _distinct(root: str, found: Iterable[Found]) -> Iterable[Found]:
    by_id: dict[str, Found] = {}
    for each in found:
        if (first := by_id.setdefault(each.id, each)) is each:
            continue
        from conform.common.journal import is_provisional

        # Until `pack` or `unpack` has removed the old form, that one is the entry.
        if is_provisional(root, first.path):
            by_id[each.id] = each
        elif not is_provisional(root, each.path):
            finding = Finding(
                "bad-entry",
                f"{first.path} and {each.path} have one id",
                each.path,
                help="remove or rename one of them",
            )
            by_id[each.id] = Rejection(each.id, each.path, (finding,))
    return by_id.values()


class _Claimed:
    """The files of a suite that lies in its own group's folder."""

    def __init__(self, suite: "Suite", found: Iterable[Found]) -> None:
        self._suite = suite
        from conform.corpus.cases.finding import claimed_by

        self._paths = claimed_by(suite) | {normpath(f"{suite.root}/{e.path}") for e in found}
        self._folders = {folder for path in self._paths for folder in upward(os.path.dirname(path))}

    def has(self, path: str) -> bool:
        inner = relpath(path, self._suite.top)
        return path in self._paths or matches_any(inner, self._suite.spec.exclude)

    def reaches_into(self, folder: str) -> bool:
        return folder in self._folders


def _visit(
    project: Project, name: str, is_folder: bool, is_link: bool, claimed: _Claimed | None = None
) -> Iterator[Found]:
    root, path, leaf = project.root, corpus_path(name), name.rpartition("/")[2]
    real = claimed and f"{realpath(os.path.dirname(f'{root}/{path}'))}/{leaf}"
    if claimed and real and claimed.has(real):
        return
    if claimed and real and claimed.reaches_into(real):
        for item in sorted(_listing(root, name), key=lambda item: item.name):
            yield from _visit(
                project, f"{name}/{item.name}", item.is_dir(), item.is_symlink(), claimed
            )
    else:
        yield from _unclaimed(project, name, is_folder, is_link)


def _unclaimed(project: Project, name: str, is_folder: bool, is_link: bool) -> Iterator[Found]:
    root, path, leaf = project.root, corpus_path(name), name.rpartition("/")[2]
    if leaf[0] == "." or is_litter(leaf):
        if leaf.endswith(ARCHIVE) and not (is_folder or is_litter(leaf) or leaf.startswith(".#")):
            yield _rejected(name, "hidden-entry", f"{path} never runs, since it starts with a dot")
        elif leaf != CASE_RECORDS and not leaf.startswith(TEMPORARY):
            yield from _in_dot_folder(root, name)
    elif not leaf.isprintable() and (is_folder or leaf.endswith(ARCHIVE)):
        yield _rejected(name, "bad-entry", f"the name of {path} is not printable UTF-8 text")
    elif not is_folder:
        if not is_link and _is_archive(root, path):
            from conform.corpus.stores.archive import ArchiveStore

            yield ArchiveStore(name.removesuffix(ARCHIVE), root)
        elif leaf != GROUP_FILE and not _is_prose(f"{root}/{path}"):
            yield _rejected(name, "loose-file", f"{path} lies in no entry")
    elif is_link:
        yield _rejected(name, "bad-entry", f"{path} is a link; share a package through fixtures/")
    elif name.count("/") >= MOST_DEPTH:
        yield _rejected(name, "bad-entry", f"{path} is more than {MOST_DEPTH} folders deep")
    else:
        yield from _in_folder(project, name)


def _is_archive(root: str, path: str) -> bool:
    folder = os.path.dirname(path)
    is_listed = folder == CORPUS or os.path.lexists(f"{root}/{folder}/{GROUP_FILE}")
    return path.endswith(ARCHIVE) and is_listed and os.path.isfile(f"{root}/{path}")


def _in_folder(project: Project, name: str) -> Iterator[Found]:
    # Two questions settle the usual case, in a third of the time of a listing.
    folder = _folder(project.root, name)
    if os.access(f"{folder}/{GOLDEN}", os.F_OK) and not os.access(
        f"{folder}/{GROUP_FILE}", os.F_OK
    ):
        yield FolderStore(name, project.root)
        return
    try:
        listing = _listing(project.root, name)
    except OSError as error:
        yield _rejected(name, "bad-entry", f"cannot read {corpus_path(name)}: {error.strerror}")
        return
    if not _holds_entries(listing):
        yield FolderStore(name, project.root)
    elif inside := list(_in_group(project, name, listing)):
        yield from inside
    else:
        yield _rejected(name, "bad-entry", f"the group {corpus_path(name)} holds no entry")


def _in_dot_folder(root: str, name: str) -> Iterator[Rejection]:
    """Editors and caches may leave dot-folders, but a dot must not switch an entry off."""
    for _, item in walk(_folder(root, name)):
        # Under a group's provenance an entry may have no README to show it.
        is_own = item.name in ENTRY_FILES and (item.name == GOLDEN) == item.is_dir()
        if is_own or (is_readme(item.name) and has_provenance(item.path)):
            message = f"the dot-folder {corpus_path(name)} hides an entry"
            yield _rejected(name, "hidden-entry", message)
            return


def _rejected(name: str, code: str, message: str) -> Rejection:
    """Every id is printable, even where the name on disk is not."""
    path = corpus_path(name)
    return Rejection(visible(name), path, (Finding(code, message, path),))
