"""Faults that a table has by itself: contradictions, and checks that cannot fail."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from conform.common.environment import has_placeholder
from conform.common.files import is_inside
from conform.common.globs import is_glob
from conform.model.findings import Finding
from conform.model.goldens import GAP_OVERLAY, STDOUT
from conform.model.schema.files import Config, Probe, Requirement, requirements
from conform.model.schema.steps import ARGS, ASSERTIONS, Expect, Normalizer, Refusal, Turn
from conform.model.schema.values import Regex
from conform.model.step import Step
from conform.system.terminal import LONGEST_LINE

BAD, VACUOUS = "bad-entry", "vacuous-check"
Problem = tuple[str, str]
"""A finding's code, and the end of its message."""

# A pattern that matches all of these unrelated texts says nothing about any output.
_UNRELATED = ("", "x", "Zq 7?\n", "\n", "-\n\u00e9\n")
_PLATFORMS = {"linux": "linux", "windows": "windows"} | dict.fromkeys(
    ("darwin", "macos", "mac", "osx"), "darwin"
)
_GROUPS = ("code", "path", "line", "column", "level", "message")
_POINTER = re.compile(r"(/([^~/]|~[01])*)*", re.DOTALL)


def matches_anything(pattern: Regex) -> bool:
    return all(pattern.search(text) for text in _UNRELATED)


def _cannot_fail(pattern: Regex) -> bool:
    """Whether no output could fail a search. One that forbids some text can fail on that alone."""
    forbids = "(?!" in pattern.pattern or "(?<!" in pattern.pattern
    texts = (string.printable, "x" * 5000, "x\n" * 5000)
    return matches_anything(pattern) and not forbids and all(map(pattern.search, texts))


def states_an_answer(expect: Expect) -> bool:
    """Whether an assertion says what the output is, and not only what it lacks."""
    only_forbids = (
        expect.matches and matches_anything(expect.matches) and not _cannot_fail(expect.matches)
    )
    return not (expect.forbids or only_forbids)


def step_faults(steps: Sequence[Step], path: str) -> Iterator[Finding]:
    seen = set()
    if steps and all(step.always for step in steps):
        problem = "every step is clean-up; take `always` off the one that tests"
        yield Finding(BAD, f"{path}: {problem}", path)
    for number, step in enumerate(steps, 1):
        about = f"step `{step.name}`" if step.name else f"step {number}"
        problems = list(_step_problems(step))
        # Golden files that differ only in letter case collide on macOS.
        if step.name and step.name.lower() in seen:
            problems.append((BAD, "repeats the name of an earlier step"))
        seen.add(step.name.lower())
        for code, problem in problems:
            yield Finding(code, f"{path}: {about} {problem}", path, step=step.name)


def _step_problems(step: Step) -> Iterator[Problem]:
    if not step.name:
        yield BAD, "needs a `name`"
    yield from _command_problems(step)
    yield from _contradictions(step)
    yield from _file_problems(step)
    if step.asserts and not step.when:
        yield BAD, "has `asserts`, but no `when` to say which files to search"
    if step.ran and not step.ran.groups:
        yield BAD, "needs a group in `ran` that captures the number of tests, such as (\\d+)"
    if step.when is not None and not step.when:
        yield BAD, "has an empty `when`, so it could never run"
    if step.ready and (step.dialogue is not None or step.save):
        yield BAD, "runs in the background, so it can have no `dialogue` or `save`"
    if step.dialogue == ():
        yield BAD, "has a `dialogue` with no turn"
    for key, pattern in (("asserts", step.asserts), ("ready", step.ready)):
        if pattern and matches_anything(pattern):
            yield VACUOUS, f"has a `{key}` pattern that matches anything"
    yield from _dialogue_problems(step)
    for expect in step.expect:
        yield from expect_problems(expect, step)


def _command_problems(step: Step) -> Iterator[Problem]:
    if [step.args, step.run, step.shell].count(None) != 2:
        yield BAD, "needs either `args` (for the subject) or `run` (another program), or a `shell`"
    if step.shell is not None and not step.shell.strip():
        yield BAD, "has an empty `shell`"
    if step.subject is not None and not step.is_subject:
        yield BAD, "has a `subject`, which takes `args`; scripts reach one by its `names`"
    in_words = (has_placeholder(word, "args") for word in step.run or () if word != ARGS)
    if step.run and (step.run[0] == ARGS or any(in_words)):
        yield BAD, f"needs `{ARGS}` as a word of its own in `run`, after the program"


def _contradictions(step: Step) -> Iterator[Problem]:
    if step.stdin and step.input is not None:
        yield BAD, "has both `stdin` and `input`; keep one"
    if step.signal and (step.exit or step.ready):
        yield BAD, "must die on its `signal`, so it can have no `exit` or `ready`"
    if step.always and step.ready:
        yield BAD, "is clean-up, so it cannot run in the background"
    for name in step.unset:
        if name in step.env or not re.fullmatch(r"[^\s,=$]+", name):
            yield BAD, f"cannot `unset` `{name}`: list variables' names that its `env` does not set"


def _file_problems(step: Step) -> Iterator[Problem]:
    if step.compare_files == "ignore":
        yield VACUOUS, 'ignores every file; name some, as in { "*.log" = "ignore" }'
    for folder in step.tree:
        others = set(step.tree) - {folder}
        if is_glob(folder) or "." in others or any(is_inside(folder, other) for other in others):
            yield BAD, f"has `{folder}` in `tree`, which takes folders, none inside another"
    if "." in step.files:
        yield BAD, "has `.` in `files`, which is no file"


