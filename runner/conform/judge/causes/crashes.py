"""What tells one crash from another: its message, and its innermost frames in the subject."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from conform.judge.causes.blanking import without_names
from conform.model.causes import Cause, Difference

NO_TRACE = "no stack trace"
_FRAMES = 3
_PYTHON_FRAME = re.compile(r'^[ |]*File "(.*)", line (\d+),? in (.*)', re.MULTILINE)
_PYTHON_MESSAGE = re.compile(r"^(?:[ ]*\| )?([A-Za-z_].*)", re.MULTILINE)
_PYTHON_CHAIN = re.compile(r"The above exception was the direct cause|During handling of the above")
# Java and Node print a wrapped exception's cause after its frames.
_CAUSE = re.compile(r"^[^\S\n]*(?:Caused by:|\[cause\]:) (.*)", re.MULTILINE)
# A frame as Go, Rust, sanitizers, GCC, Java and Node print one. Its indent stays within a line,
# or a run of empty lines would take a time that grows with the square of their number.
_FRAME = re.compile(
    r"^(?:created by )?(?P<go>\S+?)(?:\([^()\n]*\))?(?: in goroutine \d+)?\n"
    r"\t(?P<go_place>\S+\.(?:go|s):\d+)"
    r"|^ *\d+: +(?:0x\w+ - )?(?P<rust>.*)\n +at (?P<rust_place>.*)"
    r"|^[^\S\n]*#\d+ 0x\w+ +(?:in )?(?P<native>.*)|^0x[0-9a-f]+ (?!is located )(?P<gcc>\w.*)"
    r"|^[^\S\n]*\sat (?P<other>.*)",
    re.MULTILINE,
)
_MESSAGE = re.compile(
    r"^.*panicked at .*\n?.*|^(?:panic|fatal error): .*|^[\w.]*(?:Error|Exception)\b.*"
    r"|^.*Assertion.* failed.*|^ +what\(\): .*|(?<=^SUMMARY: )\w+Sanitizer: \S+",
    re.MULTILINE,
)
_RUNTIME = re.compile(
    r"[/\\](?:lib(?:64)?[/\\]python[\d.]+t?|Lib)[/\\](?!(?:site|dist)-packages)|^<frozen "
    r"|^(?:java|javax|jdk|sun|scala|kotlin)\.|\bnode:|\(<anonymous>\)$"
    r"|/go(?:lang)?[-\d.]*/src/(?![^/]*\.[^/]*/)|^runtime\.|^panic "
    r"|/rustc/\w+/|/rustc-[\d.]+/library/"
    r"|libsanitizer|compiler-rt|\blib(?:c|asan|ubsan|tsan|pthread|stdc\+\+|c\+\+)\.so"
    r"|sysdeps/|/csu/"
    r"|\b(?:nptl|stdlib|assert)/\w+\.c\b|/include/c\+\+/|^(?:__interceptor_|__asan|__libc_|_start\b)"
    r"|^(?:internal_error|fancy_abort|crash_signal|diagnostic_\w+)\b"
)
"""A frame in a language's own library, or in what reports the crash."""
_PACKAGE = re.compile(
    r"(?:(?:site|dist)-packages|node_modules|/pkg/mod|\.cargo/registry/src/[^/]+)[/\\]([^/\\]+)"
)
_STARTER = re.compile(r"[/\\](?:bin|Scripts)[/\\][^/\\]+$|__main__\.py$")
_JOB_STATUS = re.compile(
    r"^(?:.*: line \d+: )? *(?:\d+ )?"
    r"(?:Done|Exit \d+|Segmentation fault|Abort(?:ed| trap)|Bus error|Killed"
    r"|Illegal instruction|Floating point exception|Trace/\w+ trap|Broken pipe)\b.*\n?"
    r"|^ +\d+ +\| .*\n?",
    re.MULTILINE,
)
"""A shell says this of each command in a pipe where one died, with its process id."""
_ADDRESS = re.compile(r"0x[0-9a-f]+|==\d+==|(?<=' )\(\d+\)|^goroutine \d+|\(BuildId: \w+\)")
_SIZE = re.compile(
    r"\b(?:line|column|col|offset|position|byte|index|range|len|length|size|capacity|begin|end|got)"
    r"(?: is| of)?:? \[?[-:]?\d+(?::\d*)*",
    re.IGNORECASE,
)
"""Such a number varies with the size of the input."""
_NUMBER = re.compile(r"(?<![\w.])(?<!\w:)\d+\b")
_FOLDERS = re.compile(r"(?<![^\s(])[^\s()]*[/\\](?=[^\s/\\]+\.\w+:\d)")


class _Frame(NamedTuple):
    shown: str
    path: str
    """It tells whose frame this is."""


