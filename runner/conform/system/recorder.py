"""A program of its own, which stands in front of a subject and writes down one start of it.

Its arguments are a folder, the subject's label, and the arguments for the subject. The folder has
`settings`, which execute/recording.py writes. Each start gets a folder below `starts/` there.
It runs without site packages, so it imports nothing but the standard library. Each start pays for
every import, so it does without those that bring in `re`, `enum` or `collections`.
"""

from __future__ import annotations

import _thread
import marshal
import os
import stat
import sys
import time
import zlib
from itertools import count

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable, Sequence

    Damage = Callable[[str, str, int, list[bytes]], tuple[int, list[bytes]] | None]
    """From a kind, a seed, a status and outputs, it gives the damaged ones if the kind applies."""
else:
    import _signal as signal

MOST_BYTES = 16 << 20
"""No more than this is kept of one stream or one file."""
_PASSED_ON = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")


class _Ignoring:
    """As `contextlib.suppress`."""

    def __init__(self, *errors: type[Exception]) -> None:
        self._errors = errors

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: object, _traceback: object) -> bool:
        return isinstance(error, self._errors)


class _Relay:
    """A thread that copies from one descriptor to another, and then closes the one in `closes`."""

    def __init__(self, source: int, target: int | None, *, closes: int) -> None:
        self.data = bytearray()
        """What has gone through so far."""
        self._running = _thread.allocate_lock()
        self._running.acquire()
        _thread.start_new_thread(self._copy, (source, target, closes))

    def _copy(self, source: int, target: int | None, closes: int) -> None:
        try:
            with _Ignoring(OSError):
                while block := os.read(source, 1 << 16):
                    if target is None or len(self.data) <= MOST_BYTES:
                        self.data += block
                    if target is not None:
                        _write(target, block)
            with _Ignoring(OSError):
                os.close(closes)
        finally:
            self._running.release()

    def all_data(self) -> bytes:
        """It waits for the end."""
        with self._running:
            return bytes(self.data)


if sys.platform == "win32":
    import subprocess

    class _Process(subprocess.Popen[bytes]):
        def __init__(self, argv: list[str], env: dict[str, str], streams: dict[int, int]) -> None:
            stdin, stdout, stderr = map(streams.get, range(3))
            super().__init__(
                argv, env=env, stdin=stdin, stdout=stdout, stderr=stderr, close_fds=False
            )

else:

    class _Process:
        """As `subprocess.Popen`. `streams` has a descriptor for each one that is not inherited."""

        def __init__(self, argv: list[str], env: dict[str, str], streams: dict[int, int]) -> None:
            moves = [(os.POSIX_SPAWN_DUP2, end, number) for number, end in streams.items()]
            # Python ignores these, and the subject must not inherit that.
            restored = (signal.SIGPIPE, signal.SIGXFSZ)
            self._pid = os.posix_spawn(argv[0], argv, env, file_actions=moves, setsigdef=restored)
            self._has_ended = False

        def send_signal(self, number: int) -> None:
            if not self._has_ended:
                with _Ignoring(ProcessLookupError):
                    os.kill(self._pid, number)

        def wait(self) -> int:
            status = 0
            # The status is lost if the caller ignores SIGCHLD.
            with _Ignoring(ChildProcessError):
                status = os.waitpid(self._pid, 0)[1]
            self._has_ended = True
            return os.waitstatus_to_exitcode(status)


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _save(path: str, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)


def _identity(descriptor: int) -> list[int] | None:
    with _Ignoring(OSError):
        status = os.fstat(descriptor)
        return [status.st_dev, status.st_ino]
    return None


def _is_discarded(descriptor: int) -> bool:
    with _Ignoring(OSError):
        return stat.S_ISCHR(os.fstat(descriptor).st_mode)
    return True


def _new_folder(log: str, arguments: Sequence[str]) -> str:
    """Its name is the same in every run, whatever paths the scratch folder gives the arguments."""
    words = [word for word in arguments if "/" not in word]
    key = zlib.crc32(ascii(words).encode())
    for number in count():
        with _Ignoring(FileExistsError):
            os.mkdir(folder := f"{log}/starts/{key}-{number}")
            break
    return folder


def _named_files(arguments: Sequence[str]) -> dict[str, bytes]:
    """The files that the arguments name, as they are now."""
    files = {}
    for word in arguments:
        for path in (word, word.partition("=")[2]):
            with _Ignoring(OSError, ValueError):
                if os.path.isfile(path) and os.path.getsize(path) <= MOST_BYTES:
                    with open(path, "rb") as file:
                        files[path] = file.read()
    return files


def _time_of(path: str) -> int | None:
    with _Ignoring(OSError):
        return os.stat(path).st_mtime_ns
    return None


def _is_own_pipe(*, names_a_file: bool) -> bool:
    """Whether stdin is a pipe for this start. That of a `while read` loop must not be emptied."""
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return False
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return False
    if not names_a_file:
        return True
    with _Ignoring(OSError):
        return not os.path.samestat(os.fstat(0), os.stat(f"/proc/{os.getppid()}/fd/0"))
    return False


