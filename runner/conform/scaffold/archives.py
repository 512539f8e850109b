"""Converting entries between folders and archives, without loss."""

import operator
import os
import posixpath
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path

from msgspec.structs import replace

from conform.common import txtar
from conform.common.files import is_litter
from conform.corpus.package import scan
from conform.corpus.provenance import is_provenance_file
from conform.corpus.stores.archive import MOST_BYTES, ArchiveStore, why_no_member
from conform.corpus.stores.case import CaseStore
from conform.corpus.stores.folder import FolderStore
from conform.engine.engine import Engine
from conform.model.edits import FileChange, FolderChange
from conform.model.entry import Rejection
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import (
    ARCHIVE,
    ENTRY_FILE,
    GOLDEN,
    GROUP_FILE,
    README,
    RECORD,
    REFUSES,
    corpus_path,
    is_readme,
)
from conform.model.tree import Blob, Tree
from conform.writer.ignored import git_ignored
from conform.writer.writer import Writer, writing

_GROUP_TEXT = b"# Each .txtar file in this folder is an entry.\n"
_ENTRY_TEXT = b"# This file makes the folder an entry, not a group.\n"


def archive_of(files: Tree, path: str) -> bytes:
    """Raises a Fault that names each file which an archive cannot hold."""
    findings = [
        Finding("cannot-pack", f"{path}/{name}: {problem}", f"{path}/{name}")
        for name, problem in _problems(files)
    ]
    if findings:
        raise Fault(*findings)
    texts = {name: files.read(name).read() for name in sorted(files.files, key=_order)}
    comment = texts.pop(README) if texts.get(README) else b""
    return txtar.edited(comment, texts)


def _order(name: str) -> tuple[bool, bool, bool, bool, str]:
    """Settings, then the package, then its answers."""
    return name == RECORD, name.startswith(f"{GOLDEN}/"), name == REFUSES, name != ENTRY_FILE, name


def _problems(files: Tree) -> Iterator[tuple[str, str]]:
    yield from ((name, "it is a link") for name in files.links)
    litter = (name for name in files.names() if is_litter(posixpath.basename(name)))
    yield from ((name, "runs skip it as a file manager's litter; remove it") for name in litter)
    filled = {posixpath.dirname(name) for name in files.names()}
    yield from ((name, "it is an empty folder") for name in files.folders if name not in filled)
    size = 0
    for name in files.files:
        size += files.read(name).size + len(name) + 7
        if size > MOST_BYTES:
            yield name, f"with it the archive would be larger than {MOST_BYTES >> 20} MiB"
            return
        blob = files.blob(name) or Blob(b"")
        problem = why_no_member(name, blob)
        if name == README:
            problem = problem or txtar.why_not(txtar.COMMENT, blob.data)
        if problem:
            yield name, problem


def archive_changes(
    writer: Writer, entry: str, archive: bytes, mode: int | None = None
) -> list[FileChange]:
    """The group.toml that an archive needs, if it is missing, and then the archive."""
    path = writer.vacant(corpus_path(entry) + ARCHIVE)
    group_file = f"{posixpath.dirname(path)}/{GROUP_FILE}"
    changes = [FileChange(path, None, archive, mode)]
    if "/" in entry and not os.path.lexists(group_file):
        changes.insert(0, FileChange(group_file, None, _GROUP_TEXT))
    return changes


def _pack(writer: Writer, store: FolderStore) -> list[str]:
    """The folder goes only once the archive is in place."""
    on_disk = scan(store.root, store.path, litter=True)
    files = replace(on_disk, files=dict(_read(on_disk)))
    sources = [store.real_path(name) for name in files.files]
    archive = archive_of(files, store.path)
    changes = archive_changes(writer, store.entry, archive, _private_mode(sources))
    writer.write([*changes, FolderChange(store.folder, files, None)], carried=sources)
    folder = posixpath.dirname(store.path)
    return [f"{folder}/{posixpath.basename(change.path)}" for change in changes]


def _private_mode(paths: Iterable[str]) -> int | None:
    """If some of these files are not for everyone to read, a mode that is as strict."""
    mode = reduce(operator.and_, (os.stat(path).st_mode for path in paths), 0o666)
    return None if mode & 0o444 == 0o444 else mode


def _read(tree: Tree) -> Iterator[tuple[str, str | Blob]]:
    """Its files as they are now. Those past the size that an archive can have stay on disk."""
    size = 0
    for name, source in tree.files.items():
        size += tree.read(name).size
        yield name, (size <= MOST_BYTES and tree.blob(name)) or source


def _unfit_for_a_folder(files: Tree, archive: str, folder: str) -> Iterator[tuple[str, str]]:
    """Each member that would no longer count as a file, with the reason."""
    for name in files.files:
        if ".git" in name.split("/"):
            yield name, "git would not take as a file"
        if any(map(is_litter, name.split("/"))):
            yield name, "in a folder would pass for a file manager's"
    ignored = git_ignored([archive, *(f"{folder}/{name}" for name in files.files)])
    if archive not in ignored:
        yield from ((path.removeprefix(f"{folder}/"), "git would ignore") for path in ignored)


def _unpack(writer: Writer, store: ArchiveStore) -> list[str]:
    """The archive goes only once the folder is in place."""
    path, source = corpus_path(store.entry), store.real_path(README)
    archive, files = Path(source).read_bytes(), store.files()
    folder = writer.vacant(path)
    for name, problem in _unfit_for_a_folder(files, source, folder):
        message = f"{store.path} has {name}, which {problem}"
        raise fault("cannot-pack", message, store.path, help="keep it as an archive")
    shown = [name for name in files.files if "/" not in name and name[0] != "."]
    is_marked = GOLDEN in files.folders or any(
        not is_readme(name) or is_provenance_file(files.read(name)) for name in shown
    )
    if files.folders and not is_marked:
        files = files.edited({ENTRY_FILE: Blob(_ENTRY_TEXT)})
    if mode := _private_mode([source]):
        files = files.edited({name: Blob(files.read(name).read(), mode) for name in files.files})
    changes = (FolderChange(folder, None, files), FileChange(source, archive, None))
    writer.write(changes, carried=[source])
    return [path]


def convert(engine: Engine, *, packing: bool) -> Iterator[str]:
    """Convert each selected entry that has the other form. Yields the paths that are written."""
    with writing(engine.project.root, engine.note) as writer:
        for found in {each.entry: each for each in engine.select(probing=False)}.values():
            try:
                if packing and isinstance(found, FolderStore):
                    yield from _pack(writer, found)
                elif not packing and isinstance(found, ArchiveStore):
                    yield from _unpack(writer, found)
                elif isinstance(found, CaseStore):
                    raise fault("cannot-pack", f"{found.path} is a case in place", found.path)
                elif isinstance(found, Rejection):
                    raise Fault(*found.findings)
            except Fault as error:
                engine.add(*error.findings)