def crash_difference(headline: str, stdout: str, stderr: str, inputs: Iterable[str]) -> Difference:
    """`headline` is the signal or the line that showed it. `inputs` are the package's files."""
    names = "|".join(sorted({re.escape(posixpath.basename(name)) for name in inputs})) or "(?!)"
    place = re.compile(rf"(?<![\w.-])(?:[\w./\[\]-]*/)?({names})(?:[:(,]\d+)+")
    stderr = _JOB_STATUS.sub("", stderr)
    messages, frames = _python(f"{stdout}\n{stderr}") or _other(stdout, stderr, place)
    said = [
        _SIZE.sub("#", _ADDRESS.sub("#", place.sub(r"\1", text))) for text in (headline, *messages)
    ]
    if frames:
        # The frames say where it is, so any number in its message may be a size or an id.
        said = [_NUMBER.sub("#", text) for text in said]
    frames = [_FOLDERS.sub("", _ADDRESS.sub("#", frame)) for frame in frames]
    # A cause is for many inputs and revisions, so it has no name from one and no line of the other.
    general = [
        _general(re.sub(rf"(?<![\w.-])(?:{names})\b", "FILE", text), bool(frames)) for text in said
    ]
    # Every crash of a Python program starts with these words.
    general = [part for part in general if not (messages and part.startswith("Traceback"))]
    text = _joined([*general, *map(without_lines, frames)])
    exact = _joined([*said, *frames] if frames or _is_traced(messages) else [*said, NO_TRACE])
    return Difference(
        Cause.of("crash", text), new=_joined(messages or [headline]), exact=exact, code="crashed"
    )


def without_lines(text: str) -> str:
    return re.sub(r"(?<=\w):\d+", "", text)


def _general(message: str, has_frames: bool) -> str:
    """With no frames, the names in a message are all that tells two crashes apart."""
    message = without_lines(_FOLDERS.sub("", message))
    if not has_frames:
        return message
    kind, colon, rest = message.partition(": ")
    return kind + colon + without_names(rest)


def _is_traced(messages: Sequence[str]) -> bool:
    """A failed assertion or a panic names its own place."""
    return any(_MESSAGE.search(message) or "Sanitizer" in message for message in messages)


def _joined(parts: Iterable[str]) -> str:
    """A part is left out if the next one starts with it."""
    texts = [*dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))), ""]
    return "; ".join(text for text, after in pairwise(texts) if not after.startswith(f"{text} "))


def _innermost(frames: Sequence[_Frame]) -> list[str]:
    """Those in the subject's source. An installed subject is one package among its libraries."""
    kept = [frame for frame in frames if not _RUNTIME.search(frame.path)] or list(frames)
    homes = {frame: home[1] for frame in kept if (home := _PACKAGE.search(frame.path))}
    own = [frame for frame in kept if frame not in homes]
    if not homes or any(not _STARTER.search(frame.path) for frame in own):
        return [frame.shown for frame in own[:_FRAMES]]
    first_in_each = {home: frame for frame, home in reversed(homes.items())}
    chosen = {*kept[:_FRAMES], *first_in_each.values()}
    return [frame.shown for frame in dict.fromkeys(kept) if frame in chosen]


def _python(text: str) -> tuple[list[str], list[str]] | None:
    """Its messages and frames. A wrapped exception is known by its first cause too."""
    first, *later = _PYTHON_CHAIN.split(text)
    parts = [_python_exception(each) for each in (*later[-1:], first)]
    frames = [frame for _, own in parts for frame in own]
    return ([message for message, _ in parts if message], frames) if frames else None


def _python_exception(text: str) -> tuple[str, list[str]]:
    found = list(_PYTHON_FRAME.finditer(text))
    if not found:
        return "", []
    message = _PYTHON_MESSAGE.search(text, found[-1].end())
    frames = []
    for path, line, function in (match.groups() for match in found):
        name = re.split(r"[/\\]", path)[-1]
        frames.append(_Frame(f"{function} at {name}:{line}", path))
    if message and message[1].startswith("RecursionError"):
        # It strikes in whichever frame of the cycle comes last.
        cycle = [frame for frame, times in Counter(frames[-60:]).items() if times > 1]
        return "RecursionError", [min(cycle or frames).shown]
    # faulthandler prints the innermost frame first.
    frames = frames if "most recent call first" in text else frames[::-1]
    return message[1] if message else "", _innermost(frames)


def _other(stdout: str, stderr: str, place: re.Pattern[str]) -> tuple[list[str], list[str]]:
    for text in (stderr, stdout):
        messages, frames = _MESSAGE.findall(text)[:1], _innermost(_frames_in(text))
        for cause in list(_CAUSE.finditer(text))[-1:]:
            messages.append(cause[1])
            frames += _innermost(_frames_in(text[cause.end() :]))[:1]
        if messages or frames:
            return messages, frames
    # Its last words, unless they are an ordinary diagnostic about the input.
    last = stderr.strip().rpartition("\n")[2]
    return [last] if last and not place.match(last) else [], []


def _frames_in(text: str) -> list[_Frame]:
    frames = (" ".join(filter(None, match.groups())) for match in _FRAME.finditer(text))
    return [_Frame(frame, frame) for frame in frames]
