"""One start of a subject by a script or a suite's own runner, as it was recorded."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Start(Struct, frozen=True, kw_only=True):
    name: str
    """The same start has the same name when its script runs again."""
    label: str
    """Which subject it was: `TESTED`, or a name from [subjects]."""
    arguments: Sequence[str]
    cwd: str
    env: Mapping[str, str]
    status: int
    """It is negative for a signal."""
    stdin: bytes | None = None
    """None if it was given none, or none could be seen."""
    stdout: bytes = b""
    stderr: bytes = b""
    is_merged: bool = False
    """Whether both streams went to one place. Then all is in `stdout`."""
    unseen: Sequence[str] = ()
    """The streams that were thrown away or only shown, so that no check read them."""
    read: Mapping[str, bytes] = {}
    """The files that its arguments name, as they were before it."""
    written: Mapping[str, bytes] = {}
    """Those that it made or changed, as it left them."""
    callers: Sequence[tuple[Sequence[str], str]] = ()
    """The first words and the folder of each process above it, where the system tells them."""
    began: int = 0
    ended: int = 0
