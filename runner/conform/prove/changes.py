"""What happened to a corpus since a base: the lists that a reviewer needs."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress

from msgspec import Struct

from conform.common.environment import is_program
from conform.common.files import fingerprint
from conform.corpus.discovery import discover
from conform.corpus.goldens import RECORD, blessing_of, read_record
from conform.corpus.reading import read_optional
from conform.corpus.refuses import REFUSES
from conform.findings import Fault
from conform.model import Entry
from conform.schema.files import EntryFile
from conform.subject.git import git, git_paths, try_git
from conform.subject.revisions import exported, is_shallow, missing_history

FIX = re.compile(r"(?i)^fix\b")


class Changes(Struct, frozen=True):
    base: str
    fixes: list[str]
    """Each commit's short hash and subject."""
    changed: list[str]
    removed: list[str]
    gaps: dict[str, str]
    """New known failures, with their references."""
    blessed: dict[str, str]
    """Paths below corpus/, with their reasons."""
    edited: list[str]
    """Goldens that the base had, changed or deleted with no record of a review."""


def fork_point(top: str, commit: str) -> str:
    """Where this branch left the base. All the history since must be there to count fixes in."""
    ran = try_git(top, "merge-base", commit, "HEAD")
    if ran.status:
        raise missing_history(top, f"a common ancestor of {commit[:12]} and HEAD")
    base = ran.stdout.decode().strip()
    if is_shallow(top) and git(top, "rev-list", "--max-parents=0", f"{base}..HEAD"):
        raise missing_history(top, f"every commit since {base[:12]}")
    return base


def changes_since(root: str, base: str, entries: Mapping[str, Entry]) -> Changes:
    blessed, edited, gaps = {}, [], {}
    with exported(root, base, ["corpus"]) as old:
        touched = _by_entry(_changed_paths(root, base, old), entries)
        removed = [site.id for site in discover(old) if site.id not in entries]
        for name, files in touched.items():
            if (gap := entries[name].gap) and not _had_gap(old, name):
                gaps[name] = gap.reference
            for file in filter(_is_golden, files):
                if reason := _reason(root, name, file):
                    blessed[f"{name}/{file}"] = reason
                elif os.path.exists(f"{old}/corpus/{name}/{file}"):
                    edited.append(f"{name}/{file}")
    return Changes(base, _fixes(root, base), list(touched), removed, gaps, blessed, edited)


def _fixes(root: str, base: str) -> list[str]:
    """Merges count too: a pull request's title may be the only place that says `Fix`."""
    options = ("--reverse", "--no-show-signature", "--format=%h %s")
    log = git_paths(root, "log", *options, f"{base}..HEAD", "--")
    return [line for line in log if FIX.search(line.partition(" ")[2])]


def _changed_paths(root: str, base: str, old: str) -> list[str]:
    """Committed or not. With its index left alone, git also lists files that were only touched."""
    paths = git_paths(root, "diff-index", "--name-only", "--relative", base, "--", "corpus")
    paths += git_paths(root, "ls-files", "--others", "--exclude-standard", "--", "corpus")
    return sorted(path for path in set(paths) if _state(root, path) != _state(old, path))


def _state(root: str, path: str) -> tuple[str, bool]:
    """What git keeps of a file: of its mode, only whether it is executable."""
    whole = f"{root}/{path}"
    return fingerprint(whole).partition(" ")[2], is_program(whole)


def _by_entry(paths: Iterable[str], entries: Container[str]) -> dict[str, list[str]]:
    touched: dict[str, list[str]] = {}
    for path in paths:
        for name, inner in _splits(path.removeprefix("corpus/")):
            if name in entries:
                touched.setdefault(name, []).append(inner)
    return touched


def _splits(path: str) -> Iterator[tuple[str, str]]:
    names = path.split("/")
    return (("/".join(names[:n]), "/".join(names[n:])) for n in range(1, len(names)))


def _is_golden(file: str) -> bool:
    return file == REFUSES or (file.startswith("golden/") and file != f"golden/{RECORD}")


def _reason(root: str, entry: str, file: str) -> str | None:
    with suppress(Fault):
        record = read_record(root, f"corpus/{entry}")
        if blessing := blessing_of(f"{root}/corpus/{entry}", file, record):
            return blessing.reason
    return None


def _had_gap(old: str, entry: str) -> bool:
    try:
        return bool(read_optional(old, f"corpus/{entry}/entry.toml", EntryFile, "bad-entry").gap)
    except Fault:
        return False
