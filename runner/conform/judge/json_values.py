"""JSON by value: numbers are exact, `true` is not `1`, and a repeated key is an error."""

import json
import re
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import lru_cache
from itertools import islice
from typing import Any, NoReturn

from conform.common.content import TooLarge
from conform.common.text import clip
from conform.model.schema.values import Ratio

MISSING: Any = object()
"""Stands for a key or an item that is not there."""
_MOST_DEPTH = 200
MOST_BYTES, MOST_VALUES = 32 << 20, 1_500_000
"""A parsed value takes about a hundred bytes, and a comparison holds two documents."""
_number = lru_cache(maxsize=1024)(Decimal)
"""A Decimal takes a hundred bytes, and most documents repeat a few numbers."""
_ARITHMETIC = Context(prec=1000, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


def check_size(data: bytes) -> None:
    if len(data) > MOST_BYTES:
        raise TooLarge(f"JSON of {len(data)} bytes is past the limit of {MOST_BYTES >> 20} MiB")
    if len(data) > MOST_VALUES and _count_values(data) > MOST_VALUES:
        raise TooLarge(f"the JSON has more than {MOST_VALUES:,} keys and values")


def parse(data: bytes) -> Any:
    """The value of a JSON text, with Decimals for numbers. Raises ValueError with the reason."""
    check_size(data)
    try:
        value = json.loads(
            data.decode("utf-8-sig"),
            parse_int=_number,
            parse_float=_number,
            parse_constant=_refuse_constant,
            object_pairs_hook=_object,
        )
    except RecursionError:
        raise ValueError(f"it is nested more than {_MOST_DEPTH} deep") from None
    except ArithmeticError:
        raise ValueError("a number is out of range") from None
    if data.count(b"[") + data.count(b"{") <= _MOST_DEPTH:
        return value
    level = [value]
    for _ in range(_MOST_DEPTH + 1):
        lists = [item for item in level if isinstance(item, list)]
        tables = [item.values() for item in level if isinstance(item, dict)]
        level = [inner for items in (*lists, *tables) for inner in items]
        if not level:
            return value
    raise ValueError(f"it is nested more than {_MOST_DEPTH} deep")


def _count_values(data: bytes) -> int:
    """How many keys and values there are, or one more than the limit. Containers count double."""
    tokens = re.finditer(rb'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:"\[\]{}]+', data)
    return sum(1 for _ in islice(tokens, MOST_VALUES + 1))


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f'the key "{clip(key, 40)}" is repeated')
        members[key] = value
    return members


def from_toml(value: Any) -> Any:
    return parse(json.dumps(value).encode())


def at_pointer(value: Any, pointer: str) -> Any:
    for token in pointer.split("/")[1:]:
        if isinstance(value, dict):
            value = value.get(token.replace("~1", "/").replace("~0", "~"), MISSING)
        elif isinstance(value, list) and re.fullmatch("0|[1-9][0-9]{0,17}", token):
            value = value[int(token)] if int(token) < len(value) else MISSING
        else:
            return MISSING
    return value


def differences(
    golden: Any, actual: Any, tolerance: float, pointer: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Each pointer at which two values differ, with what each has there."""
    if isinstance(golden, dict) and isinstance(actual, dict):
        for key in golden | actual:
            below = f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
            pair = golden.get(key, MISSING), actual.get(key, MISSING)
            yield from differences(*pair, tolerance, below)
    elif isinstance(golden, list) and isinstance(actual, list):
        for index, pair in _paired(golden, actual, tolerance):
            yield from differences(*pair, tolerance, f"{pointer}/{index}")
    elif not _same_scalar(golden, actual, tolerance):
        yield pointer, golden, actual


def _paired(
    golden: list[Any], actual: list[Any], tolerance: float
) -> Iterator[tuple[int, tuple[Any, Any]]]:
    """Items side by side. A common tail is set aside, so one insertion is one difference."""
    ends = [len(golden), len(actual)]
    while ends[0] != ends[1] and min(ends):
        if not equal(golden[ends[0] - 1], actual[ends[1] - 1], tolerance):
            break
        ends = [ends[0] - 1, ends[1] - 1]
    for index in range(max(ends)):
        ours = golden[index] if index < ends[0] else MISSING
        yield index, (ours, actual[index] if index < ends[1] else MISSING)


def equal(golden: Any, actual: Any, tolerance: float) -> bool:
    if isinstance(golden, dict) and isinstance(actual, dict):
        return golden.keys() == actual.keys() and all(
            equal(golden[key], actual[key], tolerance) for key in golden
        )
    if isinstance(golden, list) and isinstance(actual, list):
        return len(golden) == len(actual) and all(
            equal(ours, theirs, tolerance) for ours, theirs in zip(golden, actual, strict=True)
        )
    return _same_scalar(golden, actual, tolerance)


def _same_scalar(golden: Any, actual: Any, tolerance: float) -> bool:
    if type(golden) is not type(actual):
        return False
    if tolerance and isinstance(golden, Decimal):
        scale = golden.copy_abs() if isinstance(tolerance, Ratio) else 1
        allowed = _ARITHMETIC.multiply(Decimal(repr(tolerance)), scale)
        return _ARITHMETIC.subtract(golden, actual).copy_abs() <= allowed
    return bool(golden == actual)


def toward(golden: Any, actual: Any, tolerance: float) -> Any:
    """`actual`, with the golden's key order and those of its numbers that are close enough."""
    if isinstance(actual, dict):
        known = golden if isinstance(golden, dict) else {}
        keys = [key for key in known if key in actual] + sorted(actual.keys() - known.keys())
        return {key: toward(known.get(key, MISSING), actual[key], tolerance) for key in keys}
    if isinstance(actual, list):
        items = golden if isinstance(golden, list) and len(golden) == len(actual) else None
        return [
            toward(items[index] if items else MISSING, item, tolerance)
            for index, item in enumerate(actual)
        ]
    return golden if _same_scalar(golden, actual, tolerance) else actual


def dump(value: Any, indent: str | None = None) -> str:
    """JSON text on one line, or indented from `indent`. `json.dumps` cannot write a Decimal."""
    if isinstance(value, Decimal):
        return str(value)
    if not (value and isinstance(value, list | dict)):
        return json.dumps(value, ensure_ascii=isinstance(value, str) and not value.isprintable())
    deeper = None if indent is None else indent + "  "
    if isinstance(value, dict):
        marks, items = "{}", [f"{dump(key)}: {dump(each, deeper)}" for key, each in value.items()]
    else:
        marks, items = "[]", [dump(each, deeper) for each in value]
    if deeper is None:
        return marks[0] + ", ".join(items) + marks[1]
    return f"{marks[0]}\n{deeper}" + f",\n{deeper}".join(items) + f"\n{indent}{marks[1]}"
