"""A step's command line and environment."""

import os
import re
from functools import cached_property
from typing import NamedTuple

from conform.common.environment import expand
from conform.execute.launchers import Launchers
from conform.execute.scratch import INPUTS, Scratch
from conform.model.observation import TESTED
from conform.model.plan import Plan
from conform.model.schema.steps import ARGS
from conform.model.step import Script, Step
from conform.system.environment import private_folders, variable_name
from conform.system.programs import find_program, script_arguments, shell_program


class Invocation(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: str
    started: set[str]
    """The subjects that it starts with no launcher in between."""


class Invoker:
    """Works out how to start each step of one plan."""

    def __init__(
        self, plan: Plan, scratch: Scratch, launchers: Launchers, fixed: dict[str, str]
    ) -> None:
        self._plan, self._scratch, self._launchers, self._fixed = plan, scratch, launchers, fixed

    @cached_property
    def _placeholders(self) -> dict[str, str]:
        case = self._plan.entry.case
        own = case.in_steps.placeholders if case else {}
        return {**self._plan.subject.placeholders, **own, "work": self._scratch.work}

    def environment(self, step: Step, cwd: str) -> dict[str, str]:
        scratch, plan = self._scratch, self._plan
        env = private_folders(scratch.home, scratch.temp) | self._fixed
        if step.dialogue is not None:
            env.setdefault("TERM", "dumb")
        if step.script:
            env = self._for_script(env, step.script)
        env = {variable_name(name): text for name, text in env.items()}
        for name, text in plan.subject_of(step).env(scratch.work).items():
            env[variable_name(name)] = text
        value = {} if plan.value is None else {"value": plan.value}
        for name, text in step.env.items():
            env[variable_name(name)] = expand(text, self._placeholders | value)
        if scratch.work != scratch.real_work:
            env["PWD"] = cwd
        for name in step.unset:
            env.pop(variable_name(name), None)
        return env

    def _for_script(self, env: dict[str, str], script: Script) -> dict[str, str]:
        changed = {name: text for name, text in env.items() if name not in script.env}
        for name, value in script.env.items():
            if value is not None:
                changed[name] = value if isinstance(value, str) else self._scratch.path_of(value)
        return changed

    def invocation(self, step: Step, cwd: str, env: dict[str, str]) -> Invocation:
        """Raises OSError if its program is not there."""
        launchers, subject = self._launchers, self._plan.subject_of(step)
        own = subject.argv(self._scratch.work)
        if launchers.folders:
            env = env | {"PATH": os.pathsep.join([*launchers.folders, env.get("PATH", os.defpath)])}
        if step.is_subject:
            key = TESTED if subject is self._plan.subject else str(step.subject)
            return Invocation([*own, *(step.args or ())], env, cwd, {key})
        env = env | {"CONFORM_SUBJECT": launchers.subject}
        name, *arguments = self._words(step)
        if name == "$CONFORM_SUBJECT":
            return Invocation([*own, *arguments], env, cwd, {TESTED})
        if not (program := find_program(name, env.get("PATH", os.defpath), cwd)):
            raise OSError(0, f"`{name}` is {'no program' if '/' in name else 'not on PATH'}")
        argv = [program, *arguments]
        is_direct = argv[: len(own)] == own
        return Invocation(argv, env, cwd, {TESTED} if is_direct else set())

    def _in_shell(self, step: Step, script: str, shell: str, *options: str) -> list[str]:
        path = f"{self._scratch.folder}/{INPUTS}/{step.name}.sh"
        program = shell_program(shell) or shell
        return [program, *options, *script_arguments(program, script, path)]

    def _through_launcher(self, line: str) -> str:
        """A line that starts the subject by its path would hide a crash in a pipe."""
        command = self._plan.subject.spec.command
        if len(command) > 1 or not command[0].startswith("{source}/"):
            return line
        start = rf"""((?:^|[|;&(\n])[ \t]*)(["']?){re.escape(command[0])}\2(?![^\s|;&)])"""
        return re.sub(start, r'\1"$CONFORM_SUBJECT"', line)

    def _words(self, step: Step) -> list[str]:
        added = step.args or ()
        if step.script:
            shell = step.run[0] if step.run else "sh"
            return self._in_shell(step, step.script.text, "sh" if shell == "/bin/sh" else shell)
        if step.shell is not None:
            values = {name: [text] for name, text in self._placeholders.items()}
            from conform.common.shell import shell_script

            script = shell_script(self._through_launcher(step.shell), {**values, "args": added})
            return self._in_shell(step, script, "bash", "-o", "pipefail")
        parts = (added if w == ARGS else [expand(w, self._placeholders)] for w in step.run or ())
        return [word for part in parts for word in part]
