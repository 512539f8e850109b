"""Running a suite's runner in a copy of the checkout, with a recorder in the subject's place.

The command runs in bash, in a built copy of the checkout that has no ignored files. A recorder
stands at the subject's path, under its `names` and as `$CONFORM_SUBJECT`. Nothing is written if the
runner fails, never starts the subject, builds over the recorder, or hangs. It hangs if it is idle
for a minute, starts no subject for ten, or takes two hours; `--timeout-scale` stretches those. It
may make 100,000 starts and print 256 MiB. `adopt` names what it changed in your checkout by an
absolute path.

A file that the runner did not start goes in `exclude`. A variable that may hold a secret is named
and not written. An output that all cases with no answer share becomes their recorded golden. A
crash, or a status from 126 up, is never learnt.

A filter in a pipe is not seen, and neither is an input that comes by `<(...)`. A step gets its case
by a relative path, and stdin from a file. An answer that is known only by its text is held against
each start that printed it, up to 8.
"""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from conform.common.content import Content
from conform.common.files import is_inside, walk
from conform.common.manifest import Stamp, stamp
from conform.common.text import some
from conform.engine.engine import Engine
from conform.execute.recording import Recorded, Recording
from conform.model.findings import Fault, Output, fault
from conform.model.observation import TESTED
from conform.model.start import Start
from conform.model.subject import Subject, Subjects
from conform.scaffold.adopt.survey import Survey, cannot_tell, file_of
from conform.subject.build import build
from conform.subject.environment import user_environment
from conform.subject.files import is_noise
from conform.subject.git.patches import copied
from conform.system.commands import run_logged
from conform.system.paths import realpath, relpath, temporary_directory
from conform.system.programs import (
    program_name,
    script_arguments,
    shell_program,
    write_program,
    write_stand_in,
)

INNER = "CONFORM_RECORDED"
"""A start that has this variable was made by a subject, and not by the runner."""
_SILENT_SECONDS, _IDLE_SECONDS, _MOST_SECONDS = 60, 600, 7200
_MOST_PRINTED, _MOST_STARTS = 256 << 20, 100_000


class Watched(NamedTuple):
    """What a runner that passed was seen to do."""

    starts: list[Start]
    top: str
    copy: str
    """The folder that was copied, and where its copy lay."""
    env: Mapping[str, str]
    """What the runner itself was given."""
    rewritten: set[str]
    """The files that it made or changed in the copy, by the paths that they have in `top`."""


def watch(engine: Engine, survey: Survey, subjects: Subjects, runner: str) -> Watched:
    project = engine.project
    if not is_inside(survey.top, project.source):
        message = f"{survey.wanted.path} is outside the subject's source, so its copy lacks it"
        raise cannot_tell(message, "set `source` in conform.toml to a folder above both")
    named = {TESTED: subjects.main, **{name: each for name, each in subjects.named.items() if each}}
    with copied(project.source, project.root, None) as (top, copy), temporary_directory() as folder:
        before = _stamps(top)
        try:
            with engine.progress.busy("watching the runner"):
                return _Watcher(engine, top, copy, realpath(folder)).watched(named, runner)
        finally:
            if changed := sorted(_changed(before, _stamps(top))):
                names = some((relpath(path, top) for path in changed), 5)
                engine.note(f"the runner itself wrote to your checkout: {names}")


def _stamps(top: str) -> dict[str, Stamp]:
    files = (item for name, item in walk(top, [f"{top}/.git"]) if not is_noise(name))
    return {item.path: stamp(item.path) for item in files if not item.is_dir(follow_symlinks=False)}


def _changed(before: Mapping[str, Stamp], after: Mapping[str, Stamp]) -> set[str]:
    return {path for path in {*before, *after} if before.get(path) != after.get(path)}


