"""A hash of a source that is the same in every checkout of it, whatever the commit is called."""

import os
from collections.abc import Callable, Iterator

from conform.common.environment import placeholders
from conform.common.files import digest, fingerprint, is_inside, portable
from conform.model.schema.files import SubjectSpec
from conform.subject.build import source_of
from conform.subject.files import named_files, source_files
from conform.subject.git.commands import git, git_paths
from conform.subject.git.status import Status, status_of
from conform.system.paths import realpath, relpath


def source_digest(spec: SubjectSpec, root: str, is_apart: Callable[[str], bool]) -> str:
    """`is_apart` says which paths are no part of it. A build's products never are."""
    folder = source_of(spec, root)
    named = {p for p in named_files(spec, placeholders(folder, root)) if is_inside(p, folder)}
    status = status_of(folder)
    if status and status.tracked:
        hashes, loose = dict(_blobs(folder, status)), set() if spec.build else named
    else:
        files = set() if spec.installed else set(source_files(folder))
        hashes, loose = {}, files - named if spec.build else files | named
    hashes |= {p: portable(fingerprint(realpath(p))) for p in loose - hashes.keys()}
    return digest(sorted((relpath(p, folder), h) for p, h in hashes.items() if not is_apart(p)))


def _blobs(folder: str, status: Status) -> Iterator[tuple[str, str]]:
    """Git's own hash of each tracked file, which no conversion of line ends changes."""
    edited = set(status.edited)
    for row in git_paths(folder, "ls-files", "--stage"):
        about, _, name = row.partition("\t")
        if (path := f"{folder}/{name}") not in edited:
            yield path, about.split()[1]
        elif os.path.isfile(path):
            yield path, git(folder, "hash-object", "--", name)
        elif os.path.isdir(path):
            yield path, digest([portable(fingerprint(each)) for each in source_files(path)])
