"""Files that look as if conform reads or copies them, while it does not, or a clone would not."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from conform.common.files import is_inside
from conform.common.patterns import deferred
from conform.common.text import is_near, some
from conform.model import layout
from conform.model.entry import Case, Entry
from conform.model.findings import Finding
from conform.model.goldens import GoldenName
from conform.model.layout import corpus_path
from conform.model.places import Place
from conform.model.tree import Tree

UNREAD = "unread-file"

_SETTINGS = deferred(r"\.?(\w+?)(?:\.(?:t[oa]?ml?|tmol|ya?ml|ini|cfg|conf)(?:\.\w+|~)?)", re.I)
_STEMS = {
    "entry": layout.ENTRY_FILE,
    "entries": layout.ENTRY_FILE,
    "group": layout.GROUP_FILE,
    "conform": layout.CONFIG,
    "classes": layout.CLASSES,
    "exemptions": layout.EXEMPTIONS,
    "blessed": layout.RECORD,
    "refuses": layout.REFUSES,
}
_OUR_TABLE = deferred(rb"^\[\[(?:step|variant|normalize)\]\]|^\[gap\]", re.MULTILINE)
_PROSE = deferred(r"\..*|.*\.md|(?:licen[cs]e|notice|copying|notes)\b.*", re.IGNORECASE)


def _meant(name: str) -> str | None:
    """The settings file that a name is near to."""
    match = _SETTINGS.fullmatch(name)
    return match and next((file for stem, file in _STEMS.items() if _is_stem(match[1], stem)), None)


def _is_stem(word: str, stem: str) -> bool:
    # `config` is a word of its own, and no slip for `conform`.
    is_config = word.lower().startswith("confi")
    return word[0].lower() == stem[0] and not is_config and is_near(word, stem)


def misplaced_files(root: str) -> Iterator[Finding]:
    """Files beside conform.toml that belong elsewhere, or are near misses of its neighbours."""
    for name in sorted(set(os.listdir(root)) - set(layout.SETTINGS_FILES)):
        meant = _meant(name)
        is_lacking = meant in layout.SETTINGS_FILES and not os.path.exists(f"{root}/{meant}")
        if is_lacking and not name.endswith("~"):
            yield Finding(UNREAD, f"{name} is not read; did you mean `{meant}`?", name)
        elif name in (layout.GROUP_FILE, layout.ENTRY_FILE):
            yield Finding(UNREAD, f"{name} is read only below {layout.CORPUS}/", name)


def misnamed_files(entry: Entry, files: Tree, package: str | None) -> Iterator[Finding]:
    """Among an entry's files that are not conform's, those that were meant to be."""
    outside = []
    for name in files.files:
        if package and not is_inside(name, package):
            if not _PROSE.fullmatch(name.rpartition("/")[2]):
                outside.append(name)
        elif "/" not in name and (problem := _problem(entry, files, name)):
            path = entry.place(name)
            advice = "rename it or, if it is the package's own, use the `package` key"
            subject = f"`{name}` in {path}" if isinstance(path, Place) else path
            yield Finding(UNREAD, f"{subject} is not read; {problem}", path, help=advice)
    if outside:
        message = f"{entry.path}: nothing reads {some(outside)}, outside the package `{package}`"
        yield Finding(UNREAD, message, entry.place(outside[0]))


def unread_in_case_folder(entry: Entry, case: Case) -> Iterator[Finding]:
    """Files of a folder in place that only an entry in the corpus would read as its own."""
    for path in case.own_files:
        name = path.removeprefix(f"{case.folder}/")
        if name != case.file and _is_for_conform(entry, name) and not _is_named(entry, name):
            shown = entry.source_place(path)
            advice = "give an answer a place in the `golden` of [cases], and keys one in [entries]"
            yield Finding(UNREAD, f"{shown} is not read in a case in place", shown, help=advice)


def _is_for_conform(entry: Entry, name: str) -> bool:
    folder, _, golden = name.partition("/")
    if folder == layout.GOLDEN and golden:
        return any(step.name == GoldenName.parse(golden).step for step in entry.steps)
    return name in (layout.ENTRY_FILE, layout.REFUSES)


def _problem(entry: Entry, files: Tree, name: str) -> str:
    problem = ""
    if name.lower().startswith(f"{layout.GOLDEN}\\"):
        problem = "a folder's name ends with `/`, not with a backslash"
    elif name.endswith((".stdout", ".stderr", ".exit")):
        golden = GoldenName.parse(name)
        if golden not in entry.goldens and any(step.name == golden.step for step in entry.steps):
            problem = f"a golden goes in {layout.GOLDEN}/"
    elif _SETTINGS.fullmatch(name) and (
        _meant(name) or _OUR_TABLE.search(files.read(name).head(1 << 16))
    ):
        problem = f"an entry's settings go in {layout.ENTRY_FILE}"
    return "" if not problem or _is_named(entry, name) else problem


def _is_named(entry: Entry, name: str) -> bool:
    """Whether a step or an assertion names a file, which is then plainly the package's own."""
    words = [w for step in entry.steps for w in (*step.command_words, step.stdin or "")]
    words += (each.other_file or "" for step in entry.steps for each in step.expect)
    return any(name in word for word in words)


def git_faults(entry: Entry, ignored: Sequence[str], litter: Sequence[str]) -> Iterator[Finding]:
    """The lists are the corpus's sorted paths that git ignores, and that it tracks as litter."""
    answers = [each.path for each in entry.goldens.values()] if entry.case else []
    own = [] if entry.case and entry.case.folder.endswith(entry.case.file) else [entry.path]
    folders = [*own, *answers, *(f"{layout.FIXTURES}/{name}" for name in entry.fixtures)]
    names = corpus_path(entry.entry).split("/")
    groups = ["/".join([*names[:depth], layout.GROUP_FILE]) for depth in range(1, len(names))]
    if found := [path for each in (*groups, *folders) for path in _at(ignored, each)]:
        yield Finding("ignored-file", f"git ignores {some(dict.fromkeys(found))}", found[0])
    if found := [path for each in folders for path in _at(litter, each)]:
        message = f"git tracks {some(found)}, but conform skips what file managers leave behind"
        advice = "remove it from git or, if it is meant, write it with a step's `files`"
        yield Finding(UNREAD, message, found[0], help=advice)


def _at(paths: Sequence[str], place: str) -> Sequence[str]:
    """Those of the sorted paths that are this file, or are in this folder."""
    index = bisect_left(paths, place)
    if paths[index : index + 1] == [place]:
        return [place]
    return paths[bisect_left(paths, f"{place}/") : bisect_left(paths, f"{place}0")]
