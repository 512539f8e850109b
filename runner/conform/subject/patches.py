"""The checkout as it stands, copied aside with a patch applied."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from conform.common.files import is_inside
from conform.common.text import quoted
from conform.findings import fault
from conform.subject.fingerprint import source_files
from conform.subject.git import top_of, try_git


@contextmanager
def patched(source: str, root: str, patch: str) -> Iterator[tuple[str, str]]:
    """Yields the folder that was copied, and its copy. `patch` is relative to `root`."""
    top = top_of(source) or source
    if not try_git(source, "check-ignore", "-q", ".").status:
        top = source
    with tempfile.TemporaryDirectory(prefix="conform-") as scratch:
        copy = os.path.realpath(f"{scratch}/{os.path.basename(top) or 'checkout'}")
        inner = os.path.normpath(f"{copy}/{os.path.relpath(source, top)}")
        os.makedirs(inner)
        for path in list(source_files(top)):
            if os.path.islink(path) or os.path.isfile(path):
                _copy(path, f"{copy}/{os.path.relpath(path, top)}", top, copy)
        # `git diff` writes paths from the top of the repository, and `--relative` from here.
        tries = []
        for folder in dict.fromkeys((inner, copy)):
            ceiling = os.path.dirname(copy)
            tries.append(try_git(folder, "apply", os.path.join(root, patch), ceiling=ceiling))
            if not tries[-1].status:
                yield top, copy
                return
    raise fault("stale-mutant", f"{patch} does not apply", patch, detail=quoted(tries[0].stderr))


def _copy(path: str, target: str, top: str, copy: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if os.path.islink(path) and is_inside(link := os.readlink(path), top):
        # Or the mutant's build would write through it, into the real checkout.
        os.symlink(copy + link[len(top) :], target)
    else:
        shutil.copy(path, target, follow_symlinks=False)
