"""Holding the diagnostics that a step printed against the listed ones."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from conform.common.content import TooLarge
from conform.judge.output import find_all
from conform.model.entry import Diagnostic, Entry, Refuses
from conform.model.goldens import STREAMS, Target
from conform.model.mismatches import WrongCodes
from conform.model.observation import Observation
from conform.model.schema.steps import Refusal, Step
from conform.system.paths import normpath

MOST_DIAGNOSTICS = 500_000


def refusal_at(entry: Entry, step: Step, seen: Observation) -> Refuses | None:
    """The entry's codes, if this is the step that has to print them."""
    refuses = entry.refuses
    if refuses is None or step.name == refuses.step:
        return refuses
    refused = seen.status in refuses.exit and seen.status not in step.statuses
    return refuses if refused and step.name in refuses.other_steps else None


def matches_of(dialect: Refusal, seen: Observation) -> Iterator[tuple[Target, re.Match[str]]]:
    """Each diagnostic of any level, with its stream."""
    pattern = dialect.pattern
    found = (
        (stream, match)
        for stream in STREAMS
        for match in (find_all(pattern, seen.stream(stream), seen) if pattern else ())
    )
    yield from islice(found, MOST_DIAGNOSTICS)
    if any(found):
        raise TooLarge(f"there are more than {MOST_DIAGNOSTICS:,} diagnostics")


def level_of(match: re.Match[str]) -> str:
    return match.groupdict().get("level") or "error"


def diagnostics(dialect: Refusal, seen: Observation) -> list[Diagnostic]:
    """Those whose level refuses."""
    found = (match for _, match in matches_of(dialect, seen))
    return [diagnostic_of(each.groupdict()) for each in found if dialect.refuses(level_of(each))]


def diagnostic_of(groups: dict[str, str | None]) -> Diagnostic:
    path, line = groups.get("path"), groups.get("line") or ""
    return Diagnostic(
        groups.get("code") or "uncoded",
        normpath(path.removeprefix("[WORK]/")) if path else None,
        int(line) if line.isdecimal() and len(line) < 19 else None,
    )


def unpaired(
    listed: tuple[Diagnostic, ...], printed: list[Diagnostic], dialect: Refusal
) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Those listed but not printed, and those printed but not listed."""
    wanted = Counter(_keys(each)[_precision(each)] for each in listed)
    as_sets = dialect.repeats == "ignore"
    extra, met = [], set()
    for each in printed:
        # The most exact claim is served first, so a bare code never takes a pinned one's place.
        fitting = [key for key in _keys(each) if wanted[key] > 0]
        if not fitting:
            extra.append(each)
        elif as_sets:
            met.update(fitting)
        else:
            wanted[fitting[0]] -= 1
    missing = []
    for each in listed:
        key = _keys(each)[_precision(each)]
        if wanted[key] > 0 and key not in met:
            missing.append(each)
            wanted[key] -= wanted[key] if as_sets else 1
    return missing, list({each.code.lower(): each for each in extra}.values()) if as_sets else extra


def _keys(each: Diagnostic) -> tuple[tuple[object, ...], ...]:
    """The ways to list a diagnostic, from the most exact to the bare code."""
    code = each.code.lower()
    return (code, each.path, each.line), (code, each.path), (code,)


def _precision(each: Diagnostic) -> int:
    """Which of `_keys` a listed diagnostic uses."""
    return 2 if each.path is None else 1 if each.line is None else 0


def check_codes(refuses: Refuses, dialect: Refusal, seen: Observation) -> WrongCodes | None:
    printed = diagnostics(dialect, seen)
    missing, extra = unpaired(refuses.codes, printed, dialect)
    extra_allowed = refuses.further or dialect.further == "allow"
    if printed and not missing and (extra_allowed or not extra):
        return None
    return WrongCodes(refuses, tuple(printed), tuple(missing), tuple(extra), extra_allowed)
