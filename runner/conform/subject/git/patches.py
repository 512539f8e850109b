"""The checkout as it stands, copied aside, with or without a patch."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from conform.common.content import Content
from conform.common.files import is_inside
from conform.model.findings import Output, fault
from conform.model.layout import CORPUS, SETTINGS_FILES
from conform.subject.files import is_noise, source_files
from conform.subject.git.commands import git, git_paths, is_ignored, top_of, try_git
from conform.subject.git.revisions import borrow, git_folder_of
from conform.subject.git.status import status_of
from conform.system.files import make_link, remove_tree
from conform.system.paths import joinpath, normpath, realpath, relpath, slashed, temporary_directory


@contextmanager
def copied(source: str, root: str, patch: str | None) -> Iterator[tuple[str, str]]:
    """Yields the folder that was copied, and its copy. `patch` is relative to `root`."""
    repository = top_of(source)
    top = repository if repository and not is_ignored(source) else source
    with temporary_directory() as scratch:
        copy = realpath(f"{scratch}/{os.path.basename(top) or 'checkout'}")
        inner = normpath(f"{copy}/{relpath(source, top)}")
        os.makedirs(inner)
        corpus = f"{root}/{CORPUS}"
        # Entries are read from the real corpus, which may be large, so the copy only links to it.
        is_linked = is_inside(corpus, top) and not is_inside(source, corpus)
        for path in list(source_files(top)):
            if not (is_linked and is_inside(path, corpus)):
                _copy(path, top, copy)
        if patch is not None:
            _apply(root, patch, inner, copy)
        if is_linked and os.path.isdir(os.path.dirname(copy + corpus[len(top) :])):
            with suppress(OSError):
                make_link(corpus, copy + corpus[len(top) :])
        # This comes after the patch: in a repository, `git apply` skips some paths in silence.
        if top == repository:
            _share_history(top, copy)
        yield top, copy


def local_changes(top: str, root: str) -> list[str]:
    """The files in which a working tree differs from its commit, apart from the corpus's own."""
    status = status_of(top)
    if status is None or status.error:
        raise fault("bad-revision", f"git failed: {status.error if status else top}")
    untracked = git_paths(top, "ls-files", "--others", "--exclude-standard")
    paths = [*status.edited, *(normpath(f"{top}/{name}") for name in untracked)]
    own = [f"{root}/{name}" for name in (CORPUS, *SETTINGS_FILES)]
    # A changed submodule is taken as it stands.
    is_folder = {path for path in paths if os.path.isdir(path) and not os.path.islink(path)}
    paths += (inner for path in sorted(is_folder) for inner in source_files(path))
    return [p for p in paths if not (is_noise(p[len(top) :]) or any(is_inside(p, o) for o in own))]


def lay_over(top: str, changes: Iterable[str], copy: str) -> None:
    """Make the same changes in another checkout of the same commit."""
    for changed in changes:
        if os.path.isdir(target := copy + changed[len(top) :]):
            remove_tree(target)
        elif os.path.lexists(target):
            os.unlink(target)
        _copy(changed, top, copy)


def _copy(path: str, top: str, copy: str) -> None:
    inner = relpath(path, top)
    # Python trusts its bytecode after an edit of equal length within the same second.
    if "__pycache__" in inner.split("/") or not (os.path.islink(path) or os.path.isfile(path)):
        return
    target = f"{copy}/{inner}"
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.islink(path) and is_inside(link := slashed(os.readlink(path)), top):
        # Point the link into the copy, or the mutant's build could write to the real checkout.
        make_link(copy + link[len(top) :], target)
    else:
        # Keep its time, so that `make` finds a patched file newer than what was built from it.
        shutil.copy2(path, target, follow_symlinks=False)


def apply_command(path: str) -> tuple[str, ...]:
    # With `diff.noprefix`, git names the same path twice, without a/ and b/.
    is_bare = re.search(rb"^diff --git (.+) \1\r?$", Content.of_file(path).read(), re.MULTILINE)
    return "apply", "--whitespace=nowarn", "-p0" if is_bare else "-p1", path


def _apply(root: str, patch: str, inner: str, copy: str) -> None:
    """Apply a patch whose paths start either at the source or at the top of the repository."""
    command = apply_command(joinpath(root, patch))
    complaints = []
    for folder in dict.fromkeys((inner, copy)):
        ran = try_git(folder, *command, GIT_CEILING_DIRECTORIES=os.path.dirname(copy))
        if not ran.status:
            return
        complaints.append(ran.stderr)
    # From the wrong folder git says only that the files are not there.
    telling = next((each for each in complaints if b"patch failed" in each), complaints[0])
    raise fault("stale-mutant", f"{patch} does not apply", patch, detail=(Output(telling),))


def _share_history(top: str, copy: str) -> None:
    """Make the copy a repository at the same commit, since a build may ask git about it."""
    head = try_git(top, "rev-parse", "-q", "--verify", "HEAD")
    if not head.status:
        borrow(git_folder_of(top), copy)
        git(copy, "update-ref", "--no-deref", "HEAD", head.stdout.decode().strip())
        git(copy, "read-tree", "HEAD")
