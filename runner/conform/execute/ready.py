"""Waiting for a background step to say that it is ready."""

import re

from conform.common.text import plain
from conform.system.processes import Child

_LOOK_BACK = 1 << 17
"""Only this much is searched, or a flood would be searched from its start after every read."""


def has_printed(child: Child, pattern: re.Pattern[str]) -> bool:
    for capture in child.streams.values():
        # The cut is in the middle of a line, so `^` must not match there.
        start = 1 if len(capture.data) > _LOOK_BACK else 0
        if pattern.search(plain(bytes(capture.data[-_LOOK_BACK:])), start):
            return True
    return False
