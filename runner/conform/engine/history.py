"""What the last run of each entry gave. Losing this only costs time."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from conform.corpus.stores.store import Found
from conform.model.layout import STATE
from conform.model.results import Result
from conform.system.files import write_atomically

UNREADABLE = (OSError, ValueError, RecursionError, msgspec.DecodeError)
_IGNORE_ALL = b"*\n"


class Thoroughness(NamedTuple):
    """How hard a run tried. A failure is forgotten only by a pass that tried as hard."""

    built: bool = False
    """Whether what ran is sure to be today's source."""
    seeds: int = 0
    inverse_timeout_scale: float = 1
    """It is inverted so that, like the other fields, more is stricter."""
    repeat: int = 1

    def covers(self, other: "Thoroughness") -> bool:
        return all(ours >= theirs for ours, theirs in zip(self, other, strict=True))


class LastRun(msgspec.Struct, array_like=True, gc=False):
    """How an entry fared when it last ran."""

    failed: bool
    seconds: float
    thoroughness: Thoroughness | None = None
    """How hard the runs that failed it tried. A pass has none."""


class History:
    def __init__(self, root: str) -> None:
        self._root = root
        self._read()

    def _read(self) -> None:
        self._version = self._version_on_disk()
        self.past: dict[str, LastRun] = {}
        with suppress(*UNREADABLE), open(f"{self._root}/{STATE}/history", "rb") as file:
            self.past = msgspec.msgpack.decode(file.read(), type=dict[str, LastRun])

    def _version_on_disk(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = os.stat(f"{self._root}/{STATE}/history")
            return status.st_ino, status.st_mtime_ns
        return None

    def ordered(self, found: Iterable[Found]) -> list[Found]:
        """Failures first, then new entries, then the slowest."""

        def rank(each: Found) -> tuple[int, float]:
            past = self.past.get(each.id)
            return (1, 0) if past is None else (0 if past.failed else 2, -round(past.seconds, 2))

        return sorted(found, key=rank)

    def failed(self, entry: str) -> bool:
        return entry in self.past and self.past[entry].failed

    @property
    def is_writable(self) -> bool:
        """If not, later runs could not record their failures, and what it says is stale."""
        return os.access(
            f"{self._root}/{STATE}", os.W_OK, effective_ids=os.access in os.supports_effective_ids
        )

    def save(self, results: Iterable[Result], thoroughness: Thoroughness, *, partial: bool) -> None:
        """Record results. The passes of a `partial` run clear no failure."""
        if self._version != self._version_on_disk():
            # Another run, such as another shard, ended meanwhile.
            self._read()
        for result in results:
            past = self.past.get(result.id)
            earlier = (past.thoroughness or Thoroughness()) if past and past.failed else None
            if result.findings:
                most = (
                    Thoroughness._make(map(max, thoroughness, earlier)) if earlier else thoroughness
                )
                self.past[result.id] = LastRun(True, result.seconds, most)
                continue
            in_part = partial or any(each.missing for each in result.variants)
            stays = earlier and (in_part or not thoroughness.covers(earlier))
            if not (stays or partial or result.status == "skipped"):
                self.past[result.id] = LastRun(False, result.seconds)
        try:
            write_state(self._root, "history", msgspec.msgpack.encode(self.past))
        except OSError:
            # An old history would hide the failures that could not be recorded.
            with suppress(OSError):
                os.unlink(f"{self._root}/{STATE}/history")


def state_folder(root: str) -> str:
    """The path of .conform/, which is made on first use and keeps itself out of git."""
    folder = f"{root}/{STATE}"
    os.makedirs(folder, exist_ok=True)
    with suppress(OSError), open(f"{folder}/.gitignore", "rb") as file:
        if file.read() == _IGNORE_ALL:
            return folder
    _write(f"{folder}/.gitignore", _IGNORE_ALL)
    return folder


def write_state(root: str, name: str, data: bytes) -> None:
    _write(f"{state_folder(root)}/{name}", data)


def _write(path: str, data: bytes) -> None:
    write_atomically(path, data, f"{path}.{os.getpid()}", durable=False)
