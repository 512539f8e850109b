"""Which case each start of the subject was for."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from conform.common.files import is_inside
from conform.common.text import clip, shell_line
from conform.model.start import Start
from conform.scaffold.adopt.companions import INPUTS, kind_of
from conform.scaffold.adopt.survey import Survey, suffix_of
from conform.scaffold.adopt.watch.running import Watched
from conform.system.paths import joinpath, normpath

_PATH = re.compile(r"[\w./@+-]+")


class Mention(NamedTuple):
    """A way in which a start may be about a file or a folder of the suite."""

    case: str
    """Its absolute path in the real checkout."""
    way: Literal["argument", "stdin", "product", "folder", "answer"]
    """`product` is a file that an earlier start wrote for it. An `answer` holds what it printed."""
    spelling: str = ""
    """The text in the arguments that stands for it."""


class Placed(NamedTuple):
    start: Start
    mention: Mention


def shown(start: Start) -> str:
    return f"`SUBJECT {clip(shell_line(start.arguments), 80)}`"


def reads_a_descriptor(start: Start) -> bool:
    """What a shell gives it through `<(...)` cannot be seen, and so cannot be given again."""
    return any(re.search(r"/(?:dev|proc/self)/fd/\d\d", word) for word in start.arguments)


class Placer:
    def __init__(self, survey: Survey, watched: Watched) -> None:
        self._survey, self._watched = survey, watched
        self._files = {f"{survey.top}/{name}" for name in survey.candidates}
        self._files -= {survey.subject_file or ""}

    def real(self, start: Start, path: str) -> str:
        """Where a path that a start names would be in the real checkout."""
        whole, (top, copy) = normpath(joinpath(start.cwd, path)), self._watched[1:3]
        return top + whole[len(copy) :] if is_inside(whole, copy) else whole

    def piped(self, start: Start) -> list[str]:
        """The files of the suite that hold just what a start got on stdin."""
        return self._by_content.get(start.stdin, []) if start.stdin else []

    def placed(self) -> tuple[dict[str, list[Placed]], list[Start]]:
        """The starts of each case, and those that are of none."""
        starts = self._watched.starts
        mentions = [list(dict.fromkeys(self._mentions(start))) for start in starts]
        shared = Counter(case for own in mentions for case in {mention.case for mention in own})
        suffixes = Counter(suffix_of(case) for case in shared)
        cases: dict[str, list[Placed]] = {}
        products: dict[str, str] = {}
        unplaced = []

        def doubt(mention: Mention) -> tuple[object, ...]:
            """A file that many starts name is a helper. Of equal inputs, each is taken once."""
            suffix, is_taken = suffix_of(mention.case), mention.case in cases
            is_answer = bool(kind_of(suffix)) or (mention.way == "stdin" and suffix[1:] in INPUTS)
            is_helper = mention.way == "argument" and shared[mention.case] * 2 > len(starts) > 2
            is_again = mention.way == "stdin" and is_taken
            ways = ("argument", "stdin", "product", "folder")
            order = ways.index(mention.way)
            return (
                is_helper,
                order == 3,
                is_answer,
                order,
                -suffixes[suffix],
                is_again,
                shared[mention.case],
            )

        for start, own in zip(starts, mentions, strict=True):
            earlier = (products.get(self.real(start, path)) for path in start.read)
            own = [Mention(case, "product") for case in earlier if case][:1] + own
            if _is_of_no_case(start, own, shared):
                unplaced.append(start)
                continue
            best = min(own, key=doubt)
            cases.setdefault(best.case, []).append(Placed(start, best))
            written = (self.real(start, path) for path in start.written)
            products |= {path: best.case for path in written if path not in self._files}
        return {case: _in_order(cases[case]) for case in sorted(cases)}, unplaced

    def _mentions(self, start: Start) -> Iterator[Mention]:
        for word in start.arguments:
            for text in dict.fromkeys([word, word.partition("=")[2], *_PATH.findall(word)]):
                if text and (path := self.real(start, text)) in self._files:
                    yield Mention(path, "argument", text)
                    break
                if text and self._is_folder_of_a_case(self.real(start, text)):
                    yield Mention(self.real(start, text), "folder", text)
                    break
        for text, data in start.read.items():
            if self.real(start, text) not in self._survey.known_files:
                yield from (Mention(c, "argument", text) for c in self._origins(text, data))
        if start.stdin or (start.stdin == b"" and not start.read):
            alike = self._holding(start.stdin)
            near = [case for case in alike if posixpath.dirname(case) == self.real(start, ".")]
            yield from (Mention(case, "stdin") for case in near or alike)
        if self._is_folder_of_a_case(cwd := self.real(start, ".")):
            yield Mention(cwd, "folder")

    def _is_folder_of_a_case(self, path: str) -> bool:
        top = self._survey.top
        return path != top and is_inside(path, top) and bool(self._survey.files_in.get(path))

    def _origins(self, path: str, data: bytes) -> list[str]:
        """The files that a runner may have made this one from."""
        named = self._by_name.get(posixpath.basename(path), [])
        if len(named) > 1:
            below = [case for case in named if path.endswith(case[len(self._survey.top) :])]
            named = below or [case for case in self._holding(data) if case in named]
        return named or (self._holding(data) if data.strip() else [])

    def _holding(self, data: bytes) -> list[str]:
        """The files that are this text or, if none is, the one that has it as a part."""
        if equal := self._by_content.get(data):
            return equal
        if not (part := data.strip()):
            return []
        having = [
            paths for text, paths in self._by_content.items() if text.lstrip().startswith(part)
        ]
        having = having or [paths for text, paths in self._by_content.items() if part in text]
        cases = [path for paths in having for path in paths]
        return cases if len(cases) <= 3 else []

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted(self._files):
            index.setdefault(os.path.basename(path), []).append(path)
        return index

    @cached_property
    def _by_content(self) -> dict[bytes, list[str]]:
        index: dict[bytes, list[str]] = {}
        for path in sorted(self._files):
            index.setdefault(self._survey.bytes_at(path), []).append(path)
        return index


def _in_order(starts: list[Placed]) -> list[Placed]:
    """Each start at most twice, as with a cold cache and a warm one.

    Those that a runner made side by side have no order, so get a fixed one.
    """
    times, kept = Counter[str](), []
    for one in starts:
        key = repr((one.start.label, one.start.arguments, one.start.stdin, one.start.env))
        times[key] += 1
        if times[key] <= 2:
            kept.append(one)
    starts = kept
    if any(later.start.began < one.start.ended for one, later in pairwise(starts)):
        starts.sort(key=lambda one: (len(" ".join(one.start.arguments)), one.start.arguments))
    return starts


def _is_of_no_case(start: Start, mentions: list[Mention], shared: Counter[str]) -> bool:
    return not mentions or _is_batch(mentions, shared) or reads_a_descriptor(start)


def _is_batch(mentions: list[Mention], shared: Counter[str]) -> bool:
    """Whether one start was given many cases, each of which no other start names."""
    own = {m.spelling: m.case for m in mentions if m.way == "argument" and shared[m.case] == 1}
    return any(times > 2 for times in Counter(map(suffix_of, own.values())).values())
