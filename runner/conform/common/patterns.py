"""Patterns that are compiled when first used. A plain run needs few of those that it imports."""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, text: Any, flags: int) -> None:
        self._text, self._flags = text, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self._text, self._flags), name)
        setattr(self, name, value)
        return value


def deferred(text: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """It has a compiled pattern's methods, but cannot be given to a function of `re`."""
    return cast("re.Pattern[AnyStr]", _Deferred(text, flags))
