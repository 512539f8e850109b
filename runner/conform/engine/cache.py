"""`--cache`: an entry is passed over only if nothing that could change its result has changed.

A pass rests on:

- the entry's files, modes, links and fixtures, its settings, classes.toml and `--seeds`;
- `PATH`, the values of `pass_env`, conform itself and the version of Python;
- each subject that it uses: the program, its version, whether it was built, and the files in its
  source and beside conform.toml. Ignored files count, but for logs, dot-folders and folders with a
  `CACHEDIR.TAG`. Cases in a folder such as `tests` count only for their own entry;
- the installed packages of a Python that is started;
- the programs and files that a command, a variable or a script names.

Empty folders of the source do not count, and neither does git's own state, such as a tag. An entry
whose script goes into `{source}` or `{root}` itself is never cached. Only a whole, cold pass is
recorded, and only if no input was touched meanwhile; so name a growing log `*.log`, and have git
ignore it. Files with the same size, inode and times are not read again, unless they were only just
written. `--cache` cannot go with `--repeat` or `--network`.

`.conform/`, beside conform.toml, has the cache and the last results. It ignores itself in git, and
is safe to lose.
"""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec import Struct

import conform
from conform.common.environment import fixed_environment
from conform.common.files import digest
from conform.common.manifest import signature
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine.history import UNREADABLE, write_state
from conform.engine.ignored_files import IgnoredFiles
from conform.engine.inputs import EntryWatch, Inputs, fixture_folders
from conform.engine.request import Request
from conform.model.entry import Entry, Provenance, Rejection
from conform.model.goldens import Origin
from conform.model.layout import CLASSES, CONFIG, GROUP_FILE, STATE, corpus_path
from conform.model.results import Result
from conform.model.subject import Subject, Subjects
from conform.subject import build_folder
from conform.subject.dependencies import dependencies
from conform.subject.files import named_paths
from conform.subject.toolchain import is_python, packages_of


class Pass(Struct, array_like=True, gc=False):
    """An entry that passed, and what it rested on."""

    key: str
    """A hash of its own files."""
    context: str
    """A hash of all else."""
    outside: tuple[str, ...]
    subjects: tuple[str, ...]
    paths: list[str]
    signature: int | None
    """Of `paths`. While it holds, the entry need not even be read."""
    provenance: Provenance
    origin: Origin | None
    left_out: tuple[str, ...]


