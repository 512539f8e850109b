"""Text whose numbers may differ by a tolerance. Digits in a name or a version are text."""

import io
import re
from decimal import Decimal
from itertools import zip_longest

from conform.common.changes import beside
from conform.judge import json_values

# Only a fraction may have a unit straight after it, since 12ab may be part of a hash.
_NUMBER = re.compile(
    rb"(?<![\w.])(?<![A-Za-z_]-)"
    rb"([-+]?(?>\d*\.\d+(?:[eE][-+]?\d{1,9})?|\d+(?:[eE][-+]?\d{1,9})?(?!\w)))(?!\.?\d)"
)


def _close(golden: bytes, actual: bytes, tolerance: float) -> bool:
    return json_values.equal(Decimal(golden.decode()), Decimal(actual.decode()), tolerance)


def _toward(golden: bytes, actual: bytes, tolerance: float) -> bytes:
    """A line of output, with those of the golden's numbers that are close enough."""
    old, new = _NUMBER.split(golden), _NUMBER.split(actual)
    if len(old) != len(new):
        return actual
    for index in range(1, len(new), 2):
        if _close(old[index], new[index], tolerance):
            new[index] = old[index]
    return b"".join(new)


def _same_line(golden: bytes, actual: bytes, tolerance: float) -> bool:
    return golden == actual or _toward(golden, actual, tolerance) == golden


def agree(golden: bytes, actual: bytes, tolerance: float) -> bool:
    pairs = zip_longest(io.BytesIO(golden), io.BytesIO(actual), fillvalue=b"")
    return all(_same_line(old, new, tolerance) for old, new in pairs)


def updated(golden: bytes, actual: bytes, tolerance: float) -> bytes:
    old, new = io.BytesIO(golden).readlines(), io.BytesIO(actual).readlines()
    pairs = beside(old, new, lambda ours, theirs: _same_line(ours, theirs, tolerance))
    lines = [(_toward(ours or b"", theirs, tolerance), theirs) for ours, theirs in pairs]
    # A kept number could run into its new neighbours, and so become another.
    return b"".join(line if _same_line(line, real, tolerance) else real for line, real in lines)
