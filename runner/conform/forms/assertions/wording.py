"""The finding for an `expect` that does not hold."""

from conform.common.changes import common_start
from conform.common.content import Content
from conform.common.text import clip, count, decode, encode
from conform.forms.assertions import failures
from conform.forms.assertions.failures import Failure
from conform.forms.assertions.judging import check_text, count_lines
from conform.judge import json_values
from conform.judge.output import line_of
from conform.model.findings import Detail, Finding, notes
from conform.model.schema.steps import Expect
from conform.report.excerpts import diff, quoted
from conform.report.mismatches.goldens import CRLF_ADVICE, json_pair, json_text


def assertion_finding(failure: Failure) -> Finding:
    expect = failure.expect
    what = expect.file or expect.target.kind
    place = f" at {expect.at}" if expect.at else ""
    problem, detail = _problem(failure, expect)
    text = failure.actual if isinstance(failure, failures.WrongText) else b""
    is_line_ends = b"\r\n" in text and not check_text(expect, text.replace(b"\r\n", b"\n"))
    advice = CRLF_ADVICE if is_line_ends else ""
    if isinstance(failure, failures.ReferenceAltered):
        advice = "fix the subject, or compare with a copy of it"
    return Finding("expect-failed", f"{what}{place} {problem}", detail=detail, help=advice)


def _problem(failure: Failure, expect: Expect) -> tuple[str, Detail]:
    about_other = f"cannot be compared: {expect.other_file} "
    match failure:
        case failures.FileMissing(other=other):
            return f"{about_other * other}does not exist", ()
        case failures.NoSuchValue(other=other, text=text, syntax_error=error):
            lack = f"is not JSON: {error}" if error else "has no such value"
            return about_other * other + lack, quoted(text, 8)
        case failures.ReferenceAltered():
            return f"{about_other}was changed by the subject", ()
        case failures.WrongText(actual=data):
            return _text_problem(expect, data)
        case failures.WrongValue():
            return _value_problem(expect, failure)
        case failures.UnsearchableValue(actual=value):
            part = expect.lacks if expect.contains is None else expect.contains
            return f"is {json_text(value)}, which cannot be searched for `{part}`", ()
        case failures.NotTheSame(expected=expected, actual=actual):
            return f"is not the same as {expect.same_as}", _difference(expected, actual)
    return f"does not differ from {expect.differs_from}", ()


def _text_problem(expect: Expect, data: bytes) -> tuple[str, Detail]:
    if expect.equals is not None:
        return "is not as `equals` says", diff(encode(expect.equals), data)
    if expect.lacks is not None:
        return _not_found(expect), quoted(data[: data.find(encode(expect.lacks)) + 200], 8)
    if expect.lacks_match and (found := expect.lacks_match.search(decode(data))):
        return _not_found(expect), quoted(encode(line_of(found)), 8)
    if expect.count is not None:
        return f"has {count(count_lines(data), 'line')}, expected {expect.count}", quoted(data)
    return _not_found(expect), quoted(data)


def _value_problem(expect: Expect, wrong: failures.WrongValue) -> tuple[str, Detail]:
    value, shown = wrong.actual, notes(json_text(wrong.actual))
    if expect.equals is not None:
        wanted = json_values.from_toml(expect.equals)
        at, expected, got = next(json_values.differences(wanted, value, wrong.tolerance))
        place = f" at {at}" if at else ""
        return f"differs{place}: got {json_text(got)}, expected {json_text(expected)}", ()
    if expect.count is None:
        return _not_found(expect), shown
    if isinstance(value, list | dict):
        return f"has {count(len(value), 'item')}, expected {expect.count}", shown
    return "is no array or object, so it has no `count`", shown


def _not_found(expect: Expect) -> str:
    """The problem of an assertion that searches: `matches`, `contains` or `lacks`."""
    if expect.matches:
        return f"does not match `{expect.matches.pattern}`"
    if expect.lacks_match:
        return f"matches `{expect.lacks_match.pattern}`"
    if expect.lacks is None:
        return f"does not contain `{clip(str(expect.contains))}`"
    return f"contains `{clip(str(expect.lacks))}`"


def _difference(expected: object, actual: object) -> Detail:
    if isinstance(expected, bytes) and isinstance(actual, bytes):
        return diff(expected, actual)
    if not (isinstance(expected, Content) and isinstance(actual, Content)):
        return json_pair(expected, actual)
    offset = 0
    for left, right in zip(expected.chunks(), actual.chunks(), strict=False):
        if left != right:
            offset += common_start(left, right)
            break
        offset += len(left)
    sizes = f"{actual.size} bytes against {expected.size}"
    return notes(f"{sizes}; the first difference is at byte {offset}")