class ResultCache:
    """Workers say what a pass would rest on. The main process records those that come true.

    Settings count both as files and as they were loaded, since a long build may lie between.
    """

    def __init__(
        self,
        project: Project,
        subjects: Subjects,
        request: Request,
        inputs: Inputs,
    ) -> None:
        self._project, self._inputs = project, inputs
        self._passes = self._read()
        self._contexts: dict[object, str] = {}
        self._main, self._ignored = subjects.main, IgnoredFiles(project.root, inputs.outputs)
        self._manifests = [inputs.sources[project.root].manifest]
        self._expected: dict[str, Pass] = {}
        self._named = {name: each and self._subject(each) for name, each in subjects.named.items()}
        self._shared = digest(
            (self._hash(os.path.dirname(conform.__file__)), sys.version),
            self._subject(subjects.main),
            inputs.sources[project.root].manifest.digest(),
            [self._hash(f"{project.root}/{name}") for name in (CONFIG, CLASSES)],
            project.config,
            sorted(fixed_environment(project.config.sandbox.pass_env).items()),
            (request.variants.seeds, request.timeout_scale),
        )

    def _hash(self, path: str) -> str:
        self._manifests.append(self._inputs.shared(path))
        return self._manifests[-1].digest()

    def _subject(self, subject: Subject) -> str:
        identity, source = subject.identity, self._inputs.sources[subject.source]
        self._manifests.append(source.manifest)
        words = (*subject.spec.command, *subject.spec.env.values())
        paths = {subject.program, *named_paths(words, subject.placeholders)}
        paths.update(build_folder.libraries(subject.spec, subject.source))
        return digest(
            # A pass of an old build, under --no-build, says nothing about today's source.
            (identity.command, identity.version, identity.built, subject.toolchain),
            source.manifest.digest(),
            list(map(self._hash, sorted(paths))),
            "" if subject.spec.installed else self._ignored.digest(source),
            packages_of(subject.program, subject.source),
        )

    def _read(self) -> dict[str, Pass]:
        with suppress(*UNREADABLE), open(f"{self._project.root}/{STATE}/passes", "rb") as file:
            return msgspec.msgpack.decode(file.read(), type=dict[str, Pass])
        return {}

    def _context(self, group: str, outside: tuple[str, ...], subjects: tuple[str, ...]) -> str:
        if (key := (group, outside, subjects)) not in self._contexts:
            self._contexts[key] = digest(
                self._shared,
                self._project.settings(group),
                [self._inputs.shared(path).digest() for path in outside],
                [packages_of(path, self._main.source) for path in outside if is_python(path)],
                [self._named.get(name) for name in subjects],
            )[:24]
        return self._contexts[key]

    def pass_of(self, entry: Entry, watch: EntryWatch) -> Pass:
        others = {name for each in entry.variants for name in (each.subject, each.oracle) if name}
        others |= {name for name, spec in self._project.config.subjects.items() if spec.names}
        outside, subjects = tuple(watch.shared), tuple(sorted(others | entry.step_subjects))
        # A probe or an empty folder of a fixture can change with no sign in the entry's files.
        is_plain = not (
            entry.requires
            or entry.fixtures
            or (entry.configuration and entry.configuration.requires)
        )
        return Pass(
            digest(watch.files.fingerprint(), [tree.folders for tree in entry.fixtures.values()])[
                :32
            ],
            self._context(watch.group, outside, subjects),
            outside,
            subjects,
            watch.paths,
            watch.signature if watch.has_settled and is_plain else None,
            entry.provenance,
            entry.origin,
            entry.left_out,
        )

    def unchanged(self, found: Found) -> Result | None:
        """The result of an entry that has passed, and whose files have not been touched since."""
        past = self._passes.get(found.id)
        if past is None or past.signature is None or isinstance(found, Rejection):
            return None
        is_same = (
            signature(found.root, past.paths)[0] == past.signature
            and self._context(found.group, past.outside, past.subjects) == past.context
        )
        if not is_same:
            return None
        return Result(
            found.id,
            found.path,
            "cached",
            golden=past.origin,
            provenance=past.provenance,
            left_out=past.left_out,
            config=found.config,
        )

    def outside(self, entry: Entry) -> tuple[str, ...] | None:
        """What an entry rests on beside its own files. None if that cannot be known."""
        root, names = self._project.root, corpus_path(entry.entry).split("/")
        needs = dependencies(entry, self._project.fixture_steps, self._main)
        if needs.unknown:
            return None
        paths = {f"{root}/{'/'.join(names[:n])}/{GROUP_FILE}" for n in range(1, len(names))}
        return tuple(sorted({*paths, *fixture_folders(root, entry), *needs.paths}))

    def holds(self, entry: str, now: Pass) -> bool:
        """Whether an entry has passed with these very inputs."""
        past = self._passes.get(entry)
        return past is not None and (past.key, past.context) == (now.key, now.context)

    def forget(self, entries: Iterable[str]) -> None:
        """These have failed since they passed, perhaps in a run without the cache."""
        for name in entries:
            self._passes.pop(name, None)

    def expect(self, entry: str, record: Pass) -> None:
        """Remember what an entry rested on when it started."""
        self._expected[entry] = record

    def touched(self) -> list[str]:
        """The files that all keys rest on, and that have been touched since they were hashed."""
        manifests = {*self._manifests, *self._ignored.manifests}
        return sorted({path for each in manifests for path in each.touched()})

    def record(self, results: Iterable[Result]) -> None:
        """Record what wholly passed, from a cold start."""
        new = {
            result.id: self._expected[result.id]
            for result in results
            if result.id in self._expected and result.id not in self._inputs.void_entries
            if result.status == "passed" and not result.warm
            if all(variant.status == "passed" for variant in result.variants)
        }
        self._ignored.save()
        if new:
            # Another run, such as another shard, may have ended meanwhile.
            with suppress(OSError):
                write_state(
                    self._project.root,
                    "passes",
                    msgspec.msgpack.encode(self._read() | new, enc_hook=str),
                )
