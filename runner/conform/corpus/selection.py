"""Choosing entries: by id, group, path, glob and provenance.

An entry is chosen by its id, its group, its path or a glob. In any glob `*` stays within a name,
`**` crosses folders, and a folder matches all that is in it. `--exclude`, `--config` and the
options that leave variants out mark the report as partial.
"""

import os
import re
from collections.abc import Iterator, Sequence

from conform.common import globs
from conform.common.files import is_inside
from conform.common.text import suggestion
from conform.corpus.case_index import CaseIndex
from conform.corpus.configs import in_configs
from conform.corpus.discovery import containing_entry, discover, suites
from conform.corpus.loading import provenance_of
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.corpus.unused import unused_settings
from conform.model.entry import Provenance, Rejection
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import CORPUS, id_at
from conform.system.paths import joinpath, realpath

_MOST_HINTS = 5


def select(project: Project, selectors: Sequence[str] = (), start: str = ".") -> list[Found]:
    """What the selectors match; each must match something. With none, the whole corpus."""
    if not selectors:
        everything = list(in_configs(project, discover(project)))
        if not everything:
            raise fault("empty-corpus", "the corpus has no entry", CORPUS)
        return everything + unused_settings(project, everything)
    chosen: dict[str, Found] = {}
    unmatched, index = list[Finding](), CaseIndex(project)
    for selector in selectors:
        matching = _matching(project, index, selector, start)
        chosen.update((each.id, each) for each in matching)
        if not matching:
            hint = ""
            if len(unmatched) < _MOST_HINTS:
                hint = _hint(selector, [each.id for each in discover(project)])
            unmatched.append(Finding("no-match", f"no entry matches `{selector}`{hint}"))
    if unmatched:
        raise Fault(*unmatched)
    return sorted(chosen.values(), key=lambda each: each.id)


def _hint(selector: str, ids: Sequence[str]) -> str:
    if globs.is_glob(selector) and any(globs.matches(each, f"**/{selector}") for each in ids):
        return f"; `*` stays within a folder, so try `**/{selector}`"
    return suggestion(selector, ids)


def _matching(project: Project, index: CaseIndex, selector: str, start: str) -> list[Found]:
    found = list(in_configs(project, _entries_matching(project, index, selector, start)))
    if found or "@" not in selector:
        return found
    entries, _, config = selector.rpartition("@")
    found = list(in_configs(project, _entries_matching(project, index, entries, start)))
    return [each for each in found if each.config and globs.matches(each.config, config)]


def without(
    project: Project, found: list[Found], excluded: Sequence[str], start: str
) -> list[Found]:
    """All but what these selectors match."""
    gone = {each.id for each in select(project, excluded, start)}
    if kept := [each for each in found if each.id not in gone]:
        return kept
    raise fault("no-match", "--exclude leaves no entry")


def in_these_configs(found: list[Found], wanted: Sequence[str]) -> list[Found]:
    known = {each.config for each in found if each.config}
    for name in (each for each in wanted if each not in known):
        message = f"no selected entry runs in a configuration `{name}`{suggestion(name, known)}"
        raise fault("no-match", message, help="`conform list` shows each as ENTRY@NAME")
    return [each for each in found if each.config in wanted or isinstance(each, Rejection)]


def _entries_matching(project: Project, index: CaseIndex, selector: str, start: str) -> list[Found]:
    if not selector:
        return []
    root = project.root
    for below in _readings(root, selector, start):
        if found := index.at_id(below):
            return found + _unused_in(project, found, below)
    cases = _cases_at(project, index, [joinpath(folder, selector) for folder in (start, ".", root)])
    if cases or not globs.is_glob(selector):
        return cases
    spellings = {selector.rstrip("/"), selector.rstrip("/").rpartition(f"{CORPUS}/")[2]}
    return [each for each in discover(project) if globs.matches_any(each.id, spellings)]


def _unused_in(project: Project, found: list[Found], below: str) -> list[Found]:
    """Naming a whole group checks its settings, as naming nothing does."""
    if below and (found[0].entry == below or not os.path.isdir(f"{project.root}/{CORPUS}/{below}")):
        return []
    return unused_settings(project, list(in_configs(project, found)), below)


def _cases_at(project: Project, index: CaseIndex, readings: Sequence[str]) -> list[Found]:
    """The cases in place that lie at or below a path, or whose golden it is."""
    path = next(map(realpath, filter(os.path.exists, readings)), "")
    if not path:
        return []
    found = index.at_path(path)
    for suite in suites(found):
        if is_inside(suite.top, path):
            group = id_at(suite.group)
            found += _unused_in(project, list(discover(project, group)), group)
    return found


def _readings(root: str, selector: str, start: str) -> Iterator[str]:
    """The ids that a selector may mean: itself, then the entry or group at it as a path."""
    if not {"", ".", ".."} & set(selector.rstrip("/").split("/")):
        yield selector.rstrip("/")
    corpus = realpath(f"{root}/{CORPUS}")
    for folder in (start, ".", root):
        path = realpath(joinpath(folder, selector))
        if path in (corpus, root):
            yield ""
        elif is_inside(path, corpus) and os.path.exists(path):
            yield containing_entry(root, path[len(corpus) + 1 :])


def narrow(
    project: Project, found: list[Found], classes: Sequence[str], guards: Sequence[str]
) -> list[Found]:
    """Keep the entries of any of these classes that guard any of these bugs."""
    for flag, wanted, fits in (("--class", classes, _in_class), ("--guards", guards, _guards)):
        if wanted:
            known = [(each, provenance_of(project, each)) for each in found]
            for text in wanted:
                if not any(about and fits(about, text) for _, about in known):
                    raise fault("no-match", f"no entry matches `{flag} {text}`")
            # An entry whose README cannot be read may belong, so it stays, to be rejected.
            found = [
                each
                for each, about in known
                if not isinstance(each, Rejection)
                and (about is None or any(fits(about, text) for text in wanted))
            ]
    return found


def _in_class(provenance: Provenance, wanted: str) -> bool:
    """Whether it is in a class. `identity` and `identity.*` both name a family of classes."""
    glob = wanted.replace(".", "/")
    return any(globs.matches(each.replace(".", "/"), glob) for each in provenance.classes)


def _guards(provenance: Provenance, wanted: str) -> bool:
    """Whether a text is anywhere in `guards:`. A number must be whole: #83 is not in #837."""
    before = r"(?<!\d)" if wanted[:1].isdigit() else ""
    after = r"(?!\d)" if wanted[-1:].isdigit() else ""
    return bool(wanted and re.search(before + re.escape(wanted) + after, provenance.guards, re.I))
