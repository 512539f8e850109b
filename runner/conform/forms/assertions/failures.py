"""The ways in which an `expect` can fail."""

from typing import Any

from msgspec import Struct

from conform.common.content import Content
from conform.model.schema.steps import Expect


class Failure(Struct, frozen=True):
    expect: Expect


class FileMissing(Failure, frozen=True):
    other: bool
    """Whether it is the file that `same_as` or `differs_from` names."""


class NoSuchValue(Failure, frozen=True):
    """There is no JSON value at the assertion's pointer."""

    other: bool
    text: bytes
    syntax_error: str
    """Empty if the text is JSON."""


class WrongText(Failure, frozen=True):
    actual: bytes


class WrongValue(Failure, frozen=True):
    actual: Any
    tolerance: float


class UnsearchableValue(Failure, frozen=True):
    """`contains` or `lacks` was asked of a JSON value that cannot hold such a thing."""

    actual: Any


class NotTheSame(Failure, frozen=True):
    """`same_as` does not hold. The sides are JSON values, normalised bytes, or large contents."""

    expected: Any | bytes | Content
    actual: Any | bytes | Content


class NotDifferent(Failure, frozen=True):
    pass


class ReferenceAltered(Failure, frozen=True):
    """The subject changed the file that its result is compared with."""
