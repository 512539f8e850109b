"""Editing some lines of a text, and leaving every other byte as it is."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate

from conform.common.changes import changes
from conform.common.text import encode, text_of_file, with_text

_LINE_END = re.compile(r"(\r?\n)")


class Lines:
    """A text's lines, without their ends. They are numbered from 1, and edits renumber none."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        parts = _LINE_END.split(text_of_file(data))
        self.texts, self._ends = parts[::2], parts[1::2]
        self._is_open = bool(self.texts[-1])
        """Whether the last line has no end."""
        if self._is_open:
            self._ends.append(self._ends[-1] if self._ends else "\n")
        else:
            self.texts.pop()
        self._replaced: dict[int, str | None] = {}
        self._added: dict[int, list[str]] = {}
        self._shifts: list[int] = []
        """The lines gained up to the end of each line. It is worked out when first needed."""

    def __getitem__(self, number: int) -> str:
        """A line as it is now. A removed one is empty."""
        return self._replaced.get(number, self.texts[number - 1]) or ""

    def replace(self, number: int, text: str | None) -> None:
        """None removes the line."""
        if self._is_removed(number) != (text is None):
            self._shifts = []
        self._replaced[number] = text

    def add_after(self, number: int, *texts: str) -> None:
        if texts:
            self._shifts = []
            self._added.setdefault(number, []).extend(texts)

    def rewrite(self, numbers: Sequence[int], new: Sequence[str], after: int) -> None:
        """Turn the lines with these numbers into `new`. If there are none, it goes `after` that."""
        old, gained = [self[number] for number in numbers], 0
        for change in changes(joined(old), joined(new)):
            start = change.line - 1
            end = start + len(change.removed)
            texts = iter(new[start + gained : start + gained + len(change.added)])
            for number in numbers[start:end]:
                self.replace(number, next(texts, None))
            self.add_after(numbers[end - 1] if end else after, *texts)
            gained += len(change.added) - len(change.removed)

    def moved(self, number: int) -> int:
        """The number that a line has after the edits."""
        if number < 1:
            return number
        if not self._shifts:
            self._shifts = list(accumulate(map(self._gain, range(len(self.texts) + 1))))
        return number + self._shifts[min(number - 1, len(self.texts))]

    def _gain(self, number: int) -> int:
        return len(self._added.get(number, ())) - self._is_removed(number)

    def _is_removed(self, number: int) -> bool:
        return self._replaced.get(number, "") is None

    def edited(self) -> bytes:
        parts, end = [], self._ends[0] if self._ends else "\n"
        for number in range(len(self.texts) + 1):
            if number and not self._is_removed(number):
                end = self._ends[number - 1]
                parts += [self[number], end]
            for added in self._added.get(number, ()):
                parts += [added, end]
        if self._is_open and parts and parts[-2]:
            parts.pop()
        return with_text(self._data, "".join(parts))


def joined(texts: Iterable[str]) -> bytes:
    """The bytes of some lines, each ended by LF."""
    return encode("".join(f"{text}\n" for text in texts))
