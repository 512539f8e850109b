"""One entry's steps, run in one scratch copy with a fixed environment.

Each run gets a fresh, writable copy of the package, with its modes, empty folders and inner links.
README.md, entry.toml, refuses.txt and golden/ are left out; a package with such files of its own
goes in a sub-folder, named by `package`. The environment has a private `HOME` and `TMPDIR`, your
`PATH`, a UTF-8 locale, `TZ=UTC`, `NO_COLOR` and what `pass_env` lets through. A subject can still
read and write whatever you can.

A step ends when its process does, even if a child holds its pipes. Whatever still lives when the
entry ends is killed. That is a finding, unless a failure had cut the entry short.

`network = "deny"` needs Linux with user namespaces, and entries on one worker use its loopback in
turn. `"proxy"` stops only programs that obey its variables. The build, `version`, `origin` and an
inventory's commands run outside the sandbox. `locks` hold across runs with one `TMPDIR`.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

from msgspec import Struct, field

from conform.common import files
from conform.common.content import EMPTY, Content
from conform.common.environment import fixed_environment, passed_variables
from conform.common.paths_in_text import Aliases
from conform.common.text import shell_line
from conform.execute import effects
from conform.execute.checked_files import CheckedFiles
from conform.execute.invocation import Invoker
from conform.execute.launchers import Doubts, Launchers
from conform.execute.origin import foreign_origin
from conform.execute.ready import has_printed
from conform.execute.scratch import INPUTS, Scratch, overwrite
from conform.execute.spool import Spool
from conform.execute.warm import WarmStarts
from conform.model.mismatches import Leak
from conform.model.observation import Ending, ForeignOrigin, Observation, UnexpectedFile
from conform.model.plan import Plan
from conform.model.results import ScratchCopy
from conform.model.schema.files import SandboxSpec
from conform.model.step import Step
from conform.system.environment import PLATFORM
from conform.system.files import remove_file
from conform.system.paths import realpath
from conform.system.processes import EMPTY_PIPE, Capture, Child, Supervisor
from conform.system.programs import is_shortage
from conform.system.signals import Interrupted, TooSlow, cpu_limit, uninterrupted
from conform.system.terminal import TerminalChild

if TYPE_CHECKING:
    from conform.execute.debugging import Attachment

_DEAD_PROXY = {
    **dict.fromkeys(("http_proxy", "https_proxy", "ftp_proxy", "all_proxy"), "http://127.0.0.1:9"),
    "no_proxy": "localhost,127.0.0.1,::1",
}
_PROXY_VARIABLES = _DEAD_PROXY | {name.upper(): value for name, value in _DEAD_PROXY.items()}
_KEPT_OF_A_FLOOD = 1 << 16


class SandboxSettings(Struct, frozen=True):
    """What all the sandboxes of one worker share."""

    run_folder: str
    spec: SandboxSpec
    env: dict[str, str]
    spool: Spool
    keep: bool = False
    with_fixtures: Callable[[Plan, "SandboxSettings"], Plan] = lambda plan, _: plan
    """Gives a plan its prepared fixtures."""
    warm: WarmStarts = field(default_factory=WarmStarts)
    attachment: "Attachment | None" = None

    @classmethod
    def of(cls, run_folder: str, spec: SandboxSpec, *, keep: bool) -> "SandboxSettings":
        env = fixed_environment(spec.pass_env)
        env |= _PROXY_VARIABLES if spec.network == "proxy" else {}
        return cls(run_folder, spec, env, Spool(run_folder), keep)


class Escaped(Exception):
    """A path that a step names leads out of the scratch folder."""

    def __init__(self, path: str) -> None:
        self.path = path


class _Running(Struct):
    """A step that has started, and what is known of it so far."""

    step: Step
    child: Child
    before: effects.Snapshot | None
    started: set[str]
    origin: ForeignOrigin | None
    awaited: str = ""


class Sandbox:
    """Runs steps and observes them. On exit it kills what still runs, and removes the copy."""

    def __init__(self, plan: Plan, settings: SandboxSettings, *, is_quick: bool = False) -> None:
        """If `is_quick`, scripts get the quick launcher, and the caller must look at `doubts`."""
        self._plan, self._settings, self._is_quick = plan, settings, is_quick
        self._supervisor = Supervisor()
        self._background: list[_Running] = []
        self._foreground: Child | None = None
        self._terminals: list[TerminalChild] = []
        self._commands: list[str] = []

    def __enter__(self) -> Self:
        self.scratch = Scratch(self._settings.run_folder, self._plan)
        try:
            self.scratch.fill()
            self._launchers = Launchers(self._plan, self.scratch, is_quick=self._is_quick)
            self._invoker = Invoker(self._plan, self.scratch, self._launchers, self._settings.env)
            self._references = effects.References(self._plan, self.scratch)
            self._references.look(by_subject=False)
        except BaseException:
            self.scratch.remove()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._clean_up()
        except Interrupted:
            # Only the first signal raises, so this second try runs to its end.
            self._clean_up()
            raise

    def _clean_up(self) -> None:
        self._supervisor.close()
        while self._terminals:
            self._terminals.pop().close()
        if not self._settings.keep:
            self.scratch.remove()

    @property
    def kept(self) -> tuple[ScratchCopy, ...]:
        copy = ScratchCopy(self.scratch.work, tuple(self._commands))
        return (copy,) if self._settings.keep else ()

    def run(self, step: Step) -> Observation | None:
        """Run a step. None for a background step that is ready: `stop_background` observes it."""
        spool = self._settings.spool.new_path() if step.save and step.dialogue is None else ""
        captures = [Capture(step.max_output, spool)]
        if step.has_stderr:
            captures.append(Capture(step.max_output))
        try:
            running = self._start(step, captures)
        except Escaped as error:
            return Observation("not-started", escaped=error.path)
        except OSError as error:
            if is_shortage(error):
                raise
            return Observation("not-started", problem=error.strerror or str(error))
        self._foreground, deadline = running.child, time.monotonic() + step.timeout
        if step.ready or step.dialogue is not None:
            ending = self._await(running, deadline)
        else:
            ending = self._supervisor.wait(running.child, deadline) or "exited"
        self._foreground = None
        if ending is None:
            self._background.append(running)
        return ending and self._observe(running, ending)

    def _await(self, running: _Running, deadline: float) -> Ending | None:
        """Hold a dialogue, or wait for `ready`. None if a background step is ready."""
        step, child, supervisor = running.step, running.child, self._supervisor
        try:
            with cpu_limit(step.timeout):
                if isinstance(child, TerminalChild):
                    # It imports pexpect, which no other step needs.
                    from conform.execute.dialogue import converse

                    turns = step.dialogue or ()
                    ending, running.awaited = converse(supervisor, child, turns, deadline)
                    return ending
                pattern = step.ready
                assert pattern is not None
                running.awaited = f"`{pattern.pattern}`"
                early = supervisor.wait(child, deadline, lambda: has_printed(child, pattern))
                return "unanswered" if early == "exited" else early
        except TooSlow:
            running.awaited = "a pattern to finish its search"
            supervisor.wait(child, 0)
            return "timed-out"

    def abandon_step(self) -> None:
        """Kill the step that an interrupt came in."""
        if self._foreground:
            self._supervisor.kill(self._foreground)

    def aftermath(self) -> Observation | None:
        """What processes that outlived their steps did, if anything."""
        printed, events = self._supervisor.read_late(), self._launchers.new_events()
        if not (printed or events.deaths or events.high_statuses):
            return None
        return Observation(
            "exited",
            stderr=Content(printed),
            deaths=events.deaths,
            high_statuses=events.high_statuses,
            aliases=self._aliases,
        )

    def stop_background(self) -> Iterator[tuple[Step, Observation]]:
        """Stop and observe the background steps, the last one first."""
        while self._background:
            running = self._background.pop()
            ending = self._supervisor.stop(running.child, running.step.stop, running.step.grace)
            yield running.step, self._observe(running, ending)

    def doubts(self) -> Doubts:
        return self._launchers.doubts()

    def leaks(self) -> Iterator[Leak]:
        leaks = self._settings.spec.leaks
        if "processes" in leaks and (alive := self._supervisor.survivors()):
            yield Leak("processes", tuple(alive))
        if "temp" in leaks and (left := [name for name, _ in files.walk(self.scratch.temp)]):
            yield Leak("temp", tuple(left))

    def path_of(self, name: str) -> str:
        """The real path of a name in the package. An earlier step may have made it a link."""
        path = f"{self.scratch.work}/{name}"
        if not files.is_inside(realpath(path), self.scratch.folder):
            raise Escaped(name)
        return path

    def _start(self, step: Step, captures: Sequence[Capture]) -> _Running:
        self._write_files(step)
        if (case := self._plan.entry.case) and case.subject_at and step.name:
            self._launchers.put_at(self.path_of(case.subject_at), case.subject_at)
        cwd = self._cwd(step)
        stdin = self._stdin(step)
        if step.cwd and not os.path.isdir(cwd):
            raise OSError(0, f"its cwd `{step.cwd}` is no folder in the package")
        env = self._invoker.environment(step, cwd)
        origin = foreign_origin(self._plan.subject_of(step), step, self.scratch, cwd, env)
        argv, env, cwd, started = how = self._invoker.invocation(step, cwd, env)
        if (attachment := self._settings.attachment) and attachment.step == step.name:
            from conform.execute.debugging import attach

            attach(attachment, how, None if stdin == EMPTY_PIPE else stdin, self.scratch)
        fork = None
        # A server cannot start while an earlier step's processes use the folder.
        if (
            self._plan.may_be_warm
            and self._plan.layout == "plain"
            and not self._supervisor.has_processes()
        ):
            fork = self._settings.warm.fork_for(
                self._plan.subject_of(step), step, self.scratch, how
            )
        if self._settings.keep:
            self._commands.append(self._as_command(argv, cwd, env, stdin))
        before = None if step.writes is None else effects.snapshot(self.scratch)
        if step.dialogue is None:
            child = self._supervisor.spawn(argv, cwd, env, stdin, captures, fork)
        else:
            with uninterrupted():
                self._terminals.append(TerminalChild(argv, cwd, env, captures[0]))
                child = self._supervisor.watch(self._terminals[-1])
        return _Running(step, child, before, started, origin)

    def _cwd(self, step: Step) -> str:
        if step.script is None:
            return self.path_of(step.cwd) if step.cwd else self.scratch.work
        for folder in step.script.made:
            os.makedirs(self.scratch.path_of(folder), exist_ok=True)
        return self.scratch.path_of(step.script.folder)

    def _write_files(self, step: Step) -> None:
        for name, text in step.files.items():
            try:
                overwrite(self.path_of(name), text.encode())
            except (
                PermissionError,
                IsADirectoryError,
                NotADirectoryError,
                FileExistsError,
            ) as error:
                raise OSError(0, f"its `files` cannot write {name}: {error.strerror}") from None
        if step.files:
            self._references.look(by_subject=bool(self._background), written=step.files)

    def _stdin(self, step: Step) -> str | None:
        if step.script:
            return EMPTY_PIPE
        if step.input is not None:
            overwrite(path := f"{self.scratch.folder}/{INPUTS}/{step.name}", step.input.encode())
            return path
        if step.stdin and not os.path.isfile(self.path_of(step.stdin)):
            raise OSError(0, f"its stdin `{step.stdin}` is no file in the package")
        return self.path_of(step.stdin) if step.stdin else None

    def _as_command(self, argv: list[str], cwd: str, env: dict[str, str], stdin: str | None) -> str:
        """A shell line that repeats a step. `pass_env` values may be secret, so are left out."""
        passed = passed_variables(self._settings.spec.pass_env)
        variables = " ".join(
            f'{name}="${name}"' if passed.get(name) == value else shell_line([f"{name}={value}"])
            for name, value in env.items()
        )
        source = stdin if stdin and stdin != EMPTY_PIPE else os.devnull
        command = f"{shell_line(argv)} < {shell_line([source])}"
        return f"cd {shell_line([cwd])} && env -i {variables} {command}"

    def _observe(self, running: _Running, ending: Ending) -> Observation:
        step, child = running.step, running.child
        # A terminal stays open only while something that the step left behind may use it.
        if isinstance(child, TerminalChild) and self._supervisor.is_read_out(child):
            self._terminals.pop().close()
        self._supervisor.release(child)
        started, deaths, high_statuses, stopped_with = self._launchers.new_events()
        started |= running.started
        streams = [self._content(each, step) for each in child.streams.values()]
        stdout, stderr = streams[0], streams[1] if streams[1:] else EMPTY
        unexpected = self._unexpected(step, running.before)
        is_last = step is self._plan.entry.steps[-1] and not self._background
        checked = CheckedFiles(self._settings.spool, self.path_of, may_change=not is_last)
        escaped, save_error = "", ""
        try:
            if step.save and ending == "exited":
                save_error = self._save(stdout, step.save)
            for folder in step.tree:
                checked.read_tree(folder, step)
            for name in sorted(self._plan.checked_files(step.name)):
                checked.read(name)
        except Escaped as error:
            escaped = error.path
        self._references.look(by_subject=bool(started or self._background), written=[step.save])
        return Observation(
            ending=ending,
            status=child.status if ending in ("exited", "stopped", "unanswered") else None,
            stdout=stdout,
            stderr=stderr,
            files=checked.files,
            executables=frozenset(checked.executables),
            oddities=tuple(checked.oddities),
            too_large=checked.too_large,
            problem=running.awaited,
            unexpected=tuple(unexpected),
            escaped=escaped,
            save_error=save_error,
            canary=self._plan.canary and effects.find_canary(self.scratch, self._plan.canary),
            aliases=self._launchers.aliases + self._aliases,
            crlf_as_lf=step.crlf_as_lf and PLATFORM == "windows",
            started=frozenset(started),
            deaths=deaths,
            high_statuses=high_statuses,
            stopped_with=stopped_with if ending == "stopped" else (),
            origin=running.origin if started else None,
            altered=self._references.altered,
            warm=child.is_fork,
        )

    def _unexpected(self, step: Step, before: effects.Snapshot | None) -> list[UnexpectedFile]:
        unexpected = list(effects.against_absent(self.scratch, step))
        writes = self._plan.entry.writes_during(step) if step.ready else step.writes
        if step.absent or writes is not None:
            unexpected += effects.unlisted_folders(self.scratch)
        if before is not None and writes is not None:
            unexpected += effects.against_writes(self.scratch, writes, before)
        return unexpected

    def _content(self, capture: Capture, step: Step) -> Content:
        if capture.spool:
            return Content.of_file(capture.spool)
        data = bytes(capture.data[-_KEPT_OF_A_FLOOD:] if capture.flooded else capture.data)
        capture.data.clear()
        if step.dialogue is not None:
            data = data.replace(b"\r\n", b"\n")
        return self._settings.spool.hold_bytes(data)

    @cached_property
    def _aliases(self) -> Aliases:
        scratch, subject = self.scratch, self._plan.subject
        others = map(self._plan.subjects.called, sorted(self._plan.entry.step_subjects))
        return (
            (os.fsencode(scratch.work), b"[WORK]"),
            (os.fsencode(scratch.real_work), b"[WORK]"),
            (os.fsencode(scratch.temp), b"[WORK]/../conform-tmp"),
            (os.fsencode(scratch.around), b"[WORK]/.."),
            (os.fsencode(scratch.folder), b"[WORK]/.."),
            *subject.aliases,
            *((os.fsencode(each.source), b"[SOURCE]") for each in (subject, *others)),
        )

    def _save(self, stdout: Content, name: str) -> str:
        """Write stdout to a file of the package. Returns why that failed, if it did."""
        path = self.path_of(name)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if os.path.lexists(path):
                remove_file(path)
            stdout.write_to(path)
        except (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError) as error:
            return error.strerror or str(error)
        return ""
