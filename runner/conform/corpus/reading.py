"""Reading the files that people type."""

import os
import re
import tomllib
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeVar, get_args, get_origin

import msgspec

from conform.common.content import Content
from conform.common.text import clip, nearest, text_of_file
from conform.model.findings import Fault, Finding, fault, notes
from conform.model.schema.steps import StepTable
from conform.model.schema.values import Table, parse_value

MOST_BYTES = 1 << 20
MOST_FAULTS = 50
MOST_NESTING = 64
T = TypeVar("T", bound=Table)
Raw = dict[str, Any]
_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_DOTTED = rf"(?:{_KEY}[ \t]*+\.[ \t]*+){{{4 * MOST_NESTING},}}+{_KEY}"
_DEEP_KEY = rf"(?m)(?:^[ \t\[]*+|[{{,][ \t]*+){_DOTTED}[ \t]*+[=\]]"
"""tomllib would take memory that grows with the square of such a key's depth."""


def read_text(root: str, path: str, code: str) -> str:
    """A text file of the project. `code` is that of the finding if it cannot be read."""
    try:
        return text_of(Content.of_file(f"{root}/{path}"), path, code)
    except OSError as error:
        raise fault(code, f"cannot read {path}: {error.strerror}", path) from None


def text_of(content: Content, path: str, code: str) -> str:
    if content.size > MOST_BYTES:
        raise fault(code, f"{path} is larger than the limit of {MOST_BYTES >> 20} MiB", path)
    require_line_feeds(content.read(), path, code)
    text = text_of_file(content.read())
    if ("\0" in text or not text.isascii()) and (odd := re.search("[\0\udc80-\udcff]", text)):
        line = text.count("\n", 0, odd.start()) + 1
        raise Fault(Finding(code, f"{path} is not UTF-8 text", path, line, help="save it as UTF-8"))
    return text


def require_line_feeds(data: bytes, path: str, code: str = "bad-entry") -> None:
    """A file whose lines end in a bare CR would be read as one line."""
    if b"\r" in data.rstrip() and b"\n" not in data.rstrip():
        raise fault(
            code, f"the lines of {path} end in CR alone", path, help="save it with LF or CRLF"
        )


def read_toml(root: str, path: str, kind: type[T], code: str) -> tuple[T, Raw]:
    """The typed table, and the raw one, which shows which keys were really given."""
    return parse_toml(read_text(root, path, code), path, kind, code)


def read_optional(root: str, path: str, kind: type[T], code: str) -> T:
    return read_toml(root, path, kind, code)[0] if os.path.lexists(f"{root}/{path}") else kind()


def parse_toml(text: str, path: str, kind: type[T], code: str) -> tuple[T, Raw]:
    table, raw, misspelt = parse_mended(text, path, kind, code)
    if misspelt:
        raise Fault(*misspelt)
    return table, raw


def parse_mended(
    text: str, path: str, kind: type[T], code: str
) -> tuple[T, Raw, tuple[Finding, ...]]:
    """Parse a table, and return its unknown keys as findings instead of raising them.

    Each is read as the key that was probably meant, so the file's other faults show in this pass.
    """
    try:
        if text.count(".") > MOST_NESTING and re.search(_DEEP_KEY, text):
            raise RecursionError
        raw = tomllib.loads(text)
        _check_sizes(raw, MOST_NESTING)
    except (ValueError, RecursionError) as error:
        raise Fault(_syntax_error(text, path, code, error)) from None
    try:
        return msgspec.convert(raw, kind, dec_hook=parse_value), raw, ()
    except msgspec.ValidationError as first:
        # msgspec stops at the first fault; a second walk finds them all.
        problems = list(islice(_problems(raw, kind, ""), MOST_FAULTS + 1))
        if problems[MOST_FAULTS:]:
            problems[-1] = _Problem("", "there are further faults; mend these first")
        problems = problems or [_Problem("", str(first))]
    findings = tuple(
        Finding(code, f"{path}: {clip(each.message, 400)}", path, _line_of(each.key, text))
        for each in problems
    )
    try:
        return msgspec.convert(raw, kind, dec_hook=parse_value), raw, findings
    except msgspec.ValidationError:
        raise Fault(*findings) from None


