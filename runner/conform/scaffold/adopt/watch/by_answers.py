"""Suites with one test for each file of expected output, whatever its inputs are called."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence

from conform.model.start import Start
from conform.scaffold.adopt.survey import Survey, suffix_of
from conform.scaffold.adopt.watch.answers import gist
from conform.scaffold.adopt.watch.placing import Mention, Placed, Placer, reads_a_descriptor
from conform.scaffold.adopt.watch.running import Watched
from conform.system.paths import relpath

_MOST_ALIKE = 200
_Choice = tuple[tuple[bool, ...], int, str]
"""How well a file fits a start, that start's number with a minus, and the file."""


def answered_starts(survey: Survey, watched: Watched) -> dict[str, Start]:
    """For each file that holds what a start printed, and is no input, that start."""
    placer, starts = Placer(survey, watched), _watchable(watched)
    inputs = [{placer.real(start, path) for path in start.read} for start in starts]
    given = {start.stdin for start in starts}
    free = {f"{survey.top}/{name}" for name in survey.files}.difference(watched.rewritten, *inputs)
    by_gist: dict[bytes, list[str]] = {}
    for path in sorted(free):
        if (data := survey.bytes_at(path)) not in given:
            by_gist.setdefault(gist(data), []).append(path)
    choices = []
    for number, (start, read) in enumerate(zip(starts, inputs, strict=True)):
        for path in by_gist.get(gist(start.stdout), [])[:_MOST_ALIKE]:
            fit = _fit(path, start, read)
            # Any silence fits an empty file, so that must be named after the start.
            if start.stdout.strip() or all(fit):
                is_exact = survey.bytes_at(path) == start.stdout
                choices.append(((*fit, is_exact), -number, path))
    return _matched(choices, starts)


def namesakes(survey: Survey, watched: Watched, answered: dict[str, Start]) -> dict[str, Start]:
    """Further answers, known by their names alone. A runner may filter what it compares."""
    placer, taken = Placer(survey, watched), {start.name for start in answered.values()}
    starts = [start for start in _watchable(watched) if start.name not in taken]
    suffixes, choices = set(map(suffix_of, answered)), []
    for number, start in enumerate(starts):
        read = {placer.real(start, path) for path in start.read}
        named = {_stem(path) + suffix for path in read for suffix in suffixes}
        for path in (named & survey.known_files).difference(answered, read, watched.rewritten):
            choices.append((_fit(path, start, read), -number, path))
    return _matched(choices, starts)


def _watchable(watched: Watched) -> list[Start]:
    starts = (start for start in watched.starts if "stdout" not in start.unseen)
    return [start for start in starts if not reads_a_descriptor(start)]


def _matched(choices: Iterable[_Choice], starts: Sequence[Start]) -> dict[str, Start]:
    """Each file and each start at most once, the best fits first."""
    answered, taken = dict[str, Start](), set[int]()
    for _, number, path in sorted(choices, reverse=True):
        if path not in answered and number not in taken:
            answered[path] = starts[-number]
            taken.add(number)
    return answered


def _fit(path: str, start: Start, read: Collection[str]) -> tuple[bool, bool]:
    """Whether the file has the name of an input, and whether an argument ends in its ending."""
    ending = re.escape(suffix_of(path)[1:] or "/")
    is_asked_for = any(re.search(rf"{ending}$", word) for word in start.arguments)
    return _stem(path) in map(_stem, read), is_asked_for


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def groups_by_answer(
    survey: Survey, watched: Watched, answered: dict[str, Start]
) -> dict[str, dict[str, list[Placed]]]:
    """Each answer is a case. Those with one ending, that lie beside their inputs, are a group."""
    placer, groups = Placer(survey, watched), dict[str, dict[str, list[Placed]]]()
    for path, start in sorted(answered.items()):
        stems = {_stem(placer.real(start, name)) for name in start.read}
        ending = suffix_of(path)[1:] if _stem(path) in stems else ""
        folder = posixpath.normpath(f"{relpath(posixpath.dirname(path), survey.top)}/{ending}")
        cases = groups.setdefault(folder.removesuffix("."), {})
        cases[path] = [Placed(start, Mention(path, "answer"))]
    return groups
