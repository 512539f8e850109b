"""The crash reports of common runtimes, which fail a step without any `crash` pattern."""

import re
from collections.abc import Iterator

from conform.common.content import Content
from conform.judge.output import find_all
from conform.model.observation import Observation

_C_SOURCE = r"\.(?:[ch](?:c|h|pp|xx|\+\+)?|C|mm?|cu|in[cl]|[it]pp|tcc)"

# For each runtime: a word that a report must have, and the pattern that confirms it.
_RUNTIMES = {
    "Python": {
        # The second form is the box that rich draws.
        "Traceback": r"Traceback \(most recent call last\)(?::$| \u2500)",
        "Fatal Python error": r"^Fatal Python error: ",
    },
    "Rust": {
        "panicked": r"thread '.{0,200}'(?: \(\d+\))? panicked at ",
        "overflowed its stack": r"^thread '.{0,200} has overflowed its stack$",
        "fatal runtime error": r"^fatal runtime error: ",
    },
    "Go": {
        "goroutine ": r"^goroutine \d+ .{0,200}\[.{1,200}\]:$",
        "DATA RACE": r"^WARNING: DATA RACE$",
    },
    "Java": {
        "Exception in thread": r'Exception in thread ".{0,200}" [\w.$]+(?::|$)',
        "\tat ": r"^\tat [\w.$/<>@-]+\([\w$]+\.(?:java|kt|scala|groovy):\d+\)$",
        "Java Runtime": r"^# A fatal error has been detected by the Java Runtime",
    },
    "Node.js": {
        "Node.js v": r"(?<=\n\n)Node\.js v\d+\.\d+\.\d+$",
        "node:internal/": r"^ +at (?:.{0,200}[( ])?node:internal/.{0,200}:\d+:\d+",
        "heap out of memory": r"^FATAL ERROR: .{0,200} heap out of memory",
    },
    # There, `abort` may be a plain exit with status 3.
    "C on Windows": {
        "Assertion failed: ": r"^Assertion failed: .{1,400}, file .{1,400}, line \d+\r?$",
        "requested the Runtime": r"^This application has requested the Runtime to terminate it",
        "abnormal program": r"^abnormal program termination",
    },
    "sanitizers": {
        "Sanitizer": r"(?:(?:^|==)(?:ERROR|WARNING|FATAL|SUMMARY): ?|^)\w+Sanitizer: ?\w",
        "runtime error": rf"(?:{_C_SOURCE}(?::\d+){{1,2}}|<unknown>): runtime error: ",
    },
}
_WORDS = [word.encode() for reports in _RUNTIMES.values() for word in reports]


def crash_reports(content: Content, seen: Observation) -> Iterator[dict[str, re.Match[str]]]:
    """For each runtime that has a report in some output, the parts that were found, by word."""
    # Most output has none of the words, and so is never decoded.
    if not (content.size and content.holds_any(_WORDS)):
        return
    for reports in _RUNTIMES.values():
        found: dict[str, re.Match[str]] = {}
        for word, pattern in reports.items():
            if content.holds_any([word.encode()]):
                matches = find_all(re.compile(pattern, re.MULTILINE), content, seen)
                found.update(zip([word], matches, strict=False))
        if found:
            yield found