def _check_sizes(value: object, levels: int) -> None:
    """Refuse deep nesting and huge numbers, which tomllib takes but Python cannot walk or print."""
    if levels < 0:
        raise RecursionError
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _check_sizes(item, levels - 1)
    elif isinstance(value, int) and value.bit_length() > 1000:
        raise ValueError("a number is too large")


def _syntax_error(text: str, path: str, code: str, error: Exception) -> Finding:
    reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    place = re.search(r"at line (\d+), column \d+\)$", reason)
    number = int(place[1]) if place else None
    line = text.split("\n")[number - 1].rstrip("\r") if number else ""
    hint = ""
    if re.search("[\u2018\u2019\u201c\u201d\u00a0]", line):
        hint = "replace the curly quotes or no-break spaces with plain ones"
    elif "\\" in line:
        hint = "put text with backslashes in single quotes"
    message = f"{path} is not valid TOML: {clip(reason)}"
    return Finding(code, message, path, number, detail=notes(clip(line)) if line else (), help=hint)


class _Problem(NamedTuple):
    key: str
    message: str


def _problems(raw: Raw, kind: type[Table], where: str) -> Iterator[_Problem]:
    """Yields every fault of a table, and mends its unknown keys in place."""
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    inside = f" in {where}" if where else ""
    guessed = set()
    for key in [key for key in raw if key not in fields]:
        meant = nearest(key, fields)
        guessed.add(meant)
        hint = f"did you mean `{meant}`?" if meant else f"the keys are {', '.join(fields)}"
        if "step" in fields and key in StepTable.__struct_fields__:
            meant, hint = None, "it belongs in a [[step]]"
        yield _Problem(key, f"unknown key `{key}`{inside}; {hint}")
        value = raw.pop(key)
        from copy import deepcopy

        if meant and not any(_value_problems(deepcopy(value), fields[meant].type, meant, where)):
            raw.setdefault(meant, value)
    for key, field in fields.items():
        if key in raw:
            yield from _value_problems(raw[key], field.type, key, where)
        elif field.required and key not in guessed:
            hint = "; `conform init` writes a whole file" if key == "format" else ""
            yield _Problem("", f"the key `{key}` is missing{inside}{hint}")


def _value_problems(value: Any, kind: Any, key: str, where: str) -> Iterator[_Problem]:
    name = f"{where}.{key}" if where else key
    table, container = _table_within(kind)
    if table and container is tuple and isinstance(value, dict):
        yield _Problem(key, f"`{name}` is a list of tables: write [[{key}]], or [{{ ... }}]")
        return
    inner: dict[str, Any] = {}
    if container is tuple and isinstance(value, list):
        inner = {f"{name}[{number}]": item for number, item in enumerate(value, 1)}
    elif container is dict and isinstance(value, dict):
        inner = {f"{name}.{label}": item for label, item in value.items()}
    elif container is None:
        inner = {name: value}
    if table and inner and all(isinstance(item, dict) for item in inner.values()):
        for place, item in inner.items():
            yield from _problems(item, table, place)
        return
    try:
        msgspec.convert(value, kind, dec_hook=parse_value)
    except msgspec.ValidationError as error:
        reason = str(error).partition(" - at `$")[0].replace(" | null", "")
        if reason.startswith("Invalid enum value"):
            reason = f"{reason.replace('enum ', '')}; it can be {', '.join(_choices(kind))}"
        yield _Problem(key, f"`{name}`: {reason[0].lower()}{reason[1:]}")


def _table_within(kind: Any) -> tuple[type[Table] | None, Any]:
    """The table type that a field holds, and whether it holds them in a tuple or a dict."""
    if isinstance(kind, type) and issubclass(kind, Table):
        return kind, None
    for argument in get_args(kind):
        table, container = _table_within(argument)
        if table:
            return table, get_origin(kind) if get_origin(kind) in (tuple, dict) else container
    return None, None


def _choices(kind: Any) -> list[str]:
    if isinstance(kind, str):
        return [kind]
    return [choice for argument in get_args(kind) for choice in _choices(argument)]


def _line_of(key: str, text: str) -> int | None:
    """The line that a key is on, if it is on only one."""
    pattern = re.compile(rf"(?:^|[\s{{,\[.\"']){re.escape(key)}[\"']?[ \t]*[=\]]")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if pattern.search(line)]
    return lines[0] if key and len(lines) == 1 else None
