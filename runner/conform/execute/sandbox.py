"""One entry's steps, run in one scratch copy with a fixed environment."""

import os
import time
from collections.abc import Iterator
from functools import cached_property
from types import TracebackType
from typing import Self

from msgspec import Struct

from conform.common import files, globs
from conform.common.content import EMPTY, Content
from conform.common.environment import as_executable, expand, find_program
from conform.common.signals import Interrupted
from conform.common.text import shell_line, some
from conform.execute.process import Awaiter, Capture, Child, Supervisor
from conform.execute.scratch import Scratch
from conform.findings import Finding, fault
from conform.model import HOME, TEMP, Ending, Entry, Observation, Subject
from conform.results import Kept
from conform.schema.files import SandboxSpec
from conform.schema.steps import Step

_DEAD_PROXY = {
    **dict.fromkeys(("http_proxy", "https_proxy", "ftp_proxy", "all_proxy"), "http://127.0.0.1:9"),
    "no_proxy": "localhost,127.0.0.1,::1",
}
PROXY_VARIABLES = _DEAD_PROXY | {name.upper(): value for name, value in _DEAD_PROXY.items()}


class Ground(Struct, frozen=True):
    """What all the sandboxes of a run share."""

    folder: str
    spec: SandboxSpec
    env: dict[str, str]
    keep: bool = False


