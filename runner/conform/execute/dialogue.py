r"""Dialogues: pexpect awaits text, turn by turn, on a program's terminal.

The terminal has 200 columns and `TERM=dumb`, and does not echo. Each `expect` looks at what came
after the last match; `\A` is that place, and `^` the start of a line. A line that is sent holds
4,095 bytes. After the last turn the program gets Ctrl-D and must end. A wrong answer from a program
that then waits costs the whole `timeout`.
"""

import re
from collections.abc import Sequence

from pexpect import EOF
from pexpect.expect import searcher_re
from pexpect.spawnbase import SpawnBase

from conform.common.text import plain
from conform.model.observation import Ending
from conform.model.schema.steps import Turn
from conform.system.processes import Supervisor
from conform.system.terminal import END_OF_INPUT, TerminalChild

_WINDOW = 1 << 17
"""Only this much is searched, or a flood would be searched from its start after every read."""
_UNFINISHED = re.compile(
    rb"(?:\r|\x1b(?:\[[0-?]*|\][^\a\x1b\n]*\x1b?)?[ -/]*|[\xc2-\xf4][\x80-\xbf]{0,2})\Z"
)
"""The end of a read may be the start of a line end, of a terminal code or of a character."""


def converse(
    supervisor: Supervisor, child: TerminalChild, turns: Sequence[Turn], deadline: float
) -> tuple[Ending, str]:
    """Take the turns. Returns how the program ended, and what was awaited at that moment."""
    screen, typed = _Screen(supervisor, child, deadline), ""
    for turn in turns:
        if turn.expect:
            screen.expect_loop(_Searcher(turn.expect, screen), None, _WINDOW)
            if screen.ending:
                ending = "unanswered" if screen.ending == "exited" else screen.ending
                return ending, f"`{turn.expect.pattern}`{typed}"
        if turn.send is not None:
            screen.send(turn.send.encode() + b"\n")
            typed = f" after sending `{turn.send}`"
        if turn.control:
            screen.send(bytes([ord(turn.control) & 0x1F]))
            typed = f" after Ctrl-{turn.control.upper()}"
    screen.send(END_OF_INPUT)
    return supervisor.wait(child, deadline) or "exited", "the program to end"


class _Screen(SpawnBase):  # type: ignore[type-arg]
    """A terminal as plain text. The supervisor reads it, and keeps the limits meanwhile."""

    def __init__(self, supervisor: Supervisor, child: TerminalChild, deadline: float) -> None:
        super().__init__(maxread=_WINDOW // 2, encoding="utf-8")
        self.delayafterread = None
        self._supervisor, self._child, self._deadline = supervisor, child, deadline
        self._bytes_read = 0
        self.characters_read = 0
        self.ending: Ending | None = None
        self.unfinished = b""
        self.last_matched = ""
        """This is the text just before pexpect's buffer."""
        self.typed_at: list[int] = []
        """Echo is off, but to a person a new line starts wherever something was typed."""

    def read_nonblocking(self, size: int = 1, timeout: float | None = None) -> str:
        data, start = self._child.screen.data, self._bytes_read
        self.ending = self._supervisor.wait(self._child, self._deadline, lambda: len(data) > start)
        if self.ending:
            raise EOF(self.ending)
        self._bytes_read = min(len(data), start + size)
        chunk = self.unfinished + data[start : self._bytes_read]
        cut = _UNFINISHED.search(chunk, max(0, len(chunk) - 4096))
        self.unfinished = cut[0] if cut else b""
        text = plain(chunk.removesuffix(self.unfinished))
        self.characters_read += len(text)
        return text

    def send(self, keys: bytes) -> None:
        self.typed_at.append(self.characters_read + len(plain(self.unfinished)))
        self._child.type(self._supervisor, keys, self._deadline)


class _Searcher(searcher_re):  # type: ignore[type-arg]
    r"""To pexpect, `^` is wherever the last match ended. Here that is `\A`, and `^` is a line."""

    def __init__(self, pattern: re.Pattern[str], screen: _Screen) -> None:
        super().__init__([pattern, EOF])
        self._pattern, self._screen = pattern, screen

    def search(self, buffer: str, freshlen: int, searchwindowsize: int | None = None) -> int:
        pattern, screen = self._pattern, self._screen
        text, passed = buffer + plain(screen.unfinished), screen.characters_read - len(buffer)
        is_cut = len(buffer) >= _WINDOW
        before = " " if is_cut else screen.last_matched
        starts = [place - passed for place in screen.typed_at if place >= passed]
        if r"\A" in pattern.pattern and not is_cut:
            starts.append(0)
        tries = [(pattern.search(before + text, len(before)), -len(before))]
        tries += [(pattern.match(text[start:]), start) for start in starts]
        found = [(at + match.start(), at + match.end(), match) for match, at in tries if match]
        if not found:
            return -1
        self.start, self.end, self.match = min(found, key=lambda span: span[:2])
        screen.last_matched = (before + text[: self.end])[-_WINDOW:]
        if self.end > len(buffer):
            screen.characters_read += len(text) - len(buffer)
            screen.unfinished = b""
        return 0
