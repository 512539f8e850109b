"""Listing the files of a package or fixture, and what must not be among them."""

import os
import re
from collections.abc import Collection, Iterator

from conform.common.files import is_inside, is_litter
from conform.corpus.discovery import ENTRY_FILES, MOST_DEPTH, Listing, is_provenance, is_readme
from conform.findings import Finding, fault
from conform.model import Tree

_LOOKALIKE = re.compile(
    r"(?:(refus(?:es?|als?|ed)\.txt|refuses)|(entry\.t[oa]?ml)|(goldens?))(?:\.txt)?",
    re.IGNORECASE,
)


def scan(root: str, path: str, top: Listing | None = None) -> Tree:
    """`top` is the part of the folder's listing to take, where the caller has it already."""
    folders: list[str] = []
    files: list[str] = []
    links: list[str] = []
    pending = [("", os.scandir(f"{root}/{path}") if top is None else top)]
    while pending:
        prefix, listing = pending.pop()
        for item in list(listing):
            name = prefix + item.name
            if is_litter(item.name):
                continue
            if item.is_file(follow_symlinks=False):
                files.append(name)
            elif item.is_symlink():
                links.append(name)
            elif not item.is_dir():
                raise fault("bad-entry", f"{path}/{name} is no file, folder or link", path)
            elif name.count("/") >= MOST_DEPTH:
                raise fault("bad-entry", f"{path} is more than {MOST_DEPTH} folders deep", path)
            else:
                folders.append(name)
                pending.append((f"{name}/", list(os.scandir(item.path))))
    return Tree(f"{root}/{path}", *(tuple(sorted(names)) for names in (folders, files, links)))


def link_faults(tree: Tree, path: str, fixtures: Collection[str]) -> Iterator[Finding]:
    """A link that left the copy would let a step read or write the real corpus."""
    for link in tree.links:
        target = os.readlink(f"{tree.folder}/{link}")
        leads_to = os.path.normpath(os.path.join(os.path.dirname(link), target))
        if any(is_inside(leads_to, f"../{fixture}") for fixture in fixtures):
            continue
        real = os.path.realpath(f"{tree.folder}/{link}")
        if leads_to.split("/")[0] in ("", "..") or not is_inside(
            real, os.path.realpath(tree.folder)
        ):
            message = f"the link {path}/{link} leads out of the package, to {target}"
            advice = "use a relative link inside the package, or a fixture"
            yield Finding("bad-entry", message, f"{path}/{link}", help=advice)


def hidden_entries(
    root: str, path: str, tree: Tree, package: str | None, *, needs_readme: bool
) -> Iterator[Finding]:
    """Entries inside an entry. Under a group's provenance they may have no README to show it."""
    hidden = {}
    for name in (*tree.files, *tree.folders):
        folder, _, leaf = name.rpartition("/")
        if not folder or (package and is_inside(folder, package)):
            continue
        has_readme = is_readme(leaf) and is_provenance(root, f"{path}/{name}")
        if has_readme or (not needs_readme and leaf in ENTRY_FILES):
            hidden[folder] = name
    for folder, name in hidden.items():
        yield Finding("hidden-entry", f"{path} hides the entry in {folder}/", f"{path}/{name}")


def lookalikes(path: str, listing: Listing) -> Iterator[Finding]:
    """A misspelt refuses.txt would be taken for a file of the package, and check nothing."""
    for item in listing:
        if match := _LOOKALIKE.fullmatch(item.name):
            meant = "refuses.txt" if match[1] else "entry.toml" if match[2] else "golden"
            if (meant == "golden") == item.is_dir():
                message = f"{path}/{item.name} is not read; did you mean `{meant}`?"
                advice = "rename it or, if it is the package's own, use the `package` key"
                yield Finding("bad-entry", message, f"{path}/{item.name}", help=advice)
