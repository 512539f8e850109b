"""A program of its own, which stands in front of a subject and writes down one start of it.

Its arguments are a folder, the subject's label, and the arguments for the subject. The folder has
`settings.json`, which execute/recording.py writes. Each start gets a folder below `starts/` there.
It runs without site packages, so it imports nothing but the standard library. Each start pays for
every import, and `typing` is a dear one.
"""

import json
import os
import signal
import stat
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

MOST_BYTES = 16 << 20
"""No more than this is kept of one stream or one file."""
Damage = Callable[[str, str, int, list[bytes]], tuple[int, list[bytes]] | None]
"""From a kind, a seed, a status and outputs, it gives the damaged ones if the kind applies."""
_PASSED_ON = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")


class _Relay(threading.Thread):
    """Copies from one descriptor to another, and keeps what went through."""

    def __init__(self, source: int, target: int | None, close: Callable[[], None]) -> None:
        super().__init__(daemon=True)
        self._source, self._target, self._close = source, target, close
        self.data = bytearray()
        self.start()

    def run(self) -> None:
        with suppress(OSError):
            while block := os.read(self._source, 1 << 16):
                if self._target is None or len(self.data) <= MOST_BYTES:
                    self.data += block
                if self._target is not None:
                    _write(self._target, block)
        with suppress(OSError):
            self._close()


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]


def _save(path: str, data: bytes | bytearray) -> None:
    with open(path, "wb") as file:
        file.write(data)


def _identity(descriptor: int) -> list[int] | None:
    with suppress(OSError):
        status = os.fstat(descriptor)
        return [status.st_dev, status.st_ino]
    return None


def _is_discarded(descriptor: int) -> bool:
    with suppress(OSError):
        return stat.S_ISCHR(os.fstat(descriptor).st_mode)
    return True


def _new_folder(log: str, arguments: Sequence[str]) -> str:
    """Its name is the same in every run, whatever paths the scratch folder gives the arguments."""
    words = [word for word in arguments if "/" not in word]
    key = zlib.crc32(json.dumps(words).encode())
    for number in count():
        with suppress(FileExistsError):
            os.mkdir(folder := f"{log}/starts/{key}-{number}")
            break
    return folder


def _named_files(arguments: Sequence[str]) -> dict[str, bytes]:
    """The files that the arguments name, as they are now."""
    files = {}
    for word in arguments:
        for path in (word, word.partition("=")[2]):
            with suppress(OSError, ValueError):
                if os.path.isfile(path) and os.path.getsize(path) <= MOST_BYTES:
                    with open(path, "rb") as file:
                        files[path] = file.read()
    return files


def _time_of(path: str) -> int | None:
    with suppress(OSError):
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
    with suppress(OSError):
        return not os.path.samestat(os.fstat(0), os.stat(f"/proc/{os.getppid()}/fd/0"))
    return False


def _position_in_stdin() -> int | None:
    with suppress(OSError):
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
    with suppress(OSError, ValueError):
        while process > 1:
            with open(f"/proc/{process}/cmdline", "rb") as file:
                words = [os.fsdecode(word[:4096]) for word in file.read().split(b"\0")[:4]]
            callers.append((words, os.readlink(f"/proc/{process}/cwd")))
            with open(f"/proc/{process}/stat", "rb") as file:
                process = int(file.read().rpartition(b")")[2].split()[1])
    return callers


def _pass_signals_to(process: "subprocess.Popen[bytes]") -> None:
    for name in _PASSED_ON:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: process.send_signal(number))


def _run(
    command: Sequence[str], env: dict[str, str], *, takes_pipe: bool, is_merged: bool, holds: bool
) -> tuple[int, bytes | None, list[bytes]]:
    """The status, the input and the outputs. If it `holds` those, it does not pass them on."""
    position = _position_in_stdin()
    process = subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.PIPE if takes_pipe else None,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if is_merged else subprocess.PIPE,
        close_fds=False,
    )
    _pass_signals_to(process)
    feeding = process.stdin and _Relay(0, process.stdin.fileno(), process.stdin.close)
    relays = [
        _Relay(pipe.fileno(), None if holds else number, pipe.close)
        for number, pipe in enumerate((process.stdout, process.stderr), 1)
        if pipe
    ]
    status = process.wait()
    for relay in relays:
        relay.join()
    given = bytes(feeding.data) if feeding else _read_of_stdin(position)
    return status, given, [bytes(relay.data) for relay in relays]


def _keep_files(folder: str, kind: str, files: dict[str, bytes]) -> list[str]:
    for index, data in enumerate(files.values()):
        _save(f"{folder}/{kind}-{index}", data)
    return list(files)


def _end_as(status: int) -> None:
    if status < 0:
        with suppress(OSError, ValueError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status & 0xFF)


def main(damage: Damage) -> None:
    log, label, *arguments = sys.argv[1:]
    with open(f"{log}/settings.json", "rb") as file:
        settings = json.load(file)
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
            with suppress(OSError):
                _write(number, data)
    for name, data in zip(("stdout", "stderr"), outputs, strict=False):
        _save(f"{folder}/{name}", data)
    if given is not None:
        _save(f"{folder}/stdin", given)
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
        "is_merged": is_merged,
        "unseen": [name for name, is_so in zip(("stdout", "stderr"), unseen, strict=True) if is_so],
        "callers": callers,
        "began": began,
        "ended": time.time_ns(),
        "read": _keep_files(folder, "read", before),
        "written": _keep_files(folder, "written", written),
    }
    _save(f"{folder}/new", json.dumps(record).encode())
    os.rename(f"{folder}/new", f"{folder}/start.json")
    _end_as(status)
