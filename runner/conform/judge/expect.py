"""`expect` assertions."""

from collections.abc import Sequence
from typing import Any

from conform.common.content import Content
from conform.common.text import clip, count, decode, encode, quoted
from conform.findings import Finding
from conform.judge import json_values
from conform.judge.diff import common_start, diff
from conform.judge.output import is_small, normalized
from conform.model import Observation
from conform.schema.steps import Expect, Normalizer, Step


class _Unmet(Exception):
    def __init__(self, problem: str, detail: str = "") -> None:
        self.problem, self.detail = problem, detail


def check_expect(
    expect: Expect, step: Step, seen: Observation, normalizers: Sequence[Normalizer]
) -> Finding | None:
    what = expect.file or expect.stream or "stdout"
    try:
        _Check(expect, step.tolerance, seen, normalizers).run()
    except _Unmet as unmet:
        place = f" at {expect.at}" if expect.at else ""
        return Finding("expect-failed", f"{what}{place} {unmet.problem}", detail=unmet.detail)
    return None


class _Check:
    def __init__(
        self, expect: Expect, tolerance: float, seen: Observation, normalizers: Sequence[Normalizer]
    ) -> None:
        self.expect, self.tolerance, self.seen = expect, tolerance, seen
        self.normalizers = normalizers

    def run(self) -> None:
        expect = self.expect
        content = self.seen.file(expect.file) if expect.file else self.seen.stream(expect.target)
        if content is None:
            raise _Unmet("does not exist")
        if other := expect.same_as or expect.differs_from:
            self._against_file(content, other)
        elif expect.at is not None or not isinstance(expect.equals, str | None):
            self._value(self._parsed(content))
        else:
            self._text(self._read(content))

    def _read(self, content: Content) -> bytes:
        return normalized(content, self.seen, self.normalizers)

    def _parsed(self, content: Content, name: str = "") -> Any:
        data = self._read(content)
        whose = f"cannot be compared: {name} " if name else ""
        try:
            value = json_values.at_pointer(json_values.parse(data), self.expect.at or "")
        except ValueError as error:
            raise _Unmet(f"{whose}is not JSON: {error}", quoted(data, 8)) from None
        if value is json_values.MISSING:
            raise _Unmet(f"{whose}has no such value", quoted(data, 8))
        return value

    def _against_file(self, content: Content, name: str) -> None:
        other, detail = self.seen.file(name), ""
        if other is None:
            raise _Unmet(f"cannot be compared: {name} does not exist")
        if self.expect.at is not None:
            ours, theirs = self._parsed(other, name), self._parsed(content)
            same = json_values.equal(ours, theirs, self.tolerance)
            detail = f"-{json_values.describe(ours)}\n+{json_values.describe(theirs)}"
        elif not (same := content.same_as(other)):
            if is_small(content, other):
                detail = diff(self._read(other), self._read(content))
                same = not detail
            else:
                detail = _first_difference(other, content)
        if self.expect.same_as and not same:
            raise _Unmet(f"is not the same as {name}", detail)
        if self.expect.differs_from and same:
            raise _Unmet(f"does not differ from {name}")

    def _text(self, data: bytes) -> None:
        expect = self.expect
        if expect.equals is not None and data != encode(expect.equals):
            raise _Unmet("is not as `equals` says", diff(encode(expect.equals), data))
        if expect.contains is not None and encode(expect.contains) not in data:
            raise _Unmet(f"does not contain `{clip(expect.contains)}`", quoted(data))
        if expect.lacks is not None and (at := data.find(encode(expect.lacks))) >= 0:
            raise _Unmet(f"contains `{clip(expect.lacks)}`", quoted(data[: at + 200], 8))
        if expect.matches and not expect.matches.search(decode(data)):
            raise _Unmet(f"does not match `{expect.matches.pattern}`", quoted(data))
        lines = data.removesuffix(b"\n").count(b"\n") + 1 if data else 0
        if expect.count not in (None, lines):
            raise _Unmet(f"has {count(lines, 'line')}, expected {expect.count}", quoted(data))

    def _value(self, value: Any) -> None:
        expect, shown = self.expect, json_values.describe(value)
        if expect.equals is not None:
            wanted = json_values.from_toml(expect.equals)
            if first := next(json_values.differences(wanted, value, self.tolerance), None):
                at, ours, theirs = first
                got, expected = json_values.describe(theirs), json_values.describe(ours)
                raise _Unmet(f"differs{f' at {at}' if at else ''}: got {got}, expected {expected}")
        if expect.contains is not None and not self._holds(value, expect.contains):
            raise _Unmet(f"does not contain `{clip(str(expect.contains))}`", shown)
        if expect.lacks is not None and self._holds(value, expect.lacks):
            raise _Unmet(f"contains `{clip(str(expect.lacks))}`", shown)
        text = value if isinstance(value, str) else json_values.dump(value)
        if expect.matches and not expect.matches.search(text):
            raise _Unmet(f"does not match `{expect.matches.pattern}`", shown)
        if expect.count is not None:
            if not isinstance(value, list | dict):
                raise _Unmet("is no array or object, so it has no `count`", shown)
            if len(value) != expect.count:
                raise _Unmet(f"has {count(len(value), 'item')}, expected {expect.count}", shown)

    def _holds(self, value: Any, part: Any) -> bool:
        if isinstance(value, list):
            wanted = json_values.from_toml(part)
            return any(json_values.equal(wanted, item, self.tolerance) for item in value)
        if isinstance(value, str | dict) and isinstance(part, str):
            return part in value
        raise _Unmet(f"is {json_values.describe(value)}, which cannot be searched for `{part}`")


def _first_difference(ours: Content, theirs: Content) -> str:
    offset = 0
    for left, right in zip(ours.chunks(), theirs.chunks(), strict=False):
        if left != right:
            offset += common_start(left, right)
            break
        offset += len(left)
    return f"{theirs.size} bytes against {ours.size}; the first difference is at byte {offset}"
