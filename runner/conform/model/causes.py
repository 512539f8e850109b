"""Causes: keys for "the same thing went wrong". judge/causes/ computes them from whole values."""

from typing import Literal

from msgspec import Struct

from conform.common.files import digest
from conform.common.text import clip, visible

Kind = Literal["crash", "diagnostic", "lines", "rewrite", "status", "count", "other"]
BREAKDOWNS = ("crashed", "timed-out")
"""The codes of faults that are wrong whatever the input is."""
_WIDTH = 300


class Cause(Struct, frozen=True):
    id: str
    """A hash of the whole key, so it is the same in every run."""
    kind: Kind
    text: str
    """It is for people, and may be cut."""

    @classmethod
    def of(cls, kind: Kind, text: str, key: object = None) -> "Cause":
        """The text is its key, unless it has another."""
        whole = ascii(text if key is None else key)
        return cls(digest(whole)[:12], kind, visible(clip(text, _WIDTH)))


class Difference(Struct, frozen=True):
    """One place where a cause shows."""

    cause: Cause | None
    """None for one that only a proof tells from another."""
    old: str | None = None
    new: str | None = None
    """What was expected there and what came, with nothing blanked. None is nothing at all."""
    exact: str = ""
    """What `reduce` must keep of it, wherever in the input it comes to stand."""
    code: str = ""
    """That of its finding, where one mismatch has findings of several codes."""
    line: int | None = None
    """Where it starts, in a rewritten file."""


class Hits(Struct, frozen=True, omit_defaults=True):
    """How often one finding shows a cause, with the first place as a short example."""

    cause: Cause
    count: int
    old: str | None = None
    new: str | None = None
    size: int = 0
    line: int | None = None
    source: str = ""
    """In a sweep: the bytes of the example's file, and the number and the text of its line."""


class Symptom(Struct, frozen=True, order=True):
    """A difference as a proof compares it between two runs, with no name or number blanked."""

    code: str
    step: str
    what: str = ""
    unplaced: str = ""
    """The same without the line numbers of the subject's own source."""

    def __str__(self) -> str:
        head = f"{self.code} in step {self.step}" if self.step else self.code
        return f"{head}: {self.what}" if self.what else head

    def in_any_revision(self) -> "Symptom":
        """Each commit may move the lines of the subject's source."""
        return Symptom(self.code, self.step, self.unplaced or self.what)
