"""The files of one [cases] table: which are cases, which are goldens, and what each case takes.

The scratch copy stands for `from`, and holds only the case and its further files. Steps, `with` and
`golden` start in the case's folder; a `with` that starts with `{from}/` is the same for all cases.
With `cwd`, `{file}` and `{stem}` in steps are paths from there. Nothing may lead out of `from`. If
`match` spells a longer ending, as `*.in.md` does, `{stem}` lacks all of it.

`golden` has a key for each of `STEP.stdout`, `STEP.stderr`, `STEP.exit`, `STEP.files/PATH` (a file,
or a `tree`'s folder) and `refuses.txt`. A path may hold `{config}`, and a list gives a shared path
and then such a one. A key such as `"@NAME/run.stdout"` is for one configuration or variant. Where
one input has several answers, make those the cases, with `golden."run.stdout" = "{file}"`; no step
may then name `{file}`.

With `unstated`, a case that states no answer must be `clean` (no diagnostic or, with no annotation
rules, no output) or be printed `unchanged`.

A glob that selects nothing is an error, and so is a golden that is an input or another case's. So,
unless `exclude` covers it, is a golden with no case, or a file with an answer that is no case.
Cases always come from your working tree, also when a base is tested.
"""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from glob import escape

from conform.common import globs
from conform.common.content import Content
from conform.common.environment import expand, placeholders
from conform.common.files import is_inside, is_litter
from conform.common.manifest import Stamp, stamp
from conform.corpus.cases.cutting import Cutter, Section
from conform.corpus.provenance import has_provenance
from conform.corpus.reading import require_line_feeds
from conform.corpus.settings import Settings
from conform.model.entry import Case
from conform.model.findings import Fault, fault
from conform.model.forms import Forms
from conform.model.goldens import golden_file, holds_an_answer, in_config, in_folder
from conform.model.layout import (
    ARCHIVE,
    CASE_RECORDS,
    CORPUS,
    ENTRY_FILES,
    GROUP_FILE,
    README,
    STATE,
    corpus_path,
)
from conform.model.schema.cases import FROM, Cases
from conform.system.paths import joinpath, realpath, relpath, scandir

_NEVER = frozenset({".git", STATE, CASE_RECORDS, "__pycache__"})
_ENDING = re.compile(r"[*?\]]([._-][\w.-]*\.\w+)$")
_FOR_TESTS = re.compile(r"test|spec|suite|case|example|sample|regress|golden|\bt\b", re.IGNORECASE)
MOST_BYTES = 16 << 20


