"""Suites with one test for each file of expected output, whatever its inputs are called."""

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from conform.common.text import some
from conform.model.start import Start
from conform.scaffold.adopt.survey import Survey, suffix_of
from conform.scaffold.adopt.watch.answers import gist
from conform.scaffold.adopt.watch.placing import Mention, Placed, Placer, reads_a_descriptor
from conform.scaffold.adopt.watch.running import Watched
from conform.system.paths import relpath

_MOST_ALIKE = 200
_MOST_RIVALS = 8
Answered = dict[str, list[Start]]
"""For each file, the starts that it may be the answer of. It is held against all of them."""


class _Choice(NamedTuple):
    fit: tuple[bool, bool]
    path: str
    start: Start


def answered_starts(survey: Survey, watched: Watched) -> Answered:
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
    for start, read in zip(starts, inputs, strict=True):
        for path in by_gist.get(gist(start.stdout), [])[:_MOST_ALIKE]:
            fit = _fit(path, start, [*read, *placer.piped(start)])
            # Any silence fits an empty file, so that must be named after the start.
            if start.stdout.strip() or (all(fit) and _stem(path) in map(_stem, read)):
                choices.append(_Choice(fit, path, start))
    return _matched(choices)


def namesakes(survey: Survey, watched: Watched, answered: Answered) -> Answered:
    """Further answers, known by their names alone. A runner may filter what it compares."""
    placer, taken = Placer(survey, watched), names_of(answered)
    starts = [start for start in _watchable(watched) if start.name not in taken]
    suffixes, choices = set(map(suffix_of, answered)), []
    for start in starts:
        read = {placer.real(start, path) for path in start.read}
        named = {_stem(path) + suffix for path in read for suffix in suffixes}
        for path in (named & survey.known_files).difference(answered, read, watched.rewritten):
            choices.append(_Choice(_fit(path, start, read), path, start))
    return _matched(choices)


def names_of(answered: Answered) -> set[str]:
    return {start.name for starts in answered.values() for start in starts}


def _watchable(watched: Watched) -> list[Start]:
    starts = (start for start in watched.starts if "stdout" not in start.unseen)
    return [start for start in starts if not reads_a_descriptor(start)]


def _matched(choices: Sequence[_Choice]) -> Answered:
    """The best fits come first. A start is used up only by a file that has no other as good."""
    answered, taken = Answered(), set[str]()
    for fit in sorted({choice.fit for choice in choices}, reverse=True):
        rivals: dict[str, dict[str, Start]] = {}
        for _, path, start in (choice for choice in choices if choice.fit == fit):
            if path not in answered and start.name not in taken:
                command = repr((start.label, start.arguments, start.stdin, start.cwd))
                rivals.setdefault(path, {}).setdefault(command, start)
        answered |= {path: list(starts.values()) for path, starts in rivals.items()}
        taken.update(answered[path][0].name for path in rivals if len(rivals[path]) == 1)
    return answered


def _fit(path: str, start: Start, read: Collection[str]) -> tuple[bool, bool]:
    """Whether the file is named after an input and, if so, whether an argument has its ending."""
    ending = re.escape(suffix_of(path)[1:] or "/")
    is_asked_for = any(re.search(rf"{ending}$", word) for word in start.arguments)
    leads = tuple(_stem(name) + sign for name in read for sign in "._-")
    is_named = path.startswith(leads) or path in map(_stem, read)
    return is_named, is_named and is_asked_for


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def told_apart(survey: Survey, answered: Answered) -> Answered:
    """Those that do not fit too many starts. The summary names all that fit several."""
    several = [survey.shown(path) for path, starts in answered.items() if len(starts) > 1]
    kept = {path: starts for path, starts in answered.items() if len(starts) <= _MOST_RIVALS}
    if several:
        fate = "each is held against all" if kept == answered else "some fit too many to be cases"
        survey.lost.append(f"several starts print the text of {some(several, 2)}; {fate}")
    return kept


def groups_by_answer(
    survey: Survey, watched: Watched, answered: Answered
) -> dict[str, dict[str, list[Placed]]]:
    """Each answer is a case. Those with one ending, that lie beside their inputs, are a group."""
    placer, groups = Placer(survey, watched), dict[str, dict[str, list[Placed]]]()
    for path, starts in sorted(answered.items()):
        stems = {_stem(placer.real(start, name)) for start in starts for name in start.read}
        ending = suffix_of(path)[1:] if _stem(path) in stems else ""
        # The cases of a group must all have the steps that its goldens are for.
        ending += f"/{len(starts)}-starts" if starts[1:] else ""
        folder = posixpath.normpath(f"{relpath(posixpath.dirname(path), survey.top)}/{ending}")
        cases = groups.setdefault(folder.removesuffix("."), {})
        cases[path] = [Placed(start, Mention(path, "answer")) for start in starts]
    return groups
