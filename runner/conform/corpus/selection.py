"""Choosing entries: by id, group, path, glob, provenance and shard."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from conform.common import globs
from conform.common.files import is_inside
from conform.common.text import suggestion
from conform.corpus.discovery import containing_entry, discover
from conform.corpus.entry import read_provenance
from conform.corpus.project import Project
from conform.corpus.variants import is_for
from conform.findings import Fault, Finding, fault
from conform.model import Site
from conform.results import Provenance
from conform.schema.values import Texts
from conform.schema.variants import Variant


def select(project: Project, selectors: Sequence[str] = (), start: str = ".") -> list[Site]:
    """Every selector must match. With none, the whole corpus, which must not be empty."""
    if not selectors:
        sites = list(discover(project.root))
        if not sites:
            raise fault("empty-corpus", "the corpus has no entry", "corpus")
        return sites + _unused_variants(project, sites)
    chosen: dict[str, Site] = {}
    unmatched = []
    for selector in selectors:
        found = _matching(project, selector, start)
        chosen.update((site.id, site) for site in found)
        if not found:
            hint = suggestion(selector, [site.id for site in discover(project.root)])
            unmatched.append(Finding("no-match", f"no entry matches `{selector}`{hint}"))
    if unmatched:
        raise Fault(*unmatched)
    return sorted(chosen.values(), key=lambda site: site.id)


def _matching(project: Project, selector: str, start: str) -> list[Site]:
    if not selector:
        return []
    root = project.root
    for below in _readings(root, selector, start):
        if sites := list(discover(root, below)):
            return sites if below else sites + _unused_variants(project, sites)
    if not globs.is_glob(selector):
        return []
    spellings = {selector.rstrip("/"), selector.rstrip("/").rpartition("corpus/")[2]}
    return [site for site in discover(root) if globs.matches_any(site.id, spellings)]


def _readings(root: str, selector: str, start: str) -> Iterator[str]:
    """The selector as an id, then as a path."""
    if not {"", ".", ".."} & set(selector.rstrip("/").split("/")):
        yield selector.rstrip("/")
    corpus = os.path.realpath(f"{root}/corpus")
    for folder in (start, ".", root):
        path = os.path.realpath(os.path.join(folder, selector))
        if path in (corpus, root):
            yield ""
        elif is_inside(path, corpus) and os.path.exists(path):
            yield containing_entry(root, path[len(corpus) + 1 :])


def _unused_variants(project: Project, sites: Sequence[Site]) -> list[Site]:
    """An inherited variant that reaches no entry looks like a check, and is none."""
    groups = {os.path.dirname(f"corpus/{site.id}") for site in sites if not site.findings}
    inherited = [pair for group in sorted(groups) for pair in project.settings(group).variants]
    unused: dict[str, list[Finding]] = {}
    for (path, name), variant in {(path, v.name): v for path, v in inherited}.items():
        below = os.path.dirname(path).removeprefix("corpus").lstrip("/")
        within = [site for site in sites if globs.matches(site.id, below or "**")]
        # Each glob and class must reach an entry, or a misspelt one would hide behind the rest.
        parts = {f"`{each}`": replace(variant, entries=Texts([each])) for each in variant.entries}
        parts |= {f"`{each}`": replace(variant, classes=Texts([each])) for each in variant.classes}
        for named, part in parts.items():
            if not any(_reaches(project, part, path, site) for site in within):
                message = f"{path}: variant `{name}` is for no entry under {named}"
                advice = "correct its `entries` or `class`"
                finding = Finding("inert-variant", message, path, variant=name, help=advice)
                unused.setdefault(path.removeprefix("corpus/"), []).append(finding)
    return [Site(path, tuple(findings)) for path, findings in unused.items()]


def _reaches(project: Project, variant: Variant, path: str, site: Site) -> bool:
    about = _provenance(project, site) if variant.classes else None
    return is_for(variant, path, site.id, about.classes if about else ())


def _provenance(project: Project, site: Site) -> Provenance | None:
    """None where it cannot be read."""
    try:
        return None if site.findings else read_provenance(project, site.id)
    except (Fault, OSError):
        return None


def narrow(
    project: Project, sites: list[Site], classes: Sequence[str], guards: Sequence[str]
) -> list[Site]:
    """Keep the entries of any of these classes that guard any of these bugs."""
    for flag, wanted, fits in (("--class", classes, _in_class), ("--guards", guards, _guards)):
        if wanted:
            known = [(site, _provenance(project, site)) for site in sites]
            for text in wanted:
                if not any(about and fits(about, text) for _, about in known):
                    raise fault("no-match", f"no entry matches `{flag} {text}`")
            # One that cannot be read may belong, so it stays, to be rejected.
            sites = [
                site
                for site, about in known
                if (any(fits(about, text) for text in wanted) if about else not site.findings)
            ]
    return sites


def _in_class(provenance: Provenance, wanted: str) -> bool:
    """`identity` and `identity.*` both name a family of classes."""
    glob = wanted.replace(".", "/")
    return any(globs.matches(each.replace(".", "/"), glob) for each in provenance.classes)


def _guards(provenance: Provenance, wanted: str) -> bool:
    """Text anywhere in `guards:`, except that #83 is not found in #837."""
    before = r"(?<!\d)" if wanted[:1].isdigit() else ""
    after = r"(?!\d)" if wanted[-1:].isdigit() else ""
    return bool(wanted and re.search(before + re.escape(wanted) + after, provenance.guards, re.I))


def shard_of(entry: str, shards: int) -> int:
    """From the id alone, so that adding an entry moves no other."""
    # CRC-32 is linear, so similar ids would clump without the multiplication.
    mixed = zlib.crc32(entry.encode()) * 0x9E3779B1 & 0xFFFFFFFF
    return (mixed * shards >> 32) + 1


def in_shard(sites: Iterable[Site], index: int, shards: int) -> list[Site]:
    return [site for site in sites if shard_of(site.id, shards) == index]
