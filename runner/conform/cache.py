"""`--cache`: an entry is passed over only if nothing that could change its result has changed."""

import os
import sys
from collections.abc import Collection, Iterator
from functools import cache

from conform.common import files
from conform.common.environment import expand, find_program, fixed_environment
from conform.corpus.project import Project
from conform.history import FOLDER, History
from conform.model import Entry, Subjects
from conform.results import Result
from conform.subject.fingerprint import every_file, hash_files, named_files, source_files


class ResultCache:
    def __init__(
        self,
        project: Project,
        subjects: Subjects,
        history: History,
        seeds: int,
        reports: Collection[str],
    ) -> None:
        self._project, self._subjects, self._history = project, subjects, history
        self._seeds = seeds
        self._reports = {os.path.realpath(path) for path in reports}
        self._shared = self._shared_key()
        self._keys: dict[str, str] = {}

    def _shared_key(self) -> str:
        """conform itself, the subjects, the settings and the variables let through."""
        root = self._project.root
        paths = {*source_files(root), f"{root}/conform.toml", f"{root}/classes.toml"}
        about = []
        for subject in filter(None, (self._subjects.main, *self._subjects.named.values())):
            paths |= {*source_files(subject.placeholders["source"]), *named_files(subject)}
            about.append((subject.identity.command, subject.identity.version))
        apart = [f"{root}/{name}" for name in ("corpus", "fixtures", FOLDER)]
        paths = {path for path in paths if not any(files.is_inside(path, each) for each in apart)}
        paths |= set(every_file(os.path.dirname(__file__)))
        env = sorted(fixed_environment(self._project.config.sandbox.pass_env).items())
        return files.digest(hash_files(paths - self._reports), about, env, sys.version, self._seeds)

    def key(self, entry: Entry) -> str:
        root, names = self._project.root, entry.path.split("/")
        groups = [f"{root}/{'/'.join(names[:n])}/group.toml" for n in range(1, len(names))]
        return files.digest(
            self._shared,
            files.snapshot(f"{root}/{entry.path}"),
            [files.snapshot(tree.folder) for tree in entry.fixtures.values()],
            [files.fingerprint(os.path.realpath(path)) for path in groups],
            [_fingerprint(path) for path in self._other_programs(entry)],
        )[:32]

    def _other_programs(self, entry: Entry) -> Iterator[str]:
        """What `run` steps, rewrites and `requires` name outside the package."""
        commands = [step.run for step in entry.steps] + [each.rewrite for each in entry.variants]
        for command in filter(None, [*commands, *((name,) for name in entry.requires)]):
            words = [expand(word, self._subjects.main.placeholders) for word in command]
            yield find_program(words[0], os.environ.get("PATH", ""), "/") or ""
            yield from (word for word in words[1:] if os.path.isabs(word))

    def holds(self, entry: str, key: str) -> bool:
        past = self._history.past.get(entry)
        return past is not None and past.key == key

    def expect(self, entry: str, key: str) -> None:
        self._keys[entry] = key

    def proven(self, results: Collection[Result]) -> dict[str, str]:
        """The keys of what wholly passed, unless the subject was edited as the run went."""
        if self._shared_key() != self._shared:
            return {}
        return {
            result.id: self._keys[result.id]
            for result in results
            if result.status == "passed" and all(v.status == "passed" for v in result.variants)
        }


@cache
def _fingerprint(path: str) -> str:
    return files.fingerprint(os.path.realpath(path)) if path else ""