def _dialogue_problems(step: Step) -> Iterator[Problem]:
    if step.dialogue is None:
        return
    if step.stdin or step.input is not None:
        yield BAD, "reads from its `dialogue`, so it can have no `stdin` or `input`"
    for turn in step.dialogue:
        if turn == Turn():
            yield BAD, "has a turn with no `expect`, `send` or `control`"
        if turn.expect and matches_anything(turn.expect):
            yield VACUOUS, "awaits a pattern that matches anything"
        if turn.send and any(len(line) > LONGEST_LINE for line in turn.send.encode().splitlines()):
            yield BAD, f"sends a line of more than {LONGEST_LINE} bytes, which a terminal would cut"
        if turn.control is not None and not re.fullmatch("[a-zA-Z]", turn.control):
            yield BAD, 'needs one letter in `control`, such as "c"'


def expect_problems(expect: Expect, step: Step) -> Iterator[Problem]:
    if len(expect.kinds) != 1:
        yield BAD, f"needs exactly one of {', '.join(ASSERTIONS)} in each `expect`"
        return
    if expect.stream and expect.file:
        yield BAD, "has an `expect` on both a `stream` and a `file`"
    if expect.stream == "stderr" and not step.has_stderr:
        what = "its output" if step.dialogue is None else "a dialogue's transcript"
        yield BAD, f"has an `expect` on stderr, but {what} is all in stdout"
    (kind,) = expect.kinds
    value = getattr(expect, kind)
    if kind == "lacks_match" and _cannot_fail(value):
        yield BAD, "has a `lacks_match` that can never hold"
    if expect.at is not None and not _POINTER.fullmatch(expect.at):
        yield BAD, f"has `at = {expect.at}`, which is no JSON pointer such as /rows/0"
    yield from _value_problems(kind, value, expect)
    if kind == "same_as" and value == (step.save if expect.target == STDOUT else expect.file):
        yield VACUOUS, f"compares `{value}` with itself"


def _value_problems(kind: str, value: Any, expect: Expect) -> Iterator[Problem]:
    if kind in ("contains", "lacks") and expect.at is None and not isinstance(value, str):
        yield BAD, f"needs text in quotes for `{kind}`, or an `at`"
    if kind in ("equals", "contains", "lacks") and not _is_json(value):
        yield BAD, f"has a date, nan or inf in `{kind}`, which JSON cannot hold; put it in quotes"
    if (kind == "lacks" and value == "") or (kind == "count" and value < 0):
        yield BAD, f"has a `{kind}` that can never hold"
    if (kind == "contains" and value == "") or (kind == "matches" and _cannot_fail(value)):
        yield VACUOUS, f"has a `{kind}` that cannot fail"


def _is_json(value: object) -> bool:
    import json

    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def normalizer_faults(normalizers: Iterable[Normalizer], path: str) -> Iterator[Finding]:
    for each in normalizers:
        about = f"{path}: the normaliser of `{each.pattern.pattern}`"
        try:
            texts = {each.pattern.sub(each.replace, text) for text in ("Zq 7?\n", "-\u00e9_x=0\n")}
        except (re.error, IndexError) as error:
            yield Finding(BAD, f"{about} has a bad `replace`: {error}", path)
        else:
            if len(texts) == 1:
                yield Finding(VACUOUS, f"{about} makes all output look the same", path)


def config_faults(configs: Sequence[Config], path: str) -> Iterator[Finding]:
    names = [each.name.lower() for each in configs]
    for each in configs:
        name = each.name.lower()
        if name in ("", GAP_OVERLAY) or "@" in name or names.count(name) > 1:
            problem = "needs a name of its own, other than `gap` and with no `@`"
            yield Finding(BAD, f"{path}: configuration `{each.name}` {problem}", path)
        yield from requirement_faults(requirements(each.requires), path)


def requirement_faults(requires: Iterable[Requirement], path: str) -> Iterator[Finding]:
    """Requirements that no machine can meet, which would switch the entry off for good."""
    for name in requires:
        if isinstance(name, Probe):
            if name.matches and _cannot_fail(name.matches):
                yield Finding(VACUOUS, f"{path}: a probe's `matches` matches anything", path)
            continue
        if "\0" in name:
            problem = "a NUL character is not allowed here"
        elif (platform := _PLATFORMS.get(name.lower(), name)) != name:
            problem = f"did you mean `{platform}`?"
        elif "{" in name:
            problem = "it takes the names of installed programs, with no placeholder"
        elif len(name.split()) != 1 and "/" not in name:
            problem = 'list one program in each string, as in ["cc", "make"]'
        else:
            continue
        yield Finding(BAD, f"{path}: `requires` has `{name}`; {problem}", path)


def _reads_annotated_lines(pattern: Regex) -> bool:
    """Such a pattern may take every line for a diagnostic, so that each needs an annotation."""
    return {"line", "message"} <= pattern.groupindex.keys()


def refusal_faults(refusal: Refusal, path: str) -> Iterator[Finding]:
    if refusal.pattern is None:
        yield Finding(BAD, f"{path}: [refusal] needs a `pattern`", path)
    elif unknown := refusal.pattern.groupindex.keys() - set(_GROUPS):
        message = f"[refusal] names the group `{min(unknown)}`; they are {', '.join(_GROUPS)}"
        yield Finding(BAD, f"{path}: {message}", path)
    elif refusal.levels and "level" not in refusal.pattern.groupindex:
        yield Finding(BAD, f"{path}: [refusal] has `levels`, but no group `level`", path)
    elif refusal.remarks and "level" not in refusal.pattern.groupindex:
        yield Finding(BAD, f"{path}: [refusal] has `remarks`, but no group `level`", path)
    elif matches_anything(refusal.pattern) and not _reads_annotated_lines(refusal.pattern):
        yield Finding(VACUOUS, f"{path}: the [refusal] pattern matches anything", path)
