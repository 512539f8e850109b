"""The lines that only one side prints in every run, whatever varies within and around them.

A diff may pair such a line with a neighbour that varies, and the pair then never repeats.
"""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from conform.model.causes import Difference
from conform.model.entry import Entry
from conform.sweep.comparing import Part, Values, differences_in

_NUMBER, _WORD = re.compile(rb"\d+"), re.compile(rb"\w+")


def lasting_differences(part: Part, runs: Sequence[Values], entry: Entry) -> list[Difference]:
    """JSON is compared by its paths, which no neighbour disturbs."""
    step = next((step for step in entry.steps if step.name == part.step), None)
    if not (step and part.target) or step.mode(part.target) == "json":
        return []
    blanker = _Blanker(runs)
    olds, news = ([blanker.count(run[side]) for run in runs] for side in (0, 1))
    old = blanker.taken(reduce(operator.and_, map(operator.sub, olds, news)), runs[0][0])
    new = blanker.taken(reduce(operator.and_, map(operator.sub, news, olds)), runs[0][1])
    return list(differences_in(part, (old, new), entry)) if old != new else []


class _Blanker:
    """It blanks numbers, and the words that no side has in every run, such as a temporary name."""

    def __init__(self, runs: Sequence[Values]) -> None:
        olds, news = ([_words_of(run[side]) for run in runs] for side in (0, 1))
        self._steady = set.intersection(*olds) | set.intersection(*news)

    def _blanked(self, line: bytes) -> bytes:
        return _WORD.sub(self._word, _NUMBER.sub(b"0", line))

    def _word(self, match: re.Match[bytes]) -> bytes:
        return match[0] if match[0] in self._steady else b"0"

    def count(self, text: bytes | None) -> Counter[bytes]:
        return Counter(map(self._blanked, (text or b"").splitlines()))

    def taken(self, wanted: Counter[bytes], text: bytes | None) -> bytes:
        left, lines = wanted.copy(), []
        for line in (text or b"").splitlines():
            blanked = self._blanked(line)
            if left[blanked] > 0:
                left[blanked] -= 1
                lines.append(line + b"\n")
        return b"".join(lines)


def _words_of(text: bytes | None) -> set[bytes]:
    return set(_WORD.findall(_NUMBER.sub(b"0", text or b"")))
