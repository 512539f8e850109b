"""Hashes of a subject: for the cache, and to show that shards ran the same source."""

import os
from collections.abc import Collection, Iterator

from conform.common import files
from conform.common.environment import expand
from conform.model import Subject
from conform.subject.git import top_of, try_git


def source_files(folder: str) -> Iterator[str]:
    """What git tracks or would track, submodules included. Outside git, every file."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    listed = try_git(folder, *listing) if top_of(folder) else None
    if listed is None or listed.status or not listed.stdout:
        yield from every_file(folder)
        return
    for name in sorted(set(os.fsdecode(listed.stdout).split("\0")[:-1])):
        path = os.path.normpath(f"{folder}/{name}")
        if not os.path.isdir(path) or os.path.islink(path):
            yield path
        elif os.path.lexists(f"{path}/.git"):
            yield from source_files(path)


def every_file(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for name, item in files.walk(path):
        is_noise = {".git", ".conform", "__pycache__"} & set(name.split("/"))
        if not (is_noise or item.is_dir(follow_symlinks=False)):
            yield item.path


def named_files(subject: Subject) -> Iterator[str]:
    """What the command and its variables point at, even where git ignores it."""
    yield subject.program
    for word in (*subject.spec.command[1:], *subject.spec.env.values()):
        for part in expand(word, subject.placeholders).replace("=", ":").split(":"):
            below_source = files.is_inside(part, subject.placeholders["source"])
            is_whole_source = os.path.normpath(part) == subject.placeholders["source"]
            if os.path.isabs(part) and (
                os.path.isfile(part) or (below_source and not is_whole_source)
            ):
                yield from every_file(os.path.normpath(part))


def hash_files(paths: Collection[str], base: str = "/") -> str:
    real = ((os.path.relpath(path, base), os.path.realpath(path)) for path in sorted(paths))
    return files.digest([(name, files.fingerprint(path)) for name, path in real])


def uncommitted_changes(subject: Subject) -> str:
    """Untracked files are left out: each machine has its own reports and logs among them."""
    source = subject.placeholders["source"]
    if subject.identity.commit:
        changes = try_git(source, "diff", "HEAD", "--binary", "--no-ext-diff", "--submodule=diff")
        return files.digest(changes.stdout) if changes.stdout else ""
    if subject.spec.build:
        return ""
    return hash_files(
        {path for path in named_files(subject) if files.is_inside(path, source)}, source
    )
