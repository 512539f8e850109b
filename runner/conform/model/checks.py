"""What every form of answer can do. The forms themselves lie in forms/.

A check says what must happen in a step. A dialect is a check that is read from the package's own
files, and it may give the entry its steps too. Each method has a default for a form that has no
part in that job.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

from msgspec import Struct

from conform.model.diagnostics import Refuses
from conform.model.entry import Entry
from conform.model.goldens import Target
from conform.model.mismatches import Mismatch, SourceDiffers
from conform.model.observation import Observation
from conform.model.step import Step
from conform.model.tree import Blob

Answers = dict[str, Blob | None]
"""New files, by the paths that they have in an entry with no configurations. None removes one."""
Moves = Callable[[str, int], int | None]
"""It gives the new number of a line in a file of the package, or None if that is unknown."""


class StepRun(Struct, frozen=True):
    """A step that has run, as every check sees it."""

    entry: Entry
    step: Step
    seen: Observation
    refuses: Refuses | None = None
    """The listed codes, if this is the step that has to print them."""
    diagnostics: Sequence[tuple[Target, re.Match[str]]] = ()
    """Each match of the [refusal] pattern with its stream, if the step reads diagnostics."""
    is_refused: bool = False
    """Whether one of those has a level that refuses."""


class Alarm(Struct, frozen=True):
    """A crash report or a usage message. It fails its step unless a check spells it out."""

    stream: Target
    words: str
    """The part of it that does not vary."""
    line: str
    pattern: re.Pattern[str]
    is_crash: bool


class Recording(Struct, frozen=True):
    """What a bless is recording."""

    is_first: bool
    """Whether there is no answer yet."""
    overlay: str | None = None
    """The variant whose goldens these are."""
    value: str | None = None
    """The variant's value, which goldens spell as `[VALUE]`."""
    listed: bytes | None = None
    """The text of refuses.txt, if its codes may change."""


class Declined(ValueError):
    """No edit can make this result the right one. With no reason, the findings say enough."""


class Check(Struct, frozen=True):
    @classmethod
    def read(cls, entry: Entry) -> Self:
        """The check of an entry that uses this form. It may raise a Fault."""
        return cls()

    def states_an_answer(self, entry: Entry) -> bool:
        """Whether it says enough to be an entry's only golden."""
        return False

    def advice(self, entry: Entry) -> str:
        """What to write in an entry that has no answer yet."""
        return ""

    def judge(self, run: StepRun) -> Iterable[Mismatch]:
        """It is asked about every step that ran to its end."""
        raise NotImplementedError

    def spells_out(self, run: StepRun, alarm: Alarm) -> bool:
        """Whether it says that this message is the intended answer."""
        return False

    def propose(
        self, run: StepRun, mismatches: Sequence[Mismatch], recording: Recording
    ) -> Answers:
        """The files that would make the step pass. It raises Declined if none could."""
        return {}

    def follow(self, entry: Entry, moves: Moves) -> Entry:
        """The entry with this check carried over to a package that a variant has changed."""
        return entry


class Statement(Struct, frozen=True):
    """One thing that a source file says to conform."""

    file: str
    """Its path in the package."""
    line: int
    text: str
    """Its fingerprint, which stays the same when it moves. Provenance is a line of a README."""
    role: Literal["answer", "setting", "provenance"] = "answer"
    """A bless may change only an answer."""
    stream: str = ""
    """The stream whose golden it is a line of, if any."""
    code: str = ""
    """The code of a diagnostic that it requires in the entry's configuration, if any."""


class Rewrite(NamedTuple):
    """The new text of a source file."""

    data: bytes
    labels: Iterable[str] = ()
    """Those of the changes to its own answers. A golden's labels are worked out for it."""
    goldens: Iterable[str] = ()
    """The goldens that stand in it and have changed."""


Differences = Mapping[str | None, Sequence[SourceDiffers]]
"""What each configuration that ran asks of the source."""


class Dialect(Check, frozen=True):
    """A variant that has an answer of its own supersedes it."""

    noun: ClassVar[str]
    """What messages call a file or a statement of it."""
    label: ClassVar[str] = "pinned"
    """The label of a bless that changes one of its answers."""
    gives_steps: ClassVar[bool] = False
    """Whether its steps take the place of all others."""

    def steps(self, entry: Entry, defaults: Mapping[str, Any]) -> tuple[Step, ...]:
        """It is asked only if it `gives_steps`. `defaults` has the keys of [defaults]."""
        raise NotImplementedError

    def apply(self, entry: Entry, config: str | None) -> Entry:
        """Settle what it says of the entry's steps and goldens. It may raise a Fault."""
        return entry

    def statements(self) -> Iterable[Statement]:
        raise NotImplementedError

    def input_in(self, entry: Entry, name: str) -> list[str] | None:
        """The lines of a file, less what is only said to conform. None if it does not read it."""
        raise NotImplementedError

    def answer_start(self, entry: Entry, name: str, line: str) -> int | None:
        """The column at which a statement starts in a line, which `reduce` then leaves whole."""
        return None

    def can_hold(self, entry: Entry, golden: str) -> bool:
        """Whether a golden that has no file could be written in the source."""
        return False

    def states_after(self, entry: Entry, differences: Sequence[SourceDiffers]) -> bool:
        """Whether it will state an answer once it is rewritten, leaving its goldens aside."""
        return self.states_an_answer(entry)

    def silence(self, entry: Entry, *, has_room: bool) -> SourceDiffers | None:
        """A request to say that nothing is printed. `has_room` is whether a golden could."""
        return None

    def rewrite(self, entry: Entry, asked: Differences, goldens: Answers) -> dict[str, Rewrite]:
        """The new source, by path in the package. It raises Declined if it cannot say this.

        `asked` may hold the differences of other dialects too.
        """
        return {}


def dialects_of(entry: Entry) -> list[Dialect]:
    return [check for check in entry.checks if isinstance(check, Dialect)]


def statements_of(entry: Entry) -> list[Statement]:
    return [statement for dialect in dialects_of(entry) for statement in dialect.statements()]


def input_in(entry: Entry, name: str) -> list[str] | None:
    """The lines of a file, less its answers. None if no dialect reads it."""
    dialects = sorted(dialects_of(entry), key=lambda dialect: not dialect.gives_steps)
    for dialect in dialects:
        if (lines := dialect.input_in(entry, name)) is not None:
            return lines
    return None
