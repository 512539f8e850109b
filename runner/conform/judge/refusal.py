"""Holding the diagnostics that a step printed against the listed ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from conform.common.content import TooLarge
from conform.judge.output import find_all
from conform.model.diagnostics import UNCODED, Diagnostic, Expected, Refuses
from conform.model.entry import Entry
from conform.model.goldens import STREAMS, Target
from conform.model.mismatches import WrongCodes
from conform.model.observation import Observation
from conform.model.schema.steps import Refusal
from conform.model.step import Step
from conform.system.paths import normpath

MOST_DIAGNOSTICS = 500_000
_USUAL_LEVEL = "error"


def refusal_at(entry: Entry, step: Step, seen: Observation) -> Refuses | None:
    """The entry's codes, if this is the step that has to print them."""
    refuses = entry.refuses
    if refuses is None or step.name == refuses.step:
        return refuses
    refused = seen.status in refuses.exit and seen.status not in step.statuses
    return refuses if refused and step.name in refuses.other_steps else None


def matches_of(refusal: Refusal, seen: Observation) -> Iterator[tuple[Target, re.Match[str]]]:
    """Each diagnostic of any level, with its stream."""
    if (pattern := refusal.pattern) is None:
        return
    found = (
        (stream, match)
        for stream in STREAMS
        if refusal.stream in (None, stream.kind)
        for match in find_all(pattern, seen.stream(stream), seen)
    )
    yield from islice(found, MOST_DIAGNOSTICS)
    if any(found):
        raise TooLarge(f"there are more than {MOST_DIAGNOSTICS:,} diagnostics")


def level_of(match: re.Match[str]) -> str:
    return match.groupdict().get("level") or _USUAL_LEVEL


def diagnostics(refusal: Refusal, seen: Observation) -> list[Diagnostic]:
    """Those whose level refuses."""
    refuses = cache(refusal.refuses)
    found = (match.groupdict() for _, match in matches_of(refusal, seen))
    return [
        diagnostic_of(groups) for groups in found if refuses(groups.get("level") or _USUAL_LEVEL)
    ]


def diagnostic_of(groups: dict[str, str | None]) -> Diagnostic:
    path = groups.get("path")
    return Diagnostic(
        groups.get("code") or UNCODED,
        normpath(path.removeprefix("[WORK]/")) if path else None,
        _number(groups.get("line")),
        column=_number(groups.get("column")),
    )


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 19 else None


def unpaired(
    listed: Sequence[Expected], printed: Sequence[Diagnostic], refusal: Refusal
) -> tuple[list[Expected], list[Diagnostic]]:
    """The codes that are listed but not printed, and those that are printed but not listed."""
    from conform.judge.matching import paired

    as_sets = refusal.repeats == "ignore"
    missing, extra, _ = paired(listed, printed, as_sets=as_sets)
    if as_sets:
        missing = list({str(code).lower(): code for code in missing}.values())
        extra = list({printed.code.lower(): printed for printed in extra}.values())
    return missing, extra


def check_codes(refuses: Refuses, refusal: Refusal, seen: Observation) -> WrongCodes | None:
    if refuses.has_only_messages:
        return None
    printed = diagnostics(refusal, seen)
    missing, extra = unpaired(refuses.codes, printed, refusal)
    extra_allowed = refuses.further or refusal.further == "allow"
    if printed and not missing and (extra_allowed or not extra):
        return None
    return WrongCodes(refuses, tuple(printed), tuple(missing), tuple(extra), extra_allowed)
