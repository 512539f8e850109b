"""Listing the files of a package or fixture, and what must not be among them."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from conform.common.files import is_inside, is_litter
from conform.common.patterns import deferred
from conform.common.text import decode
from conform.corpus.provenance import is_provenance_file
from conform.model.findings import Finding, fault
from conform.model.layout import ARCHIVE, ENTRY_FILE, ENTRY_FILES, GOLDEN, REFUSES, is_readme
from conform.model.tree import Tree
from conform.system.paths import scandir, slashed

MOST_DEPTH = 64
_MOST_LINKS_FOLLOWED = 40
_OWN_MEMBER = deferred(r"(?m)^-- (?:golden/\S+|entry\.toml|refuses\.txt) --")
_LOOKALIKE = deferred(
    r"(?:(refus(?:es?|als?|ed)\.txt|refuses)|(entry\.t[oa]?ml)|(goldens?))(?:\.txt)?",
    re.IGNORECASE,
)


def scan(root: str, path: str, *, litter: bool = False) -> Tree:
    """All that is in the folder `path` of `root`, in sorted order.

    What file managers leave behind is left out, unless `litter` is set.
    """
    files: dict[str, str] = {}
    folders: dict[str, int] = {}
    links: dict[str, str] = {}
    pending = [("", f"{root}/{path}")]
    while pending:
        prefix, folder = pending.pop()
        for item in list(scandir(folder)):
            name = prefix + item.name
            if is_litter(item.name) and not litter:
                continue
            if item.is_file(follow_symlinks=False):
                files[name] = item.path
            elif item.is_symlink():
                links[name] = slashed(os.readlink(item.path))
            elif not item.is_dir():
                raise fault("bad-entry", f"{path}/{name} is no file, folder or link", path)
            elif name.count("/") >= MOST_DEPTH:
                raise fault("bad-entry", f"{path} is more than {MOST_DEPTH} folders deep", path)
            else:
                folders[name] = item.stat().st_mode & 0o777
                pending.append((f"{name}/", item.path))
    return Tree(
        dict(sorted(files.items())), dict(sorted(folders.items())), dict(sorted(links.items()))
    )


def scan_scratch(root: str, path: str) -> Tree:
    """All that steps have left in a folder."""
    return replace(scan(root, path, litter=True), is_from_steps=True)


def link_faults(tree: Tree, path: str, fixtures: Collection[str]) -> Iterator[Finding]:
    """Links that lead out of the copy, and would let a step read or write the real corpus."""
    for link, target in tree.links.items():
        leads_to = posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
        if any(is_inside(leads_to, f"../{fixture}") for fixture in fixtures):
            continue
        if leads_to.split("/")[0] in ("", "..") or resolve(tree, link) is None:
            message = f"the link {path}/{link} leads out of the package, to {target}"
            advice = "use a relative link inside the package, or a fixture"
            yield Finding("bad-entry", message, f"{path}/{link}", help=advice)


def resolve(tree: Tree, name: str) -> str | None:
    """Where a name leads through the tree's links, or None if it leads out of the tree."""
    done: list[str] = []
    ahead, followed = name.split("/"), 0
    while ahead and followed < _MOST_LINKS_FOLLOWED:
        part = ahead.pop(0)
        target = tree.links.get("/".join([*done, part]))
        if (part == ".." and not done) or (target or "").startswith("/"):
            return None
        if part == "..":
            done.pop()
        elif target is not None:
            ahead, followed = target.split("/") + ahead, followed + 1
        elif part not in ("", "."):
            done.append(part)
    return "/".join(done + ahead)


def hidden_entries(
    tree: Tree, place: Callable[[str], str], package: str | None, *, needs_readme: bool
) -> Iterator[Finding]:
    """Entries inside an entry. Under a group's provenance they may have no README to show it."""
    hidden = {}
    for name in (*tree.files, *tree.folders):
        folder, _, leaf = name.rpartition("/")
        if not folder or (package and is_inside(folder, package)):
            continue
        has_readme = is_readme(leaf) and name in tree.files and is_provenance_file(tree.read(name))
        if has_readme or (not needs_readme and leaf in ENTRY_FILES):
            hidden[folder] = name
    for folder, name in hidden.items():
        yield Finding("hidden-entry", f"it hides the entry in {folder}/", place(name))


def hidden_archives(
    tree: Tree, place: Callable[[str], str], package: str | None
) -> Iterator[Finding]:
    """An archive inside an entry is an input, unless it has an entry's own files."""
    for name in tree.files:
        if not name.lower().endswith(ARCHIVE) or (package and is_inside(name, package)):
            continue
        content = tree.read(name)
        if is_provenance_file(content) or any(
            _OWN_MEMBER.search(decode(block)) for block in content.blocks()
        ):
            yield Finding("hidden-entry", f"it hides the entry in {name}", place(name))


def lookalikes(tree: Tree, place: Callable[[str], str]) -> Iterator[Finding]:
    """Near misses such as refuse.txt, which would pass for package files and check nothing."""
    for name in tree.names():
        if match := _LOOKALIKE.fullmatch(name):
            meant = REFUSES if match[1] else ENTRY_FILE if match[2] else GOLDEN
            if (meant == GOLDEN) == (name in tree.folders):
                message = f"{name} is not read; did you mean `{meant}`?"
                advice = "rename it or, if it is the package's own, use the `package` key"
                yield Finding("bad-entry", message, place(name), help=advice)
