"""A warm server, and whether it can start a step as a cold Python would."""

import os

from conform.common.files import is_inside
from conform.common.manifest import stamp
from conform.execute.scratch import Scratch
from conform.model.subject import Subject
from conform.system.warm import NoWarmStart, WarmServer, python_command


class Server:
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