class _Watcher:
    def __init__(self, engine: Engine, top: str, copy: str, folder: str) -> None:
        self._engine, self._top, self._copy, self._folder = engine, top, copy, folder
        self._recording, self._log = Recording(folder), f"{folder}/output"
        self._stand_ins: dict[str, Stamp] = {}
        self._began = self._last_start = self._last_output = time.monotonic()
        self._starts, self._printed, self._problem = 0, 0, ""

    def _in_copy(self, path: str) -> str:
        return self._copy + path[len(self._top) :]

    def watched(self, named: Mapping[str, Subject], runner: str) -> Watched:
        self._build(named)
        env = self._set_up(named)
        before = _stamps(self._copy)
        shell = shell_program("bash") or shell_program("sh") or "sh"
        command = [shell, *script_arguments(shell, runner, f"{self._folder}/runner.sh")]
        self._began = self._last_start = self._last_output = time.monotonic()
        status = run_logged(command, self._copy, env, self._log, self._goes_on)
        starts = [start for start in self._recording.starts() if INNER not in start.env]
        self._require_success(runner, status, has_starts=bool(starts))
        rewritten = {
            self._top + p[len(self._copy) :] for p in _changed(before, _stamps(self._copy))
        }
        return Watched(starts, self._top, self._copy, env, rewritten)

    def _build(self, named: Mapping[str, Subject]) -> None:
        """A runner may need more of the build than the subject, as CTest needs its own files."""
        own = (subject for subject in named.values() if is_inside(subject.source, self._top))
        builds = {
            (self._in_copy(subject.source), subject.spec.build): subject.spec for subject in own
        }
        for (source, commands), spec in builds.items():
            try:
                if commands:
                    build(spec, source, self._engine.project.root)
            except Fault as error:
                first = error.findings[0]
                message = f"in a copy with no ignored files, {first.message}"
                raise fault("build-failed", message, detail=first.detail) from None

    def _set_up(self, named: Mapping[str, Subject]) -> dict[str, str]:
        """Put the recorder wherever a runner could look for a subject, and give its variables."""
        Path(self._log).touch()
        recorded = {label: _recorded(subject) for label, subject in named.items()}
        self._recording.begin(recorded, terminal=self._log)
        env, names = user_environment(), f"{self._folder}/names"
        for number, (label, subject) in enumerate(named.items()):
            command, own = self._recording.command(label), program_name(subject.program)
            launcher = write_program(f"{self._folder}/{number}/{own}", command)
            is_alone = len(subject.spec.command) == 1
            for name in subject.spec.names or ([own] if is_alone else []):
                write_program(f"{names}/{name}", command)
            for path in _files_that_start(subject):
                if is_inside(path, self._top):
                    self._put_stand_in(path, launcher, subject)
            if label == TESTED:
                env["CONFORM_SUBJECT"] = launcher
        return env | {"PATH": os.pathsep.join([names, env.get("PATH", os.defpath)])}

    def _put_stand_in(self, original: str, launcher: str, subject: Subject) -> None:
        path = self._in_copy(original)
        # A link on the way could lead to the real checkout.
        if is_inside(realpath(os.path.dirname(path)), self._copy):
            written = write_stand_in(path, launcher, subject.program, original)
            self._stand_ins[written] = stamp(written)

    def _goes_on(self) -> bool:
        now, scale = time.monotonic(), self._engine.request.timeout_scale
        starts, printed = self._recording.count(), os.path.getsize(self._log)
        if starts > self._starts:
            self._last_start = now
        if printed > self._printed:
            self._last_output = now
        self._starts, self._printed = starts, printed
        if now - max(self._last_start, self._last_output) > _SILENT_SECONDS * scale:
            self._problem = (
                f"neither printed nor started the subject for {_SILENT_SECONDS * scale:g} s"
            )
        elif now - self._last_start > _IDLE_SECONDS * scale:
            self._problem = f"did not start the subject for {_IDLE_SECONDS * scale:g} s"
        elif now - self._began > _MOST_SECONDS * scale:
            self._problem = f"ran for more than {_MOST_SECONDS * scale:g} s"
        elif printed > _MOST_PRINTED or starts > _MOST_STARTS:
            self._problem = f"printed {_MOST_PRINTED >> 20} MiB, or made {_MOST_STARTS:,} starts"
        return not self._problem

    def _require_success(self, runner: str, status: int | None, *, has_starts: bool) -> None:
        replaced = [path for path, was in self._stand_ins.items() if not _is_same(was, stamp(path))]
        places = some(relpath(path, self._copy) for path in self._stand_ins)
        if status is None:
            problem = f"seems to hang, and was ended: it {self._problem}"
            advice = "give it no input to wait for or, if it is only slow, pass --timeout-scale"
        elif status:
            problem = f"failed with status {status}, so its answers are not known to be right"
            advice = "make it pass in a fresh clone, or have it run only the cases that do"
        elif replaced and not has_starts:
            problem = f"built {relpath(replaced[0], self._copy)} again, so no start could be seen"
            advice = "give the command that only runs the tests, since `build` has been run"
        elif not has_starts:
            problem = "never started the subject as a program"
            where = f"as {places}, " if places else ""
            advice = f"it must start it {where}by one of its `names`, or as $CONFORM_SUBJECT"
            advice += "; if it calls the subject's code itself, adopt without --runner"
        else:
            return
        printed = Content.of_file(self._log).tail(1 << 16)
        detail = (Output(printed, 20),) if printed else ()
        raise fault("cannot-adopt", f"the runner `{runner}` {problem}", detail=detail, help=advice)


def _files_that_start(subject: Subject) -> list[str]:
    """That of its command or, if that names none, a script with one of its names."""
    if len(subject.spec.command) == 1:
        return [subject.program]
    if path := file_of(subject.spec, subject.source):
        return [path]
    places = (
        f"{subject.source}/{folder}{name}"
        for name in subject.spec.names
        for folder in ("", "bin/", "scripts/")
    )
    return list(filter(os.path.isfile, places))


def _is_same(old: Stamp, new: Stamp) -> bool:
    """A runner may make the subject executable, or touch it. Then its inode and size stay."""
    return old[1:3] == new[1:3]


def _recorded(subject: Subject) -> Recorded:
    """It is the real checkout's subject, which finds its own files and prints its own name."""
    env = subject.env(".") | {INNER: "1", "PYTHONDONTWRITEBYTECODE": "1"}
    if "-m" in subject.spec.command:
        # The current folder may hold the stand-in, under the module's name.
        env["PYTHONSAFEPATH"] = "1"
    return Recorded(subject.argv("."), env)
