"""How the engine and the use cases say what is going on. They print nothing themselves."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from conform.model.findings import Finding
from conform.model.results import Result
from conform.model.subject import Identity


class Progress(Protocol):
    """Each method does nothing by default, so a subclass overrides only what it shows."""

    def busy(self, doing: str) -> AbstractContextManager[object]:
        """Something slow, such as a build, goes on during the block."""
        return nullcontext()

    def counting(self, total: int, doing: str) -> AbstractContextManager[object]:
        """`advance` is called this many times during the block."""
        return nullcontext()

    def advance(self, *, failed: bool = False) -> None:
        return None

    def subject_ready(self, identity: Identity) -> None:
        return None

    def reusing_build(self, commit: str) -> None:
        return None

    def result(self, result: Result) -> None:
        """An entry has its final result."""
        return

    def findings(self, findings: Iterable[Finding]) -> None:
        """There are findings that belong to no one entry."""
        return

    def note(self, message: str) -> None:
        return None


class Silent(Progress):
    """Shows nothing."""