def _position_in_stdin() -> int | None:
    with _Ignoring(OSError):
        if stat.S_ISREG(os.fstat(0).st_mode):
            return os.lseek(0, 0, os.SEEK_CUR)
    return None


def _read_of_stdin(start: int | None) -> bytes | None:
    """If the subject has read from a file as its stdin, all that it was offered."""
    now = _position_in_stdin()
    if start is None or now is None or (now == start and os.fstat(0).st_size):
        return None
    os.lseek(0, start, os.SEEK_SET)
    data = os.read(0, MOST_BYTES)
    os.lseek(0, now, os.SEEK_SET)
    return data


def _environment() -> dict[str, str]:
    """Python adds LC_CTYPE as it starts in the C locale."""
    env = dict(os.environ)
    if sys.flags.utf8_mode and env.get("LC_CTYPE") == "C.UTF-8":
        del env["LC_CTYPE"]
    return env


def _callers() -> list[tuple[list[str], str]]:
    callers, process = [], os.getppid()
    with _Ignoring(OSError, ValueError):
        while process > 1:
            with open(f"/proc/{process}/cmdline", "rb") as file:
                words = [os.fsdecode(word[:4096]) for word in file.read().split(b"\0")[:4]]
            callers.append((words, os.readlink(f"/proc/{process}/cwd")))
            with open(f"/proc/{process}/stat", "rb") as file:
                process = int(file.read().rpartition(b")")[2].split()[1])
    return callers


def _pass_signals_to(process: _Process) -> None:
    for name in _PASSED_ON:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: process.send_signal(number))


def _run(
    command: list[str], env: dict[str, str], *, takes_pipe: bool, is_merged: bool, holds: bool
) -> tuple[int, bytes | None, list[bytes]]:
    """The status, the input and the outputs. If it `holds` those, it does not pass them on."""
    position = _position_in_stdin()
    ours, theirs = dict[int, int](), dict[int, int]()
    if takes_pipe:
        theirs[0], ours[0] = os.pipe()
    ours[1], theirs[1] = os.pipe()
    if is_merged:
        theirs[2] = theirs[1]
    else:
        ours[2], theirs[2] = os.pipe()
    process = _Process(command, env, theirs)
    _pass_signals_to(process)
    for end in set(theirs.values()):
        os.close(end)
    feeding = _Relay(0, ours[0], closes=ours[0]) if takes_pipe else None
    relays = [_Relay(ours[n], None if holds else n, closes=ours[n]) for n in (1, 2) if n in ours]
    status = process.wait()
    outputs = [relay.all_data() for relay in relays]
    return status, bytes(feeding.data) if feeding else _read_of_stdin(position), outputs


def _end_as(status: int) -> None:
    if status < 0:
        with _Ignoring(OSError, ValueError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status & 0xFF)


def main(damage: Damage) -> None:
    log, label, *arguments = sys.argv[1:]
    with open(f"{log}/settings", "rb") as file:
        settings = marshal.load(file)
    subject, wanted = settings["subjects"][label], settings["damage"]
    named = arguments if settings["keeps_input"] else []
    folder, env, before = _new_folder(log, arguments), _environment(), _named_files(named)
    times = {path: _time_of(path) for path in before}
    is_damaged = bool(wanted) and folder.endswith(f"/{wanted['start']}")
    unseen = [_is_discarded(n) or _identity(n) == settings["terminal"] for n in (1, 2)]
    is_merged = _identity(1) == _identity(2) and not any(unseen)
    callers, began = _callers() if settings["keeps_input"] else [], time.time_ns()
    status, given, outputs = _run(
        [*subject["command"], *arguments],
        env | subject["env"],
        takes_pipe=settings["keeps_input"] and _is_own_pipe(names_a_file=bool(before)),
        is_merged=is_merged,
        holds=is_damaged,
    )
    if is_damaged:
        if damaged := damage(wanted["kind"], wanted["seed"], status, outputs):
            status, outputs = damaged
            _save(f"{folder}/damaged", b"")
        for number, data in enumerate(outputs, 1):
            with _Ignoring(OSError):
                _write(number, data)
    # A runner may reuse one output file, which then has this very text from the last case.
    written = {
        path: new
        for path, new in _named_files(named).items()
        if new != before.get(path) or _time_of(path) != times[path]
    }
    record = {
        "label": label,
        "arguments": arguments,
        "cwd": os.getcwd(),
        "env": env,
        "status": status,
        "stdin": given,
        **dict(zip(("stdout", "stderr"), outputs, strict=False)),
        "is_merged": is_merged,
        "unseen": [name for name, is_so in zip(("stdout", "stderr"), unseen, strict=True) if is_so],
        "callers": callers,
        "began": began,
        "ended": time.time_ns(),
        "read": before,
        "written": written,
    }
    _save(f"{folder}/new", marshal.dumps(record))
    os.rename(f"{folder}/new", f"{folder}/start")
    _end_as(status)
