"""Whether an `expect` holds."""

import re
from typing import Any

from msgspec.structs import replace

from conform.common.content import Content
from conform.common.text import decode, encode
from conform.forms.assertions import failures
from conform.forms.assertions.failures import Failure
from conform.judge import json_values
from conform.judge.compare import json_of
from conform.judge.output import has_replaced_text, is_small, normalized, normalizers_for
from conform.model.entry import Entry
from conform.model.goldens import file_target
from conform.model.observation import Observation
from conform.model.schema.steps import Expect, Mode, Normalizer
from conform.model.step import Step

_CR_IN_PATTERN = re.compile(r"\r|(?<!\\)(?:\\\\)*\\(?:r|x0[dD]|015)")


def check_expect(expect: Expect, entry: Entry, step: Step, seen: Observation) -> Failure | None:
    contents = [seen.content(expect.target)]
    if expect.other_file:
        contents.append(seen.files.get(expect.other_file))
    sides: list[Any] = []
    for is_other, content in enumerate(contents):
        if content is None:
            return failures.FileMissing(expect, bool(is_other))
        sides.append(content)
    if expect.other_file in seen.altered:
        return failures.ReferenceAltered(expect)
    if seen.crlf_as_lf and _is_about_cr(expect, sides[1:]):
        seen = replace(seen, crlf_as_lf=False)
    rules = normalizers_for(entry, expect.target, sides[0])
    if expect.other_file and rules:
        rules = normalizers_for(entry, file_target(expect.other_file), sides[1])
    if expect.at is not None or not isinstance(expect.equals, str | None):
        texts = [normalized(each, seen, rules) for each in sides]
        return _check_json(expect, texts, step.mode(expect.target), step.allowance)
    if not expect.other_file:
        return check_text(expect, normalized(sides[0], seen, rules))
    return _check_files(expect, sides[0], sides[1], rules, seen)


def _is_about_cr(expect: Expect, others: list[Content]) -> bool:
    """Whether its text, its pattern or its other file has a CR, which the output must then keep."""
    pattern = expect.matches or expect.lacks_match
    texts = (expect.equals, expect.contains, expect.lacks)
    return (
        any("\r" in each for each in texts if isinstance(each, str))
        or bool(pattern and _CR_IN_PATTERN.search(pattern.pattern))
        or any(each.holds_any([b"\r\n"]) for each in others)
    )


def count_lines(data: bytes) -> int:
    return data.removesuffix(b"\n").count(b"\n") + 1 if data else 0


def check_text(expect: Expect, data: bytes) -> Failure | None:
    if expect.equals is not None:
        holds = data == encode(expect.equals)
    elif expect.contains is not None:
        holds = encode(expect.contains) in data
    elif expect.lacks is not None:
        holds = encode(expect.lacks) not in data
    elif pattern := expect.matches or expect.lacks_match:
        holds = bool(pattern.search(decode(data))) != expect.forbids
    else:
        holds = count_lines(data) == expect.count
    return None if holds else failures.WrongText(expect, data)


def _check_files(
    expect: Expect,
    content: Content,
    other: Content,
    rules: tuple[Normalizer, ...],
    seen: Observation,
) -> Failure | None:
    """Large files are compared without being loaded, unless something in them may be replaced."""
    if content.same_as(other):
        return _check_sameness(expect, True, other, content)
    if not (
        is_small(content, other)
        or rules
        or any(has_replaced_text(c, seen) for c in (content, other))
    ):
        return _check_sameness(expect, False, other, content)
    expected, actual = (normalized(each, seen, rules) for each in (other, content))
    return _check_sameness(expect, expected == actual, expected, actual)


def _check_sameness(expect: Expect, same: bool, expected: object, actual: object) -> Failure | None:
    if expect.same_as:
        return None if same else failures.NotTheSame(expect, expected, actual)
    return failures.NotDifferent(expect) if same else None


def _check_json(expect: Expect, texts: list[bytes], mode: Mode, tolerance: float) -> Failure | None:
    """`texts` holds the target and, if the assertion names one, the other file."""
    values = []
    for is_other, text in enumerate(texts):
        try:
            values.append(json_values.at_pointer(json_of(text, mode), expect.at or ""))
        except ValueError as error:
            return failures.NoSuchValue(expect, bool(is_other), text, str(error))
        if values[-1] is json_values.MISSING:
            return failures.NoSuchValue(expect, bool(is_other), text, "")
    if expect.other_file:
        actual, other = values
        return _check_sameness(expect, json_values.equal(other, actual, tolerance), other, actual)
    return _check_value(expect, values[0], tolerance)


def _check_value(expect: Expect, value: Any, tolerance: float) -> Failure | None:
    if expect.equals is not None:
        holds = json_values.equal(json_values.from_toml(expect.equals), value, tolerance)
    elif pattern := expect.matches or expect.lacks_match:
        text = value if isinstance(value, str) else json_values.dump(value)
        holds = bool(pattern.search(text)) != expect.forbids
    elif expect.count is not None:
        holds = isinstance(value, list | dict) and len(value) == expect.count
    else:
        found = _contains(
            value, expect.lacks if expect.contains is None else expect.contains, tolerance
        )
        if found is None:
            return failures.UnsearchableValue(expect, value)
        holds = found == (expect.lacks is None)
    return None if holds else failures.WrongValue(expect, value, tolerance)


def _contains(value: Any, part: Any, tolerance: float) -> bool | None:
    """Whether a list has an item, an object a key, or a string some text. None for other pairs."""
    if isinstance(value, list):
        wanted = json_values.from_toml(part)
        return any(json_values.equal(wanted, item, tolerance) for item in value)
    return part in value if isinstance(value, str | dict) and isinstance(part, str) else None
