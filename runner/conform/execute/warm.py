"""Which steps a warm server can start as a cold Python would."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from conform.common.files import is_inside
from conform.common.manifest import stamp
from conform.execute.invocation import Invocation
from conform.execute.scratch import Scratch
from conform.model.step import Step
from conform.model.subject import Subject
from conform.system.warm import NoWarmStart, WarmServer, python_command

Fork = Callable[[Sequence[int]], int | None]


class _Server:
    """One subject's server, with what its imports rested on."""

    def __init__(self, subject: Subject, scratch: Scratch, env: dict[str, str]) -> None:
        self.env, self._cwd = env, scratch.work
        command = python_command(subject.argv(scratch.work), env.get("PATH", os.defpath))
        # It imports in an empty scratch folder at the same path, so that no entry leaves a trace.
        with scratch.set_aside():
            self.process = WarmServer(
                command, subject.spec.preload, scratch.folder, scratch.work, env
            )
            has_written = not scratch.is_empty()
        facts = self.process.facts
        self._shadowable = frozenset(facts["shadowable"])
        self._stamps = {
            path: stamp(path)
            for path in facts["files"]
            if "-packages/" in path or not is_inside(path, facts["library"])
        }
        obstacle = facts["obstacle"]
        if not obstacle and has_written:
            obstacle = "writes a file"
        if not (obstacle or subject.spec.installed or any(map(subject.is_own, self._stamps))):
            obstacle = "finds nothing in its source"
        if obstacle:
            self.process.close()
            raise NoWarmStart(f"as `preload` is imported, it {obstacle}")

    def is_current(self) -> bool:
        return self.process.is_open and all(stamp(p) == was for p, was in self._stamps.items())

    def can_serve(self, cwd: str) -> bool:
        """Whether its imports would have gone the same way in this step's folder."""
        facts = self.process.facts
        if facts["asks_cwd"] and cwd != self._cwd:
            return False
        skeleton = (self._cwd, os.path.dirname(self._cwd), *map(self.env.get, ("HOME", "TMPDIR")))
        if any(os.path.lexists(path) and path not in skeleton for path in facts["paths"]):
            return False
        stems = (
            name.removesuffix(".py").partition(".")[0]
            for name in os.listdir(cwd)
            if name.endswith((".py", ".so")) or "." not in name
        )
        return not self._shadowable or self._shadowable.isdisjoint(stems)


class WarmStarts:
    """The servers of one worker."""

    def __init__(self) -> None:
        self._servers: dict[int, _Server | None] = {}
        self.obstacle = ""
        """Why a subject has no server."""

    def fork_for(
        self, subject: Subject, step: Step, scratch: Scratch, how: Invocation
    ) -> Fork | None:
        """None if the step must start cold."""
        spec, key = subject.spec, id(subject)
        has_input = step.dialogue is not None or step.input is not None or step.stdin
        is_plain = step.is_subject and not (has_input or step.env or step.unset)
        texts = (*spec.command, *spec.env.values())
        if not (spec.preload and is_plain) or self._servers.get(key, True) is None:
            return None
        server = self._servers.get(key)
        if server and not (server.env == how.env and server.is_current()):
            server.process.close()
            server = None
        try:
            if any("{work}" in text for text in texts):
                raise NoWarmStart("its command or `env` has {work}")
            server = self._servers[key] = server or _Server(subject, scratch, how.env)
        except NoWarmStart as error:
            self._servers[key], self.obstacle = None, str(error)
            return None
        if not server.can_serve(how.cwd):
            return None
        return partial(server.process.fork, step.args or (), how.cwd)
