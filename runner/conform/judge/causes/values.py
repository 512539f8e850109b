"""The differences between two JSON values."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from conform.judge.causes.blanking import NUMBER, without_names
from conform.judge.causes.lines import line_differences
from conform.judge.causes.wording import spelt
from conform.judge.json_values import MISSING, differences, dump
from conform.model.causes import Cause, Difference


def value_differences(
    old: Any, new: Any, tolerance: float, above: str = ""
) -> Iterator[Difference]:
    """A key that goes from an object while another comes to it has been renamed."""
    gone: dict[str, deque[tuple[str, Any]]] = {}
    come = []
    for pointer, was, now in differences(old, new, tolerance):
        if now is MISSING:
            gone.setdefault(pointer.rpartition("/")[0], deque()).append((above + pointer, was))
        elif was is MISSING:
            come.append((pointer, now))
        else:
            yield from _changed(above + pointer, was, now)
    for pointer, now in come:
        if others := gone.get(pointer.rpartition("/")[0]):
            before, was = others.popleft()
            text = f"renames `{_general(before)}` to `{pointer.rpartition('/')[2]}`"
            yield Difference(Cause.of("lines", text), before, above + pointer)
            yield from value_differences(was, now, tolerance, above + pointer)
        else:
            text = f"adds `{_general(above + pointer)}`: `{_shape(now)}`"
            yield Difference(Cause.of("lines", text), new=dump(now))
    for pointer, was in (pair for others in gone.values() for pair in others):
        yield Difference(
            Cause.of("lines", f"drops `{_general(pointer)}`: `{_shape(was)}`"), dump(was)
        )


def _changed(pointer: str, old: Any, new: Any) -> Iterator[Difference]:
    """A text has the causes of a line. Any other value means little without its key."""
    if isinstance(old, str) and isinstance(new, str):
        yield from line_differences(old, new)
        return
    was, now, key = dump(old), dump(new), re.sub(r"(?:/\d+)+$", "", pointer).rpartition("/")[2]
    cause = Cause.of(
        "lines", f"`{key}`: {spelt(was, now)}" if key else spelt(was, now), (key, was, now)
    )
    yield Difference(cause, was, now)


def _general(pointer: str) -> str:
    return re.sub(r"/\d+(?=/|$)", "/N", pointer)


def _shape(value: Any) -> str:
    """The value with its numbers blanked, and the names in its strings."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_shape(value[key])}" for key in sorted(value)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(dict.fromkeys(map(_shape, value))) + "]"
    if isinstance(value, str):
        return without_names(value)
    return dump(value) if value is None or isinstance(value, bool) else NUMBER
