"""Diagnostics: those that a step printed, and those that an entry expects."""

import re
from collections.abc import Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from conform.model.goldens import Goldens
from conform.model.schema.cases import Match
from conform.model.schema.steps import Expect

MESSAGE_ADVICE = 'if the subject has no codes, write its message in double quotes: "no such name"'
UNCODED = "uncoded"
"""The code by which a diagnostic that has none is listed."""


class Diagnostic(Struct, frozen=True):
    code: str = ""
    path: str | None = None
    line: int | None = None
    level: str = ""
    message: str = ""
    column: int | None = None
    is_placeless: bool = False
    """Whether it has no line in the package."""

    def __str__(self) -> str:
        """The code and the place, as refuses.txt spells them."""
        if not self.path:
            return self.code
        if self.line is None:
            return f"{self.code}@{self.path}"
        if self.column is None:
            return f"{self.code}@{self.path}:{self.line}"
        return f"{self.code}@{self.path}:{self.line}:{self.column}"

    @property
    def wording(self) -> str:
        """The level, the code and the message, as a compiler spells them."""
        head = f"{self.level}[{self.code}]" if self.code else self.level
        return ": ".join(filter(None, (head, self.message))) or "a diagnostic"


class Expected(Diagnostic, frozen=True):
    """A diagnostic that must be printed. Whatever is empty in it is left open."""

    match: Match = "contains"
    optional: bool = False
    one_of: str = ""
    """Exactly one of those with this tag must be printed."""
    some_of: str = ""
    """At least one of those with this tag must be printed."""

    was_first: bool = False
    """It has moved from line 1, where tools also put what concerns the whole file."""

    def moved_to(self, line: int | None) -> Self:
        """A variant that changes a file may move its columns, and nothing follows those."""
        return replace(self, line=line, column=None, was_first=self.was_first or self.line == 1)

    def has_message(self, printed: str) -> bool:
        if self.match == "pattern":
            return bool(re.search(self.message, printed))
        if self.match == "whole" and self.message:
            return self.message == printed
        return self.message in printed

    @property
    def tag(self) -> str:
        return self.one_of or self.some_of


class RefusalChecks(Struct, frozen=True):
    goldens: Goldens = {}
    expect: Mapping[str, tuple[Expect, ...]] = {}
    """The keys are the names of steps."""


class Refuses(Struct, frozen=True):
    """The diagnostics that a package must be refused with, and by which step."""

    codes: tuple[Expected, ...]
    further: bool = False
    """Whether other diagnostics are allowed beside those."""
    path: str = ""
    """The file that lists the codes."""
    step: str = ""
    """The step that must refuse."""
    exit: tuple[int, ...] = ()
    other_steps: tuple[str, ...] = ()
    """Steps that may refuse in its place, which ends the entry."""
    instead: RefusalChecks | None = None
    """If given, what a step that refuses is held to in place of its usual checks."""
    messages: tuple[str, ...] = ()
    """Texts that the refusal must have."""

    @property
    def is_empty(self) -> bool:
        return not (self.codes or self.messages)

    @property
    def has_only_messages(self) -> bool:
        """Such a list says nothing about codes, so it needs no [refusal]."""
        return bool(self.messages) and not self.codes
