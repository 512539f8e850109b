"""Values that people may type in more than one way, or that need checking as they are read."""

import re
import shlex
import warnings
from typing import Any, ClassVar, Self

from msgspec import Meta, Struct

from conform.common.text import suggestion
from conform.system.paths import normpath, stays_inside
from conform.system.programs import COULD_NOT_START
from conform.system.signals import SIGNAL_NAMES

Regex = re.Pattern[str]
_UNQUOTED = re.compile(r"[\w ./=,:*-]*")
_STRING = {"type": "string"}
_STRINGS = {"anyOf": [_STRING, {"type": "array", "items": _STRING}]}


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table."""


def doc(description: str, **constraints: Any) -> Meta:
    return Meta(description=description, **constraints)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"expected a string in quotes, got `{value}`")
    if "\0" in value:
        raise ValueError("a NUL character is not allowed here")
    return value


class Text(str):
    json_schema: ClassVar[dict[str, Any]] = _STRING

    @classmethod
    def parse(cls, value: object) -> Self:
        return cls(_text(value))


class Name(Text):
    """The name of a step or a variant, which becomes part of a file name."""

    @classmethod
    def parse(cls, value: object) -> Self:
        name = _text(value)
        if not name.isprintable() or "/" in name or name[:1] in ".@" or len(name.encode()) > 200:
            rule = "1 to 200 bytes of printable text, with no `/` and no leading `.` or `@`"
            raise ValueError(f"`{name[:60]}` cannot name a file: use {rule}")
        return cls(name)


class SignalName(Text):
    """A signal such as SIGINT. It may be typed in any case, and without its SIG."""

    @classmethod
    def parse(cls, value: object) -> Self:
        name = "SIG" + _text(value).upper().removeprefix("SIG")
        if name not in SIGNAL_NAMES:
            raise ValueError(f"`{value}` is no signal{suggestion(name, SIGNAL_NAMES)}")
        return cls(name)


class InnerPath(Text):
    """A path that stays below the folder that it is relative to."""

    @classmethod
    def parse(cls, value: object) -> Self:
        path = _text(value)
        if not stays_inside(path):
            raise ValueError(f"`{path}` must be a relative path with no `..`")
        return cls(normpath(path))


class Texts(tuple[str, ...]):
    """A list, or one string that stands for a list of one."""

    json_schema: ClassVar[dict[str, Any]] = _STRINGS
    item: ClassVar[type[Text]] = Text

    @classmethod
    def parse(cls, value: object) -> Self:
        return cls(map(cls.item.parse, value if isinstance(value, list) else [value]))


class InnerPaths(Texts):
    item = InnerPath


class Names(Texts):
    item = Name


class Words(Texts):
    """A command or arguments: a list, or a string that is split as a shell would."""

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, str):
            return super().parse(value)
        # shlex is slow, and takes time that grows with the square of a word's length.
        if len(value) > 100_000:
            raise ValueError("it is too long to split into words: write it as a list")
        return super().parse(value.split() if _UNQUOTED.fullmatch(value) else shlex.split(value))


class Command(Words):
    @classmethod
    def parse(cls, value: object) -> Self:
        words = super().parse(value)
        if not (words and words[0]):
            raise ValueError("the command names no program")
        return words


NONZERO = tuple(status for status in range(1, 256) if status not in COULD_NOT_START)
_STATUS = {"type": "integer", "minimum": 0, "maximum": 255}


REFUSING = range(1, 126)
"""The statuses by which a program can refuse its input. Higher ones are a shell's."""


class Statuses(tuple[int, ...]):
    json_schema: ClassVar[dict[str, Any]] = {
        "anyOf": [
            _STATUS,
            {"type": "array", "items": _STATUS, "minItems": 1},
            {"enum": ["nonzero"]},
        ]
    }

    @classmethod
    def parse(cls, value: object) -> Self:
        if value == "nonzero":
            return cls(NONZERO)
        statuses: list[Any] = value if isinstance(value, list) else [value]
        if not statuses or not all(type(each) is int and 0 <= each < 256 for each in statuses):
            raise ValueError('expected an exit status from 0 to 255, a list of them, or "nonzero"')
        return cls(statuses)


class Variables(dict[str, str]):
    json_schema: ClassVar[dict[str, Any]] = {"type": "object", "additionalProperties": _STRING}

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, dict):
            raise ValueError('expected a table such as { NAME = "value" }')
        if any(not _text(name) or "=" in name for name in value):
            raise ValueError("a variable's name cannot be empty or hold `=`")
        return cls({name: _text(text) for name, text in value.items()})


class Files(dict[str, str]):
    """Paths in a package, each with its text."""

    json_schema: ClassVar[dict[str, Any]] = Variables.json_schema

    @classmethod
    def parse(cls, value: object) -> Self:
        if not (isinstance(value, dict) and all(isinstance(each, str) for each in value.values())):
            raise ValueError('expected a table such as { "a.txt" = "text" }, with paths in quotes')
        return cls({InnerPath.parse(path): text for path, text in value.items()})


class Ratio(float):
    """A tolerance that is a share of the expected number."""


def _regex(value: object) -> Regex:
    if not isinstance(value, str):
        raise ValueError("expected a regular expression in quotes")
    if "\b" in value:
        raise ValueError("in double quotes \\b is a backspace: put the pattern in single quotes")
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(value, re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def parse_value(kind: Any, value: object) -> object:
    """The `dec_hook` for these types."""
    return _regex(value) if kind == Regex else kind.parse(value)


def value_schema(kind: Any) -> dict[str, Any]:
    """The `schema_hook` for these types."""
    return dict(getattr(kind, "json_schema", _STRING))