class Suite:
    """Paths are relative to `top`, which is the table's `from`."""

    def __init__(
        self, root: str, group: str, spec: Cases, source: str, settings: Settings, forms: Forms
    ) -> None:
        self.root, self.group, self.spec, self.forms = root, group, spec, forms
        for_some = (
            rule for table in settings.entries.all for rule in table.given.get("annotation", ())
        )
        self.configs, self.rules = settings.configs, (*settings.rules, *for_some)
        named = expand(spec.top, placeholders(source, root))
        self.top = realpath(joinpath(root, group, named))
        self.takes_folders = spec.match[0].endswith("/")
        self.is_in_corpus = is_inside(self.top, realpath(f"{root}/{CORPUS}"))
        endings = (match[1] for glob in spec.match if (match := _ENDING.search(glob)))
        self.endings = tuple(sorted(endings, key=len, reverse=True))
        members = spec.members.values()
        self.has_golden_files = bool(spec.golden) or any(map(holds_an_answer, members))
        is_own_golden = any("{file}" in templates for templates in spec.golden.values())
        self.cases_are_answers = is_own_golden and not (
            self.takes_folders or spec.is_cut or "{file}" in repr(settings.steps)
        )
        """Whether each case is its own golden, and no input. No step is then given it."""
        folders = (f"{relpath(self.top, source)}/{posixpath.dirname(glob)}" for glob in spec.match)
        self.is_for_tests = self.is_in_corpus or all(map(_FOR_TESTS.search, folders))
        """Whether the names of its folders show that its cases are no part of the subject."""
        shown = relpath(self.top, root)
        self._shown = "" if shown == "." else f"{shown}/"
        self._expanded: dict[str, list[str]] = {}
        self._latest_goldens: tuple[object, dict[str, str]] = None, {}
        self._cut: dict[str, tuple[Stamp, dict[str, Section]]] = {}

    def shown(self, path: str) -> str:
        """Where reports say that a file is."""
        return self._shown + path

    def real(self, path: str) -> str:
        """Where a path leads, which must be inside the suite."""
        folder, name = posixpath.split(f"{self.top}/{path}")
        real = f"{self.top if folder == self.top else realpath(folder)}/{name}"
        if name in ("", ".", "..") or os.path.islink(real):
            real = realpath(real)
        if not is_inside(real, self.top):
            message = f"{self.shown(path)} leads out of the suite's folder, to {real}"
            raise fault(
                "bad-entry", message, self.shown(path), help="set `from` to a folder above both"
            )
        return real

    def walk(
        self, wanted: Collection[str], start: str = "", keeps: Callable[[str], bool] = bool
    ) -> Iterator[tuple[str, os.DirEntry[str]]]:
        """What is in the folders that these globs could reach into, less what `keeps` rejects."""
        pending, corpus = [(start, {self.top})], f"{self.root}/{CORPUS}"
        while pending:
            folder, above = pending.pop()
            prefix = f"{folder}/" if folder else ""
            for item in scandir(f"{self.top}/{folder}"):
                name = prefix + item.name
                if item.name in _NEVER or is_litter(item.name) or item.name.startswith(".#"):
                    continue
                if not keeps(name):
                    continue
                if not item.is_dir():
                    yield name, item
                    continue
                real = realpath(item.path)
                if (
                    real in above
                    or real == corpus
                    or (self.is_in_corpus and is_entry_or_group(real))
                ):
                    continue
                yield name, item
                if any(globs.may_be_inside(name, glob) for glob in wanted):
                    pending.append((name, above | {real}))

    def excludes(self, path: str) -> bool:
        return globs.matches_any(path, (glob.rstrip("/") for glob in self.spec.exclude))

    def would_take(self, path: str) -> bool:
        is_ours = self.is_in_corpus and (path.endswith(ARCHIVE) or path in (GROUP_FILE, README))
        is_excluded = self.spec.exclude and self.excludes(path)
        return globs.names(path, self.spec.match) and not (is_ours or is_excluded)

    def name_for(self, path: str, like: str) -> str | None:
        """The path of a new case, which may need the ending that the file `like` has."""
        suffix = posixpath.splitext(like)[1]
        endings = sorted(self.endings, key=lambda each: not like.endswith(each))
        fitting = (each for each in ("", *endings, suffix) if not each or each.endswith(suffix))
        return next(filter(self.would_take, (path + each for each in fitting)), None)

    @cached_property
    def cases(self) -> list[str]:
        found = self.walk(self.spec.match)
        return sorted(
            n for n, item in found if item.is_dir() == self.takes_folders and self.would_take(n)
        )

    def case_of(self, path: str) -> Case:
        folder, name = posixpath.split(path)
        return Case(
            path if self.takes_folders else folder,
            name,
            (path,),
            self.spec.dialect,
            self.spec.subject_at,
            self.endings,
            self.has_golden_files,
            self.spec.cwd,
            self.spec.unstated,
            self.takes_folders,
        )

    def golden_paths(self, case: Case) -> dict[str, str]:
        """Where each of a case's goldens lies, or would. The keys are their names in an entry."""
        # Loading one case asks this several times.
        if self._latest_goldens[0] != (key := (case.folder, case.file)):
            self._latest_goldens = key, self._golden_paths(case)
        return self._latest_goldens[1]

    def _golden_paths(self, case: Case) -> dict[str, str]:
        paths, values = {}, case.placeholders
        for key, templates in self.spec.golden.items():
            file = in_folder(golden_file(expand(key, values)), case.folder)
            for template in templates:
                configs = list(self.configs) if "{config}" in template else [None]
                for config in configs:
                    path = case.path_of(expand(template, {**values, "config": config or ""}))
                    paths[in_config(file, config)] = path
        return paths

    @cached_property
    def owners(self) -> dict[str, list[str]]:
        """For each path of a golden, the cases that have it."""
        owners: dict[str, list[str]] = {}
        if not self.spec.golden:
            return owners
        for name in self.cases:
            for path in set(self.golden_paths(self.case_of(name)).values()):
                owners.setdefault(path, []).append(name)
        return owners

    def own_paths(self) -> set[str]:
        """The absolute paths of its cases and their goldens."""
        return {f"{self.top}/{path}" for path in (*self.cases, *self.owners)}

    def is_golden(self, path: str) -> bool:
        while path and path not in self.owners:
            path = posixpath.dirname(path)
        return bool(path)

    def further_files(self, case: Case) -> Iterator[str]:
        """What `with` adds to a case. A transcript gets its folder, less the other cases."""
        takes_all = self.takes_folders or (self.spec.dialect and self.spec.further is None)
        further = self.spec.further or ()
        wanted = ("**", *further) if takes_all else further
        for glob in wanted:
            others = self.cases_set if glob == "**" and self.spec.further is None else ()
            yield from (path for path in self.selected(case, glob) if path not in others)

    def included_by(self, name: str) -> set[str]:
        if not self.spec.include:
            return set()
        with suppress(Fault, OSError):
            sections = self.sections(name).values()
            paths = (path for section in sections for _, path in section.included.values())
            return set(map(self.case_of(name).path_of, paths))
        return set()

    def is_file_of(self, name: str, path: str) -> bool:
        """Whether a path, which need not exist, would be one of a case's files."""
        case = self.case_of(name)
        own = (name, *self.golden_paths(case).values(), *self.included_by(name))
        further = self.spec.further or (["**"] if self.spec.dialect else [])
        is_further = globs.matches_any(path, (_from_top(case, glob) for glob in further))
        return any(is_inside(path, each) for each in own) or (
            is_further and not self.would_take(path)
        )

    def selected(self, case: Case, glob: str) -> list[str]:
        """The files that one glob of `with` gives a case."""
        pattern = _from_top(case, glob)
        if pattern.split("/")[0] in ("", ".."):
            message = f"`with` has `{glob}`, which leads out of the suite's folder"
            raise fault(
                "bad-entry", message, self.settings_path, help="set `from` to a folder above both"
            )
        return self._expand(pattern)

    @cached_property
    def cases_set(self) -> set[str]:
        return set(self.cases)

    @property
    def settings_path(self) -> str:
        return f"{self.group}/{GROUP_FILE}"

    def _expand(self, pattern: str) -> list[str]:
        """The files that a glob selects, which are no goldens."""
        if pattern not in self._expanded:
            start = pattern
            while globs.is_glob(start):
                start = posixpath.dirname(start)
            start = "" if start == "." else start
            if os.path.isdir(f"{self.top}/{start}"):
                inside = self.walk([pattern, f"{pattern}/**"], start)
                found = [n for n, item in inside if not item.is_dir() and globs.matches(n, pattern)]
            elif start == pattern and os.path.lexists(f"{self.top}/{start}"):
                found = [start]
            else:
                found = []
            own = (GROUP_FILE,) if self.is_in_corpus else ()
            self._expanded[pattern] = [n for n in found if not (self.is_golden(n) or n in own)]
        return self._expanded[pattern]

    def cutter(self, path: str) -> Cutter:
        return Cutter(self.spec, self.spec.main or posixpath.basename(path), self.rules)

    def sections(self, path: str) -> dict[str, Section]:
        """The cases in a file. It is read again only if it has been touched."""
        now = stamp(f"{self.top}/{path}")
        if path not in self._cut or self._cut[path][0] != now:
            content = Content.of_file(self.real(path))
            if content.size > MOST_BYTES or b"\0" in (data := content.read()):
                message = f"{self.shown(path)} is not UTF-8 text of at most {MOST_BYTES >> 20} MiB"
                raise fault("bad-entry", message, self.shown(path))
            require_line_feeds(data, self.shown(path))
            self._cut[path] = now, self.cutter(path).sections(data)
        return self._cut[path][1]

    def record_path(self, entry: str) -> str:
        """The record of a case. Each has its own, so that two branches never conflict in one."""
        inner = corpus_path(entry).removeprefix(f"{self.group}/")
        return f"{self.group}/{CASE_RECORDS}/{inner}.toml"


def is_entry_or_group(folder: str) -> bool:
    """Whether a folder among a group's own cases is an ordinary part of the corpus."""
    has_own = any(os.path.lexists(f"{folder}/{name}") for name in (*ENTRY_FILES, GROUP_FILE))
    return has_own or has_provenance(f"{folder}/{README}")


def _from_top(case: Case, glob: str) -> str:
    """A glob of `with`, as it reads from the suite's folder."""
    values = {name: escape(text) for name, text in case.placeholders.items()}
    if glob.startswith(FROM):
        return posixpath.normpath(expand(glob.removeprefix(FROM), values))
    return posixpath.normpath(posixpath.join(escape(case.folder), expand(glob, values)))
