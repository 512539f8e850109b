"""Other revisions, checked out beside the user's repository and never inside it."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from conform.common.files import digest, remove_tree
from conform.common.signals import uninterrupted
from conform.findings import Fault, fault
from conform.subject.git import git, git_paths, top_of, try_git

MOST_KEPT_BUILDS = 8
_SUBMODULE = "160000"


def repository_of(folder: str) -> str:
    if top := top_of(folder):
        return top
    advice = "for a witness outside git, use --base-command"
    raise fault("bad-revision", f"{folder} is not in a git repository", help=advice)


def is_shallow(top: str) -> bool:
    return git(top, "rev-parse", "--is-shallow-repository") == "true"


def missing_history(top: str, what: str) -> Fault:
    if is_shallow(top):
        advice = "run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`"
        return fault("bad-revision", f"this shallow clone does not have {what}", help=advice)
    return fault("bad-revision", f"git does not have {what}", help="check the name, or fetch it")


def commit_of(top: str, revision: str) -> str:
    ran = try_git(top, "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if ran.status:
        raise missing_history(top, f"the revision `{revision}`")
    return ran.stdout.decode().strip()


def check_out(repository: str, commit: str, target: str, only: str = "") -> None:
    """Borrows the repository's objects. Unlike `git worktree`, it records nothing there."""
    shared = os.path.join(repository, git(repository, "rev-parse", "--git-common-dir"))
    hashes = git(repository, "rev-parse", "--show-object-format")
    os.makedirs(target, exist_ok=True)
    git(target, "init", "-q", "--template=", f"--object-format={hashes}")
    # Builds ask `git describe` for their version, so the tags come along.
    tags = git(repository, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    borrowed = {"objects/info/alternates": f"{shared}/objects", "packed-refs": tags}
    with suppress(FileNotFoundError), open(f"{shared}/shallow") as shallow:
        borrowed["shallow"] = shallow.read().strip()
    for name, text in borrowed.items():
        with open(f"{target}/.git/{name}", "wb") as file:
            file.write(os.fsencode(text + "\n" if text else ""))
    git(target, "config", "core.hooksPath", os.devnull)
    if only:
        if git(target, "ls-tree", commit, "--", only):
            git(target, "checkout", "-q", commit, "--", only)
        return
    git(target, "checkout", "-q", "--detach", commit)
    for row in git_paths(target, "ls-tree", "-r", commit):
        about, _, path = row.partition("\t")
        if about.startswith(_SUBMODULE):
            _check_out_submodule(repository, shared, path, about.split()[2], target)


def _check_out_submodule(repository: str, shared: str, path: str, commit: str, target: str) -> None:
    """From the user's own copy. One that they never initialised stays empty here too."""
    for marker, local in ((".git", f"{repository}/{path}"), ("HEAD", f"{shared}/modules/{path}")):
        if os.path.lexists(f"{local}/{marker}"):
            if try_git(local, "cat-file", "-e", f"{commit}^{{commit}}").status:
                raise missing_history(local, f"commit {commit[:12]} of the submodule {path}")
            check_out(local, commit, f"{target}/{path}")
            return


@contextmanager
def exported(folder: str, commit: str) -> Iterator[str]:
    """Where a folder's files stand as they were at a commit. It may not have existed."""
    top = repository_of(folder)
    with tempfile.TemporaryDirectory(prefix="conform-") as target:
        inner = os.path.relpath(folder, top)
        check_out(top, commit, target, inner)
        yield os.path.normpath(f"{target}/{inner}")


class KeptCheckout:
    """A revision in the user's cache folder, locked while it is in use."""

    def __init__(self, top: str, commit: str, recipe: object) -> None:
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        self._builds = os.path.realpath(f"{cache}/conform/builds/{digest(top)[:12]}")
        self._top, self._commit = top, commit
        self.folder = f"{self._builds}/{commit[:12]}-{digest(recipe)[:12]}"
        self.is_built = False

    def __enter__(self) -> "KeptCheckout":
        os.makedirs(self._builds, exist_ok=True)
        self._lock = os.open(f"{self.folder}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            os.utime(self._lock)
            self.is_built = bool(os.fstat(self._lock).st_size) and os.path.isdir(self.folder)
            if not self.is_built:
                _discard(self.folder, self._lock)
                check_out(self._top, self._commit, self.folder)
        except BaseException:
            self.__exit__()
            raise
        return self

    def mark_built(self) -> None:
        """Only a build that finished is used again."""
        os.pwrite(self._lock, b"built\n", 0)
        self.is_built = True

    def __exit__(self, *_: object) -> None:
        with uninterrupted():
            if not self.is_built:
                _discard(self.folder, self._lock)
            os.close(self._lock)
        self._prune()

    def _prune(self) -> None:
        folders = [item.path for item in os.scandir(self._builds) if item.is_dir()]
        with suppress(OSError):
            folders.sort(key=lambda folder: os.path.getmtime(f"{folder}.lock"))
            for folder in folders[:-MOST_KEPT_BUILDS]:
                with open(f"{folder}.lock", "r+b") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _discard(folder, lock.fileno())


def _discard(folder: str, lock: int) -> None:
    os.ftruncate(lock, 0)
    remove_tree(folder)
