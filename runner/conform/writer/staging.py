"""Making files and folders under a temporary name, from which one rename puts them in place."""

import os
import stat
from collections.abc import Iterable

from conform.common.files import TEMPORARY
from conform.model.tree import FOLDER_MODE, Blob, Tree
from conform.system.files import give_owner_of, make_link, remove_file, remove_tree, write_new_file


def temporary_in(folder: str, prefix: str = TEMPORARY) -> str:
    return f"{folder}/{prefix}{os.urandom(6).hex()}"


def usual_mode(*, executable: bool = False) -> int:
    """The mode of a new file, under the user's umask."""
    umask = os.umask(0o077)
    os.umask(umask)
    return (0o777 if executable else 0o666) & ~umask


def stage_file(
    path: str,
    chunks: Iterable[bytes],
    mode: int | None = None,
    *,
    replaces: str = "",
    durable: bool = True,
) -> None:
    """Make a file with the owner of the one that it `replaces` and, by default, with its mode."""
    old = os.stat(replaces) if os.path.isfile(replaces) else None
    if mode is None:
        mode = stat.S_IMODE(old.st_mode) if old else usual_mode()
    write_new_file(path, b"", 0o600)
    with open(path, "wb") as file:
        file.writelines(chunks)
        if durable:
            file.flush()
            os.fsync(file.fileno())
    if old:
        give_owner_of(old, path)
    os.chmod(path, mode)


def stage_tree(path: str, tree: Tree) -> None:
    """Make a folder. A file that is copied keeps its mode."""
    for folder in (path, *(f"{path}/{name}" for name in tree.folders)):
        os.mkdir(folder)
    for name, source in tree.files.items():
        if isinstance(source, Blob):
            is_private = source.mode & 0o444 != 0o444
            mode = source.mode if is_private else usual_mode(executable=tree.is_executable(name))
        else:
            mode = stat.S_IMODE(os.stat(source).st_mode)
        stage_file(f"{path}/{name}", tree.read(name).chunks(), mode)
    for name, target in tree.links.items():
        make_link(target, f"{path}/{name}")
    # The innermost comes first, since a mode may forbid writing.
    for name in reversed(list(tree.folders)):
        if tree.folders[name] != FOLDER_MODE:
            os.chmod(f"{path}/{name}", tree.folders[name])


def discard(temporary: str) -> None:
    if os.path.isdir(temporary):
        remove_tree(temporary)
    elif os.path.lexists(temporary):
        remove_file(temporary)
