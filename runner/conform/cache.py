"""`--cache`: an entry is passed over only if nothing that could change its result has changed."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from conform.common import files
from conform.common.environment import expand, find_program, fixed_environment
from conform.corpus.entry import load_entry
from conform.corpus.project import Project
from conform.history import FOLDER, History
from conform.model import Entry, Site, Subject, Subjects
from conform.results import Result
from conform.subject import fingerprint
from conform.subject.fingerprint import every_file, source_files, through_links


class ResultCache:
    def __init__(
        self,
        project: Project,
        subjects: Subjects,
        history: History,
        seeds: int,
        reports: Collection[str],
    ) -> None:
        self._history = history
        self._fresh_keys = partial(_Keys, project, subjects, seeds, reports)
        self._keys = self._fresh_keys()
        self._expected: dict[str, str] = {}

    def key(self, entry: Entry) -> str:
        return self._keys.of(entry)

    def holds(self, entry: str, key: str) -> bool:
        past = self._history.past.get(entry)
        return past is not None and past.key == key

    def expect(self, entry: str, key: str) -> None:
        self._expected[entry] = key

    def proven(self, results: Collection[Result]) -> dict[str, str]:
        """The keys of what wholly passed. Each is taken again, in case of edits during the run."""
        passed = [
            result.id
            for result in results
            if result.status == "passed" and not result.cached
            if all(variant.status == "passed" for variant in result.variants)
        ]
        if not passed:
            return {}
        now = self._fresh_keys()
        keys = ((name, now.of(load_entry(now.project, Site(name)))) for name in passed)
        return {name: key for name, key in keys if key == self._expected.get(name)}


class _Keys:
    """What entries share is read once.

    Settings count both as files and as they were loaded, which may have been a long build ago.
    """

    def __init__(
        self, project: Project, subjects: Subjects, seeds: int, reports: Collection[str]
    ) -> None:
        self.project, self._values = project, subjects.main.placeholders
        self._reports = {os.path.realpath(path) for path in reports}
        self._hashes: dict[str, str] = {}
        self._fixtures: dict[str, str] = {}
        self._named = {name: each and self._subject(each) for name, each in subjects.named.items()}
        self._shared = files.digest(
            (self._path(os.path.dirname(__file__)), sys.version),
            self._subject(subjects.main),
            self._source(project.root),
            [self._path(f"{project.root}/{name}") for name in ("conform.toml", "classes.toml")],
            project.config,
            sorted(fixed_environment(project.config.sandbox.pass_env).items()),
            seeds,
        )

    def of(self, entry: Entry) -> str:
        root, names = self.project.root, entry.path.split("/")
        groups = [f"{root}/{'/'.join(names[:n])}/group.toml" for n in range(1, len(names))]
        others = [name for each in entry.variants for name in (each.subject, each.oracle) if name]
        return files.digest(
            self._shared,
            files.snapshot(f"{root}/{entry.path}"),
            (entry.steps, entry.variants, entry.normalizers, entry.refusal),
            [self._fixture(tree.folder) for tree in entry.fixtures.values()],
            [self._path(path) for path in (*groups, *sorted(set(self._outside(entry))))],
            [self._named.get(name) for name in others],
        )[:32]

    def _subject(self, subject: Subject) -> str:
        identity = subject.identity
        return files.digest(
            # A pass of an old build, under --no-build, says nothing about today's source.
            (identity.command, identity.version, identity.built),
            self._source(subject.placeholders["source"]),
            self._hash(fingerprint.named_files(subject)),
        )

    def _source(self, folder: str) -> str:
        """Without the corpus, or a change to one entry would run them all."""
        if (name := f"source {folder}") not in self._hashes:
            apart = tuple(f"{self.project.root}/{each}/" for each in ("corpus", "fixtures", FOLDER))
            is_apart = f"{folder}/".startswith(apart)
            paths = through_links(folder, source_files)
            self._hashes[name] = self._hash(p for p in paths if is_apart or not p.startswith(apart))
        return self._hashes[name]

    def _outside(self, entry: Entry) -> Iterator[str]:
        """What steps, variants and `requires` name outside the package."""
        commands = [step.run for step in entry.steps] + [each.rewrite for each in entry.variants]
        words = [word for command in commands for word in command or ()]
        programs = [command[0] for command in commands if command] + list(entry.requires)
        for step in entry.steps:
            words += (*(step.args or ()), *step.env.values())
        for variant in entry.variants:
            words += (*(variant.args or ()), *variant.extra_args, *variant.env.values())
        yield from fingerprint.named_paths(words, self._values)
        for name in programs:
            if found := find_program(expand(name, self._values), os.environ.get("PATH", ""), "/"):
                yield found

    def _fixture(self, folder: str) -> str:
        if folder not in self._fixtures:
            self._fixtures[folder] = files.digest(files.snapshot(folder))
        return self._fixtures[folder]

    def _path(self, path: str) -> str:
        if path not in self._hashes:
            self._hashes[path] = self._hash(through_links(path, every_file))
        return self._hashes[path]

    def _hash(self, paths: Iterable[str]) -> str:
        return fingerprint.hash_files(set(paths) - self._reports)
