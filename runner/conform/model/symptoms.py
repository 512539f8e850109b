"""What went wrong in a run, in a form that can be compared with another run's."""

import re

from msgspec import Struct
from msgspec.structs import replace

BREAKDOWNS = ("crashed", "timed-out")
"""The codes of faults that are wrong whatever the input is."""


class Symptom(Struct, frozen=True, order=True):
    """Equal symptoms are the same fault, wherever in the input it now stands."""

    code: str
    step: str
    what: str = ""
    """What tells it from others of its code, such as a crash's innermost frames."""
    unplaced: str = ""
    """The same with no line number of the subject's own source."""

    def __str__(self) -> str:
        head = f"{self.code} in step {self.step}" if self.step else self.code
        return f"{head}: {self.what}" if self.what else head

    def in_any_revision(self) -> "Symptom":
        """Without the line numbers of the subject's own source, which each commit may move."""
        if self.code != "crashed":
            return replace(self, what=self.unplaced or self.what, unplaced="")
        return replace(self, what=re.sub(r"(?<=\w):\d+", "", self.what))
