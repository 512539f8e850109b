"""Handing one step to the user's terminal, and to a debugger."""

import os
import shlex
from collections.abc import Callable, Sequence
from typing import NoReturn

from msgspec import Struct

from conform.common.environment import passed_variables
from conform.execute.invocation import Invocation
from conform.execute.scratch import Scratch, overwrite
from conform.system.attached import KEYBOARD, run_attached

# pdb reads its commands from stdin, so it is led to the terminal where a step has other input.
_BREAKPOINT_HOOK = """import pdb, sys
def hook(*_, **__):
    debugger = pdb.Pdb(stdin=open({keyboard}))
    debugger.use_rawinput = False
    debugger.set_trace(sys._getframe(1))
"""


class Attachment(Struct, frozen=True):
    step: str
    keyboard: int
    """The descriptor of the user's own input."""
    wrapper: tuple[str, ...]
    starting: Callable[[Sequence[str], str], None]
    """It is told the command and its folder."""


class Detached(BaseException):
    """The step has ended, and nothing after it is to run but clean-up."""

    def __init__(self, status: int) -> None:
        self.status = status


def attach(
    attachment: Attachment, how: Invocation, stdin: str | None, scratch: Scratch
) -> NoReturn:
    wrapper, keyboard = list(attachment.wrapper), attachment.keyboard
    env = {**passed_variables(["TERM", "TERMINFO", "PYTHONBREAKPOINT"]), **how.env}
    if stdin and wrapper and "gdb" in os.path.basename(wrapper[0]):
        # gdb keeps the terminal, and gives the program its input as it starts it.
        redirect = shlex.join(["sh", "-c", 'exec "$@" <"$0"', stdin])
        wrapper[1:1], stdin = ["-iex", f"set exec-wrapper {redirect}"], None
    elif stdin and "PYTHONBREAKPOINT" not in env:
        hook = _BREAKPOINT_HOOK.format(keyboard=KEYBOARD.format(descriptor=keyboard))
        overwrite(f"{scratch.home}/conform_breakpoint.py", hook.encode())
        folders = filter(None, (env.get("PYTHONPATH"), scratch.home))
        env["PYTHONPATH"] = os.pathsep.join(folders)
        env["PYTHONBREAKPOINT"] = "conform_breakpoint.hook"
    argv = [*wrapper, *how.argv]
    attachment.starting(argv, how.cwd)
    with open(stdin or os.devnull, "rb") as source:
        status = run_attached(argv, how.cwd, env, source.fileno() if stdin else keyboard, keyboard)
    raise Detached(status)
