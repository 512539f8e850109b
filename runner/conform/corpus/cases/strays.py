"""Files below a suite's folder that look like tests, and that no group takes."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.common import globs
from conform.common.content import Content
from conform.common.files import upward
from conform.corpus.cases.finding import claimed_by
from conform.corpus.cases.suite import MOST_BYTES, Suite
from conform.model.checks import statements_of
from conform.model.entry import Entry, Places, Provenance
from conform.model.findings import Fault
from conform.model.forms import with_checks
from conform.model.tree import Tree

STRAY_ADVICE = "widen `match` in [cases] or, if it is no test, name it in `exclude`"
_NO_TEST = re.compile(r"\..*|.*(?:~|\.(?:bak|err|orig|rej|swp))", re.IGNORECASE)
_MADE_BY_TOOLS = ("CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg")
"""A folder with one of these holds only copies."""


def stray_cases(suite: Suite, others: Sequence[Suite]) -> Iterator[str]:
    """Their names. In the corpus itself, any such file is a loose one."""
    if suite.is_in_corpus:
        return
    taken = set[str]()
    for each in (suite, *others):
        # A file that `with` names is an input, whatever it looks like.
        taken |= claimed_by(each) if each.spec.further else each.own_paths()
    suffixes = dict(map(posixpath.splitext, suite.cases))
    for start in {_fixed_start(glob) for glob in suite.spec.match}:
        for name, is_folder in _listing(suite, start, taken):
            if is_folder != suite.takes_folders or (not is_folder and _is_prose(name)):
                continue
            if _is_product(name, suffixes):
                continue
            if _has_golden(suite, name, taken) or (
                not is_folder and _has_answers(suite, name, is_cut=suite.spec.is_cut)
            ):
                yield name


def unread_further_files(suite: Suite, others: Sequence[Suite]) -> Iterator[str]:
    """Those that `with` adds, which hold annotations that are read for no case."""
    if not suite.spec.further or suite.spec.dialect or all(rule.paths for rule in suite.rules):
        return
    cases = {path for each in (suite, *others) for path in each.own_paths()}
    named = [glob for rule in suite.rules for glob in rule.paths]
    for path in sorted(claimed_by(suite)):
        name = path.removeprefix(f"{suite.top}/")
        if not cases.isdisjoint(upward(path)) or any(globs.fits_file(name, one) for one in named):
            continue
        if not _is_prose(name) and _has_answers(suite, name, is_cut=False):
            yield suite.shown(name)


def _is_prose(name: str) -> bool:
    return posixpath.basename(name).lower().startswith("readme")


def _is_product(name: str, suffixes: dict[str, str]) -> bool:
    """What lies beside a case under its name is made from it, unless it is as .pyi is to .py."""
    stem, suffix = posixpath.splitext(name)
    if (usual := suffixes.get(stem)) is None:
        return False
    return not (usual and suffix.startswith(usual) and len(suffix) - len(usual) < 3)


def is_made_by_tools(path: str) -> bool:
    if not os.path.isdir(path):
        return False
    has_mark = any(os.path.exists(f"{path}/{name}") for name in _MADE_BY_TOOLS)
    return has_mark or posixpath.basename(path) == "node_modules"


def _fixed_start(glob: str) -> str:
    """The folder that all of a glob's cases lie in."""
    folder = posixpath.dirname(glob.rstrip("/"))
    while globs.is_glob(folder):
        folder = posixpath.dirname(folder)
    return "" if folder == "." else folder


def _listing(suite: Suite, start: str, taken: set[str]) -> Iterator[tuple[str, bool]]:
    excluded = [glob.rstrip("/") for glob in suite.spec.exclude]

    def is_wanted(name: str) -> bool:
        leaf, path = posixpath.basename(name), f"{suite.top}/{name}"
        if path in taken or _NO_TEST.fullmatch(leaf) or globs.matches_any(name, excluded):
            return False
        return not is_made_by_tools(path)

    with suppress(OSError):
        found = suite.walk(["**"], start, is_wanted)
        yield from sorted((name, item.is_dir()) for name, item in found)


def _has_golden(suite: Suite, name: str, taken: set[str]) -> bool:
    """Whether a golden lies where its own would, and is no other case's."""
    paths = set(suite.golden_paths(suite.case_of(name)).values()) - {name}
    goldens = (f"{suite.top}/{path}" for path in paths)
    return any(os.path.isfile(path) and taken.isdisjoint(upward(path)) for path in goldens)


def _has_answers(suite: Suite, name: str, *, is_cut: bool) -> bool:
    """Whether it would state something by itself, if it were a case."""
    if not (suite.rules or suite.spec.dialect or is_cut):
        return False
    path = f"{suite.top}/{name}"
    with suppress(Fault, OSError):
        if not os.path.isfile(path) or Content.of_file(path).size > MOST_BYTES:
            return False
        if is_cut:
            sections = suite.sections(name).values()
            return any(section.line or len(section.members) > 1 for section in sections)
        package, places = Tree.of({name: path}), Places(suite.shown)
        case = replace(suite.case_of(name), own_files=(name,))
        alone = Entry(name, name, package, Provenance(), places, case=case)
        checks = with_checks(replace(alone, rules=suite.rules), suite.forms)
        return any(statement.role == "answer" for statement in statements_of(checks))
    return False
