"""The lines that only one side prints, whatever their numbers and their places.

A diff may pair such a line with a neighbour that varies, and the pair then never repeats.
"""

import re
from collections import Counter

from msgspec import Struct

from conform.model.causes import Difference
from conform.model.entry import Entry
from conform.sweep.comparing import Part, Values, differences_in

_NUMBER = re.compile(rb"\d+")


class LoneLines(Struct, frozen=True):
    old: Counter[bytes]
    new: Counter[bytes]

    @staticmethod
    def of(values: Values) -> "LoneLines":
        old, new = (Counter(_NUMBER.sub(b"0", text or b"").splitlines()) for text in values)
        return LoneLines(old - new, new - old)

    def __and__(self, other: "LoneLines") -> "LoneLines":
        return LoneLines(self.old & other.old, self.new & other.new)

    def differences(self, part: Part, values: Values, entry: Entry) -> list[Difference]:
        """JSON is compared by its paths, which no neighbour disturbs."""
        step = next((step for step in entry.steps if step.name == part.step), None)
        if not (step and part.target) or step.mode(part.target) == "json":
            return []
        old, new = _taken(self.old, values[0]), _taken(self.new, values[1])
        return list(differences_in(part, (old, new), entry)) if old != new else []


def _taken(wanted: Counter[bytes], text: bytes | None) -> bytes:
    left, lines = wanted.copy(), []
    for line in (text or b"").splitlines():
        blanked = _NUMBER.sub(b"0", line)
        if left[blanked] > 0:
            left[blanked] -= 1
            lines.append(line + b"\n")
    return b"".join(lines)
