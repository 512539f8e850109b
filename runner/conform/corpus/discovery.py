"""Finding entries. Whatever is neither a group nor an entry is a finding, never passed over."""

import os
from collections.abc import Iterator

from conform.common.content import Content
from conform.common.files import is_litter, walk
from conform.corpus.provenance import has_provenance_lines
from conform.findings import Finding
from conform.model import Site

MOST_DEPTH = 64
ENTRY_FILES = frozenset({"entry.toml", "refuses.txt", "golden"})
Listing = list[os.DirEntry[str]]


def is_readme(name: str) -> bool:
    return name.lower() == "readme.md"


def is_provenance(root: str, path: str) -> bool:
    """Whether a README has provenance lines. A wrong encoding or size must not hide an entry."""
    try:
        start = next(Content.of_file(f"{root}/{path}").chunks(), b"")
    except OSError:
        return False
    return has_provenance_lines(start.replace(b"\0", b"").decode("utf-8-sig", "ignore"))


def discover(root: str, below: str = "") -> Iterator[Site]:
    """The sites in the whole corpus, or in one folder of it. Reads only the way there."""
    if not os.path.isdir(f"{root}/corpus"):
        return
    if not below:
        yield from _group(root, "", _listing(root, ""))
        return
    names = below.split("/")
    for depth in range(1, len(names)):
        above = "/".join(names[:depth])
        if not _is_group(root, above):
            return
    if os.path.lexists(f"{root}/corpus/{below}"):
        yield from _visit(root, below, os.path.isdir(f"{root}/corpus/{below}"))


def containing_entry(root: str, path: str) -> str:
    """The id of the entry that a path below corpus/ lies in, or else the path itself."""
    names = path.split("/")
    prefixes = ("/".join(names[:depth]) for depth in range(1, len(names)))
    return next((prefix for prefix in prefixes if not _is_group(root, prefix)), path)


def _listing(root: str, site: str) -> Listing:
    return list(os.scandir(f"{root}/corpus/{site}"))


def _is_group(root: str, site: str) -> bool:
    folder = f"{root}/corpus/{site}"
    if os.path.islink(folder) or not os.path.isdir(folder):
        return False
    return _holds_entries(root, site, _listing(root, site))


def _holds_entries(root: str, site: str, listing: Listing) -> bool:
    names = {item.name for item in listing}
    if "group.toml" in names:
        return True
    if not names.isdisjoint(ENTRY_FILES):
        return False
    shown = [item for item in listing if item.name[0] != "." and not is_litter(item.name)]
    files = [item.name for item in shown if not item.is_dir()]
    return (
        len(files) < len(shown)
        and all(name.lower().partition(".")[0] == "readme" for name in files)
        and not any(is_provenance(root, f"corpus/{site}/{name}") for name in files)
    )


def _group(root: str, group: str, listing: Listing) -> Iterator[Site]:
    prefix = f"{group}/" if group else ""
    for item in sorted(listing, key=lambda item: item.name):
        yield from _visit(root, prefix + item.name, item.is_dir(), item.is_symlink())


def _visit(root: str, site: str, is_folder: bool, is_link: bool | None = None) -> Iterator[Site]:
    path, name = f"corpus/{site}", site.rpartition("/")[2]
    if name[0] == "." or is_litter(name):
        yield from _hidden(root, site)
    elif not is_folder:
        is_prose = name.lower().partition(".")[0] == "readme" and not is_provenance(root, path)
        if name != "group.toml" and not is_prose:
            yield _faulty(site, "loose-file", f"{path} lies in no entry")
    elif os.path.islink(f"{root}/{path}") if is_link is None else is_link:
        yield _faulty(site, "bad-entry", f"{path} is a link; share a package through fixtures/")
    elif not name.isprintable():
        yield _faulty(site, "bad-entry", f"the name of {path} is not printable UTF-8 text")
    elif site.count("/") >= MOST_DEPTH:
        yield _faulty(site, "bad-entry", f"{path} is more than {MOST_DEPTH} folders deep")
    else:
        yield from _folder(root, site)


def _folder(root: str, site: str) -> Iterator[Site]:
    folder = f"{root}/corpus/{site}"
    # Two questions cost less than a listing, and settle most entries.
    if os.access(f"{folder}/golden", os.F_OK) and not os.path.lexists(f"{folder}/group.toml"):
        yield Site(site)
        return
    try:
        listing = _listing(root, site)
    except OSError as error:
        yield _faulty(site, "bad-entry", f"cannot read corpus/{site}: {error.strerror}")
        return
    if not _holds_entries(root, site, listing):
        yield Site(site)
    elif inside := list(_group(root, site, listing)):
        yield from inside
    else:
        yield _faulty(site, "bad-entry", f"the group corpus/{site} holds no entry")


def _hidden(root: str, site: str) -> Iterator[Site]:
    """Editors and caches may leave dot-folders, but a dot must not switch an entry off."""
    for name, item in walk(f"{root}/corpus/{site}"):
        # Under a group's provenance an entry may have no README to show it.
        is_own = item.name in ENTRY_FILES and (item.name == "golden") == item.is_dir()
        if is_own or (is_readme(item.name) and is_provenance(root, f"corpus/{site}/{name}")):
            yield _faulty(site, "hidden-entry", f"the dot-folder corpus/{site} hides an entry")
            return


def _faulty(site: str, code: str, message: str) -> Site:
    finding = Finding(code, message, f"corpus/{site}")
    return Site(finding.path.removeprefix("corpus/"), (finding,))
