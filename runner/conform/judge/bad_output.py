"""Output that fails a step whatever else matches: a crash report, or a usage message."""

import re

from conform.common.text import encode, plain
from conform.judge import wildcards
from conform.judge.crash_reports import crash_reports
from conform.judge.output import find_all, line_of
from conform.model.entry import Entry
from conform.model.goldens import STREAMS, GoldenName, Target
from conform.model.mismatches import CrashPrinted, MisusePrinted
from conform.model.observation import Observation
from conform.model.schema.files import SubjectSpec
from conform.model.schema.steps import Step


def check_crash(
    entry: Entry, step: Step, seen: Observation, spec: SubjectSpec
) -> CrashPrinted | None:
    for pattern in spec.crash:
        for stream in STREAMS:
            for match in find_all(pattern, seen.stream(stream), seen):
                return CrashPrinted(line_of(match))
    if not step.crash_reports:
        return None
    for stream in STREAMS:
        for parts in crash_reports(seen.stream(stream), seen):
            if not any(_is_spelt_out(entry, step, stream, *part, True) for part in parts.items()):
                return CrashPrinted(line_of(next(iter(parts.values()))), is_built_in=True)
    return None


def check_misuse(
    entry: Entry, step: Step, seen: Observation, spec: SubjectSpec
) -> MisusePrinted | None:
    for stream in STREAMS if spec.misuse else ():
        for pattern in spec.misuse:
            match = next(find_all(pattern, seen.stream(stream), seen), None)
            if match and not _is_spelt_out(entry, step, stream, match[0].strip(" :\n"), match):
                return MisusePrinted(line_of(match))
    return None


def _is_spelt_out(
    entry: Entry,
    step: Step,
    stream: Target,
    words: str,
    found: re.Match[str],
    is_report: bool = False,
) -> bool:
    """Whether the entry itself says that this message is the intended answer."""
    golden = entry.goldens.get(GoldenName(step.name, stream))
    expected = plain(golden.content.read()) if golden else ""
    # A wildcard may stand for the part of a report that varies.
    if entry.transcript and entry.transcript.is_checked:
        # All of its output is matched line by line, so the words cannot stand there by chance.
        lines = (line for each in entry.transcript.exchanges for line in each.expected)
        return any(words.lower() in line.lower() for line in lines)
    annotated = entry.annotated.get(step.name)
    for each in annotated.expected or () if annotated else ():
        if words and words in each.message and each.message in line_of(found):
            return True
    line, is_wildcard = line_of(found), step.mode(stream) == "wildcard"
    has_words = (
        is_wildcard
        and words
        and any(
            words in each and (not is_report or wildcards.matches(encode(each), encode(line)))
            for each in expected.split("\n")
        )
    )
    if has_words or (golden and found.re.search(expected)):
        return True
    expects = [each for each in step.expect if each.target == stream]
    patterns = [each.matches for each in expects] + [turn.expect for turn in step.dialogue or ()]
    texts = [text for each in expects for text in (each.equals, each.contains)]
    if is_report:
        # The same words in another message, such as an interpreter's own, excuse nothing.
        parts = (part for each in texts if isinstance(each, str) for part in each.split("\n"))
        texts = [part for part in parts if part in line or found.re.search(part)]
    texts += [each.pattern.removeprefix("^") for each in patterns if each and each.search(line)]
    # Matching the line is not enough: the program's own name, or `\w+`, does that by chance.
    words = words.lower()
    for text in texts:
        if isinstance(text, str) and (found.re.search(text) or (words and words in text.lower())):
            return True
    diagnostic = entry.refusal.pattern and entry.refusal.pattern.search(line)
    code = diagnostic.groupdict().get("code") if diagnostic else None
    listed = entry.refuses.codes if entry.refuses else ()
    return bool(code) and any(each.code.lower() == str(code).lower() for each in listed)
