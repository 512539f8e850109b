"""The built-in syntax of annotations, such as `#~^ error[code]: message`.

Here `#` stands for the rule's `comment`. A line may hold several, and a slip such as `# ~error` is
rejected.

- `#~ error[code]: text`: this line gets that diagnostic. The code and the text may be left out.
- `#~^ error`, `#~v error`: one line up for each `^`, and one down for each `v`.
- `#~| note`: on the line of the annotation before.
- `#~? warning`: it may be absent.
- `#~@a,b error`: only in those configurations.
- `#~ clean`: there is no diagnostic.
- `#~ stdout: text`, `#~ stderr: text`: the next line of that stream.
- `#~ args: --strict`, `#~ exit: 3`: further arguments, and the status.
- `#~ guards: #12`: provenance, as are `feature`, `method` and `class`.
"""

import re
from collections.abc import Iterator
from functools import cache

from conform.common.text import is_near

KEYWORDS = ("guards", "feature", "method", "class", "args", "exit", "stdout", "stderr")
_LEVELS = ("error", "warning", "note", "help", "info")
_MARKS = (
    r"(?:(?P<optional>\?)|(?P<up>\^+)|(?P<down>v+(?!\w))|(?P<same>\|)|@(?P<config>[\w.,+-]+)){0,3}"
)
_BODY = (
    rf"(?P<keyword>{'|'.join(KEYWORDS)}): ?(?P<text>.*)|(?P<clean>clean)\s*"
    r"|(?=\S)(?P<level>[A-Za-z][\w-]*)?(?:\[(?P<code>[^\]\s]+)\])?(?:: *(?P<message>\S.*?))?\s*"
)


@cache
def _patterns(comment: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    start = re.escape(comment.strip())
    return re.compile(rf"\s*({start})~"), re.compile(rf"{start}~{_MARKS} *(?:{_BODY})")


@cache
def marker(comment: str) -> re.Pattern[str]:
    """What is meant as an annotation, even with a space before the tilde or another comment."""
    start, words = re.escape(comment.strip()), "|".join((*KEYWORDS, *_LEVELS, "clean"))
    rest = rf"~[?^v|]*(?:@\S+)? *(?:(?i:{words})\b|\[\S+\])"
    return re.compile(rf"{start}~|(?:{start}[ \t]+|(?<!\S)(?://|#|--)){rest}")


def matches(comment: str, line: str) -> Iterator[re.Match[str]]:
    """The annotations on a line. Each runs to the next, or to the end."""
    start, whole = _patterns(comment)
    marks = list(start.finditer(line))
    ends = [*(mark.start() for mark in marks[1:]), len(line)]
    for mark, end in zip(marks, ends, strict=False):
        match = whole.fullmatch(line, mark.start(1), end)
        if match and not _is_slip(match["level"] or ""):
            yield match


def _is_slip(level: str) -> bool:
    """Whether a level is rather a misspelt keyword, or one that lacks its text."""
    is_level = level.lower() in ("", *_LEVELS)
    return not is_level and any(is_near(level, word) for word in (*KEYWORDS, "clean"))


def spelt(comment: str, body: str, configs: str = "") -> str:
    return f"{comment.strip()}~{f'@{configs}' if configs else ''} {body}"
