"""The checkout as it stands, copied aside, with or without a patch."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from conform.common.files import is_inside
from conform.common.text import quoted
from conform.findings import fault
from conform.subject.fingerprint import source_files
from conform.subject.git import git, is_ignored, top_of, try_git
from conform.subject.revisions import borrow, store_of


@contextmanager
def copied(source: str, root: str, patch: str | None) -> Iterator[tuple[str, str]]:
    """Yields the folder that was copied, and its copy. `patch` is relative to `root`."""
    repository = top_of(source)
    top = repository if repository and not is_ignored(source) else source
    with tempfile.TemporaryDirectory(prefix="conform-") as scratch:
        copy = os.path.realpath(f"{scratch}/{os.path.basename(top) or 'checkout'}")
        inner = os.path.normpath(f"{copy}/{os.path.relpath(source, top)}")
        os.makedirs(inner)
        for path in list(source_files(top)):
            _copy(path, top, copy)
        if patch is not None:
            _apply(root, patch, inner, copy)
        # Only now: inside a repository, `git apply` passes over some paths in silence.
        if top == repository:
            _share_history(top, copy)
        yield top, copy


def _copy(path: str, top: str, copy: str) -> None:
    inner = os.path.relpath(path, top)
    # Python trusts its bytecode after an edit of equal length within the same second.
    if "__pycache__" in inner.split("/") or not (os.path.islink(path) or os.path.isfile(path)):
        return
    target = f"{copy}/{inner}"
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.islink(path) and is_inside(link := os.readlink(path), top):
        # Or the mutant's build would write through it, into the real checkout.
        os.symlink(copy + link[len(top) :], target)
    else:
        # With its time, so that `make` finds a patched file newer than what was built from it.
        shutil.copy2(path, target, follow_symlinks=False)


def _apply(root: str, patch: str, inner: str, copy: str) -> None:
    """`git diff` writes paths from the top of the repository, and `--relative` from the source."""
    command = ("apply", "--whitespace=nowarn", os.path.join(root, patch))
    complaints = []
    for folder in dict.fromkeys((inner, copy)):
        ran = try_git(folder, *command, GIT_CEILING_DIRECTORIES=os.path.dirname(copy))
        if not ran.status:
            return
        complaints.append(ran.stderr)
    # From the wrong folder git says only that the files are not there.
    telling = next((each for each in complaints if b"patch failed" in each), complaints[0])
    raise fault("stale-mutant", f"{patch} does not apply", patch, detail=quoted(telling))


def _share_history(top: str, copy: str) -> None:
    """For a build that asks git for its version or its files."""
    head = try_git(top, "rev-parse", "-q", "--verify", "HEAD")
    if not head.status:
        borrow(store_of(top), copy)
        git(copy, "update-ref", "--no-deref", "HEAD", head.stdout.decode().strip())
        git(copy, "read-tree", "HEAD")
