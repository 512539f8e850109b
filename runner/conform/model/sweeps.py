"""What the report of a sweep has beside its hits, which are one result for each file."""

from typing import NamedTuple

from msgspec import Struct

SHARED = "Failures that both sides share"
BASE_TOO = "; the base "
"""In a hit's message, this comes before how the base fails on the same file."""
UNSTABLE = "Unstable output, which is no hit by itself"
LINKS = "Links that were left out, since they lead out of their project"
WITHOUT_FILES = "Projects in which `match` selects nothing"
"""The titles of its sections."""
NOTHING_SWEPT = "nothing-swept"


class SweepDetails(Struct, frozen=True):
    """The `details` of its JSON report, apart from the causes."""

    projects: dict[str, int] = {}
    """How many files were swept in each."""
    sections: dict[str, list[tuple[str, str]]] = {}
    options: list[str] = []
    """Those that repeat it."""
    base: str | None = None
    """The commit or the version of the base, as far as it has one."""


class Progressed(NamedTuple):
    """A project that has been swept."""

    name: str
    files: int
    hits: int
    left: int
    """How many projects are still to come."""
