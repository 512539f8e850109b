"""Carrying a patch from the commit that it was made for to the checkout, by a three-way merge."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from conform.common.text import some
from conform.subject.git.commands import git, git_paths, try_git
from conform.subject.git.patches import apply_command
from conform.subject.git.relocating import Change, changes_between, relocated

_ANYONE = {
    f"GIT_{role}_{field}": text
    for role in ("AUTHOR", "COMMITTER")
    for field, text in (("NAME", "conform"), ("EMAIL", "conform@localhost"))
}
PLAIN_DIFF = (
    *("diff", "--binary", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames"),
    *("--no-relative", "--src-prefix=a/", "--dst-prefix=b/", "-U3"),
)
"""The same patch, whatever the user's settings are."""


class Carrier:
    """Works in a copy of the checkout that shares its history."""

    def __init__(self, copy: str, inner: str) -> None:
        """`inner` is the source's path in it, at which a patch's paths may start."""
        self._copy, self._inner = copy, inner
        git(copy, "add", "--all")
        self._today = self._commit(git(copy, "write-tree"))
        git(copy, "update-ref", "--no-deref", "HEAD", self._today)

    def _commit(self, tree: str, *parents: str) -> str:
        options = (word for parent in parents for word in ("-p", parent))
        return git(self._copy, "commit-tree", "--no-gpg-sign", "-m", "-", *options, tree, **_ANYONE)

    def _with_patch(self, commit: str, patch: str) -> str | None:
        index = {"GIT_INDEX_FILE": f"{self._copy}/.git/trial-index"}
        git(self._copy, "read-tree", commit, **index)
        for folder in dict.fromkeys((self._inner, ".")):
            place = [] if folder == "." else [f"--directory={folder}"]
            if not try_git(self._copy, *apply_command(patch), "--cached", *place, **index).status:
                return self._commit(git(self._copy, "write-tree", **index), commit)
        return None

    def applies(self, patch: str) -> bool:
        return self._with_patch(self._today, patch) is not None

    def carried(self, patch: str, bases: Iterable[str]) -> bytes:
        """The patch for today's source. Raises ValueError with the reason if there is none."""
        patched = next(filter(None, (self._with_patch(each, patch) for each in bases)), None)
        if patched is None:
            raise ValueError("it applies to no recent commit, so there is nothing to merge from")
        try:
            ran = try_git(self._copy, "cherry-pick", "--no-commit", patched, **_ANYONE)
            if ran.status:
                clashes = git_paths(self._copy, "diff", "--name-only", "--diff-filter=U")
                try:
                    self._relocate(patched, clashes)
                except ValueError as error:
                    conflict = f"later changes conflict with it in {some(clashes) or 'a file'}"
                    raise ValueError(f"{conflict}: {error}") from None
            if not (new := try_git(self._copy, *PLAIN_DIFF, "--cached").stdout):
                raise ValueError("it would change nothing in today's source")
            return new
        finally:
            git(self._copy, "reset", "-q", "--hard")

    def _relocate(self, patched: str, clashes: Sequence[str]) -> None:
        """Settle the files that a merge could not."""
        changes: list[Change] = []
        for path in clashes:
            old, new = (self._file(commit, path) for commit in (f"{patched}^", patched))
            if old is None or new is None or b"\0" in old:
                raise ValueError(f"it adds or removes {path}, or that is no text")
            changes += changes_between(path, old, new)
        if not changes:
            raise ValueError("git cannot merge it")
        git(self._copy, "reset", "-q", self._today, "--", *clashes)
        git(self._copy, "checkout-index", "--all", "--force")
        suffixes = {Path(path).suffix for path in clashes}
        names = (
            name for name in git_paths(self._copy, "ls-files") if Path(name).suffix in suffixes
        )
        paths = {name: Path(self._copy, name) for name in names}
        files = {n: p.read_bytes() for n, p in paths.items() if p.is_file() and not p.is_symlink()}
        for name, data in relocated(changes, files).items():
            paths[name].write_bytes(data)
            git(self._copy, "add", "--", name)

    def _file(self, commit: str, path: str) -> bytes | None:
        ran = try_git(self._copy, "cat-file", "--filters", f"{commit}:{path}")
        return None if ran.status else ran.stdout
