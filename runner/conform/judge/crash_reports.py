"""The crash reports of common runtimes, which fail a step without any `crash` pattern."""

import re
from collections.abc import Iterable, Iterator

from conform.common.content import Content
from conform.judge.output import find_all, line_of
from conform.model.observation import Observation

_C_SOURCE = r"(?:\.(?:[ch](?:c|h|pp|xx|\+\+)?|C|mm?|cu|in[cl]|[it]pp|tcc|yy?|ll?|def)|/include/\S+)"
_UNDEFINED = "|".join(
    (
        r"(?:un)?signed integer overflow: |negation of \S+ cannot be|division of \S+ by -1 ",
        r"shift exponent \S+ is |left shift of |index \S+ out of bounds for type ",
        r"(?:load of|store to|member \w+ (?:within|on)|reference binding to|\w+cast of) "
        r"(?:null pointer of|misaligned address|address 0x|value \S+ which)",
        r"null pointer (?:passed as argument|returned from function)|execution reached ",
        r"variable length array bound |\S+ is outside the range of representable values",
        r"applying (?:non-)?zero offset |pointer index expression with |\w+ of unsigned offset ",
        r"implicit conversion from type |passing zero to |call to function .* incorrect function",
    )
)
"""What only UBSan says. An interpreter has runtime errors too, but in files of its own language."""
_JAVA_SOURCE = r"[\w$-]+\.(?:java|kt|scala|groovy|clj)|Unknown Source|Native Method|SourceFile"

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
        "\tat ": rf"^\tat [\w.$/<>@-]+\((?:{_JAVA_SOURCE})(?::\d+)?\)$",
        "Java Runtime": r"^# A fatal error has been detected by the Java Runtime",
    },
    "Node.js": {
        "Node.js v": r"(?<=\n\n)Node\.js v\d+\.\d+\.\d+$",
        "node:internal/": r"^ +at (?:.{0,200}[( ])?node:internal/.{0,200}:\d+:\d+",
        "heap out of memory": r"^FATAL ERROR: .{0,200} heap out of memory",
    },
    "GCC": {
        # A release build says only this, if it has reported an error before.
        "confused by earlier": r"^.{1,400}:\d+: confused by earlier errors, bailing out$",
        "internal compiler error": r"^\S{1,400}: internal compiler error: ",
    },
    # There, `abort` may be a plain exit with status 3.
    "C on Windows": {
        "Assertion failed: ": r"^Assertion failed: .{1,400}, file .{1,400}, line \d+\r?$",
        "requested the Runtime": r"^This application has requested the Runtime to terminate it",
        "abnormal program": r"^abnormal program termination",
    },
    "sanitizers": {
        "Sanitizer": r"(?:(?:^|==)(?:ERROR|WARNING|FATAL|SUMMARY): ?|^)\w+Sanitizer: ?\w",
        "encountered a fatal error": r"^==\d+==\w+Sanitizer has encountered a fatal error",
        "CHECK failed": r"^==\d+==\w*Sanitizer CHECK failed: ",
        "runtime error": (
            rf"(?:{_C_SOURCE}(?::\d+){{1,2}}|<unknown>|\+0x[0-9a-f]+\)): runtime error: "
            rf"|:\d+: runtime error: (?:{_UNDEFINED})"
        ),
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


def crash_line(text: str, own: Iterable[re.Pattern[str]]) -> str:
    """The first line of a crash report in a short text, or of one that these patterns know."""
    known = [
        pattern
        for reports in _RUNTIMES.values()
        for word, pattern in reports.items()
        if word in text
    ]
    patterns = [*own, *(re.compile(pattern, re.MULTILINE) for pattern in known)]
    return next((line_of(match) for pattern in patterns if (match := pattern.search(text))), "")
