"""Which steps start warm, and from which server.

The command must be `python -m`, `python -c` or a script, on Python 3.8 or later. Forks share a hash
seed. Every failure, each worker's first pass and one in fifty of the others run again cold. pytest,
`--keep` and `--repeat` always start cold.

So does a step with its own `env`, `unset`, `stdin`, `input` or `dialogue`, beside a background
step, or whose package has a file that the imports looked for or that shadows a module. All do, with
a note, if the imports print, write, list their folder, read the arguments, leave a file open, or
start a thread or a program.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from conform.execute.invocation import Invocation
from conform.execute.scratch import Scratch
from conform.model.step import Step
from conform.model.subject import Subject

if TYPE_CHECKING:
    from conform.execute.warm_server import Server

Fork = Callable[[Sequence[int]], int | None]


class WarmStarts:
    """The servers of one worker."""

    def __init__(self) -> None:
        self._servers: dict[int, Server | None] = {}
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
        from conform.execute.warm_server import Server
        from conform.system.warm import NoWarmStart

        server = self._servers.get(key)
        if server and not (server.env == how.env and server.is_current()):
            server.process.close()
            server = None
        try:
            if any("{work}" in text for text in texts):
                raise NoWarmStart("its command or `env` has {work}")
            server = self._servers[key] = server or Server(subject, scratch, how.env)
        except NoWarmStart as error:
            self._servers[key], self.obstacle = None, str(error)
            return None
        if not server.can_serve(how.cwd):
            return None
        return partial(server.process.fork, step.args or (), how.cwd)
