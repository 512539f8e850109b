"""Dialogues: a step on a real terminal, watched like any other process."""

import os
import shlex
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pexpect

from conform.execute.process import Awaiter, Capture, Child, Supervisor
from conform.model import Ending
from conform.schema.steps import Turn

_SIZE = (24, 200)
_END_OF_INPUT = b"\x04"


def start(
    supervisor: Supervisor, argv: Sequence[str], cwd: str, env: Mapping[str, str], screen: Capture
) -> tuple[Child, int]:
    """The child, and a descriptor that keeps its terminal open until the caller closes it."""
    try:
        # Without echo, an `expect` cannot be met by what the dialogue itself typed.
        # Given no arguments, pexpect would split the program's path.
        session: Any = pexpect.spawn(
            argv[0] if argv[1:] else shlex.quote(argv[0]),
            list(argv[1:]),
            cwd=cwd,
            env=dict(env),
            echo=False,
            dimensions=_SIZE,
        )
    except pexpect.ExceptionPexpect as error:
        raise OSError(0, str(error)) from None
    reader, keeper = os.dup(session.child_fd), os.dup(session.child_fd)
    os.set_blocking(reader, False)
    # The supervisor reaps the process, so pexpect must neither wait for it nor kill it.
    session.ptyproc.terminated = True
    session.ptyproc.delayafterclose = 0
    session.close()
    return supervisor.watch(Child(session.pid, {reader: screen})), keeper


def converse(
    supervisor: Supervisor, child: Child, turns: Sequence[Turn], deadline: float
) -> tuple[Ending, str]:
    """How it ended and, if that was too early, what was awaited."""
    ((terminal, screen),) = child.streams.items()
    awaiter, typed = Awaiter(screen), ""
    for turn in turns:
        if turn.expect:
            ending = supervisor.wait(child, deadline, partial(awaiter.sees, turn.expect))
            if ending:
                awaited = f"`{turn.expect.pattern}`{typed}"
                return "unanswered" if ending == "exited" else ending, awaited
        if turn.send is not None:
            supervisor.send(child, terminal, turn.send.encode() + b"\n", deadline)
            typed = f" after sending `{turn.send}`"
        if turn.control:
            supervisor.send(child, terminal, bytes([ord(turn.control) & 0x1F]), deadline)
            typed = f" after Ctrl-{turn.control.upper()}"
    supervisor.send(child, terminal, _END_OF_INPUT, deadline)
    return supervisor.wait(child, deadline) or "exited", "the program to end"