class Sandbox:
    def __init__(self, entry: Entry, subject: Subject, ground: Ground) -> None:
        self._subject, self._ground = subject, ground
        self.scratch = Scratch(ground.folder, entry)
        self._value = {} if entry.value is None else {"value": entry.value}
        self._supervisor = Supervisor()
        self._background: list[tuple[Step, Child]] = []
        self._terminals: list[int] = []
        self._commands: list[str] = []

    def __enter__(self) -> Self:
        try:
            self.scratch.fill()
        except BaseException:
            self.scratch.remove()
            raise
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        try:
            self._clean_up()
        except Interrupted:
            # No signal interrupts a second time.
            self._clean_up()
            raise

    def _clean_up(self) -> None:
        self._supervisor.close()
        while self._terminals:
            os.close(self._terminals.pop())
        if not self._ground.keep:
            self.scratch.remove()

    @property
    def kept(self) -> tuple[Kept, ...]:
        return (Kept(self.scratch.work, tuple(self._commands)),) if self._ground.keep else ()

    def run(self, step: Step) -> Observation | None:
        """None for a background step that became ready: `stop_background` observes those."""
        # What changes while a background step runs may be any later step's doing.
        before = None if step.writes is None or step.ready else self.snapshot()
        spool = f"{self.scratch.top}/conform-stdout" if step.save and step.dialogue is None else ""
        captures = Capture(step.max_output, spool), Capture(step.max_output)
        try:
            child = self._start(step, captures)
        except (OSError, UnicodeEncodeError) as error:
            problem = getattr(error, "strerror", None) or str(error)
            return Observation("not-started", None, self.read, problem=problem)
        deadline, awaited = time.monotonic() + step.timeout, ""
        if step.dialogue is not None:
            from conform.execute import terminal

            ending, awaited = terminal.converse(self._supervisor, child, step.dialogue, deadline)
        elif pattern := step.ready:
            awaiters = [Awaiter(capture) for capture in captures]
            early = self._supervisor.wait(
                child, deadline, lambda: any(each.sees(pattern) for each in awaiters)
            )
            if early is None:
                self._background.append((step, child))
                return None
            ending, awaited = "unanswered" if early == "exited" else early, f"`{pattern.pattern}`"
        else:
            ending = self._supervisor.wait(child, deadline) or "exited"
        return self._observe(step, child, ending, before, awaited)

    def stop_background(self) -> Iterator[tuple[Step, Observation]]:
        while self._background:
            step, child = self._background.pop()
            yield step, self._observe(step, child, self._supervisor.stop(child), None)

    def leaks(self) -> Iterator[Finding]:
        leaks = self._ground.spec.leaks
        if "processes" in leaks and (alive := self._supervisor.survivors()):
            yield Finding("leaked-process", f"still running at the end: {some(alive)}")
        if "temp" in leaks and (left := [name for name, _ in files.walk(self.scratch.temp)]):
            yield Finding("leaked-temp", f"left in TMPDIR: {some(left)}")

    def _start(self, step: Step, captures: tuple[Capture, Capture]) -> Child:
        env = self._environment(step)
        cwd = self.path_of(step.cwd) if step.cwd else self.scratch.work
        stdin = self.path_of(step.stdin) if step.stdin else None
        if step.cwd and not os.path.isdir(cwd):
            raise OSError(0, f"its cwd `{step.cwd}` is no folder in the package")
        if stdin and not os.path.isfile(stdin):
            raise OSError(0, f"its stdin `{step.stdin}` is no file in the package")
        if self.scratch.work != self.scratch.real_work:
            env["PWD"] = cwd
        if step.run is None:
            argv = [*self._subject.argv(self.scratch.work), *(step.args or ())]
        else:
            env["CONFORM_SUBJECT"] = self._subject_program
            name, *arguments = (expand(word, self._placeholders) for word in step.run)
            name = self._subject_program if name == "$CONFORM_SUBJECT" else name
            if not (program := find_program(name, env["PATH"], cwd)):
                raise OSError(0, f"`{name}` is {'no program' if '/' in name else 'not on PATH'}")
            argv = [program, *arguments]
        if self._ground.keep:
            self._commands.append(self._as_command(argv, cwd, env, stdin))
        if step.dialogue is None:
            return self._supervisor.spawn(argv[0], argv, cwd, env, stdin, captures)
        from conform.execute import terminal

        child, keeper = terminal.start(self._supervisor, argv, cwd, env, captures[0])
        self._terminals.append(keeper)
        return child

    @cached_property
    def _placeholders(self) -> dict[str, str]:
        return {**self._subject.placeholders, "work": self.scratch.work}

    @cached_property
    def _subject_program(self) -> str:
        return as_executable(
            self._subject.argv(self.scratch.work), f"{self.scratch.folder}/conform-subject"
        )

    def _environment(self, step: Step) -> dict[str, str]:
        env = {"HOME": self.scratch.home, "TMPDIR": self.scratch.temp, **self._ground.env}
        if step.dialogue is not None:
            env.setdefault("TERM", "dumb")
        env |= self._subject.env(self.scratch.work)
        for name, text in step.env.items():
            env[name] = expand(text, self._placeholders | self._value)
        return env

    def _as_command(self, argv: list[str], cwd: str, env: dict[str, str], stdin: str | None) -> str:
        """Variables that were let through may be secret, so those are given by name."""
        passed = {name: os.environ.get(name) for name in self._ground.spec.pass_env}
        variables = " ".join(
            f'{name}="${name}"' if passed.get(name) == value else shell_line([f"{name}={value}"])
            for name, value in env.items()
        )
        command = f"{shell_line(argv)} < {shell_line([stdin or os.devnull])}"
        return f"cd {shell_line([cwd])} && env -i {variables} {command}"

    def _observe(
        self,
        step: Step,
        child: Child,
        ending: Ending,
        before: dict[str, str] | None,
        awaited: str = "",
    ) -> Observation:
        self._supervisor.release(child)
        first, *second = child.streams.values()
        stdout, stderr = first.content(), second[0].content() if second else EMPTY
        if step.dialogue is not None:
            stdout = Content(stdout.read().replace(b"\r\n", b"\n"))
        unexpected = (
            tuple(self._unexpected(step, before)) if step.absent or before is not None else ()
        )
        if step.save and ending == "exited":
            self._save(stdout, step.save)
        status = child.status if ending in ("exited", "unanswered") else None
        return Observation(
            ending,
            status,
            self.read,
            stdout,
            stderr,
            awaited,
            unexpected,
            self.scratch.folder,
            self._aliases(),
        )

    def _aliases(self) -> tuple[tuple[bytes, bytes], ...]:
        scratch = self.scratch
        return (
            (os.fsencode(scratch.work), b"[WORK]"),
            (os.fsencode(scratch.real_work), b"[WORK]"),
            (os.fsencode(scratch.folder), b"[WORK]/.."),
            *self._subject.aliases,
            (os.fsencode(self._subject.placeholders["source"]), b"[SOURCE]"),
        )

    def path_of(self, name: str) -> str:
        """An earlier step may have turned any name into a link."""
        path = f"{self.scratch.work}/{name}"
        if not files.is_inside(os.path.realpath(path), self.scratch.folder):
            raise fault("escaped-path", f"`{name}` leads out of the scratch copy")
        return path

    def read(self, name: str) -> Content | None:
        path = self.path_of(name)
        try:
            return Content.of_file(path) if os.path.isfile(path) else None
        except PermissionError:
            return None

    def _save(self, stdout: Content, name: str) -> None:
        path = self.path_of(name)
        try:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            if os.path.lexists(path):
                os.unlink(path)
            with open(path, "xb") as file:
                file.writelines(stdout.chunks())
        except (PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError) as error:
            raise fault("unexpected-file", f"cannot save to `{name}`: {error.strerror}") from None

    def snapshot(self) -> dict[str, str]:
        """The package and all beside it, but for the places that are the step's to use."""
        return {
            os.path.relpath(item.path, self.scratch.real_work): files.fingerprint(item.path)
            for name, item in files.walk(self.scratch.folder)
            if name.partition("/")[0] not in (HOME, TEMP, "conform-stdout", "conform-subject")
        }

    def _unexpected(self, step: Step, before: dict[str, str] | None) -> Iterator[str]:
        if step.absent:
            present = [name for name, _ in files.walk(self.scratch.real_work)]
            for glob in step.absent:
                found = [name for name in present if globs.matches(name, glob)]
                if found or os.path.lexists(f"{self.scratch.work}/{glob}"):
                    yield f"{found[0] if found else glob} exists, but must be `absent`"
        if before is not None:
            after = self.snapshot()
            changed = files.differences(before, after)
            holders = {os.path.dirname(name) for name in changed}
            for name in changed:
                allowed = name[:3] != "../" and globs.matches_any(name, step.writes or ())
                if not (allowed or name in holders):
                    verb = "changed" if name in before else "created"
                    yield f"{name} was {verb if name in after else 'removed'}, outside `writes`"
