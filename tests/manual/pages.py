"""The pages of the manual, and their fenced blocks."""

import re
import shlex
from typing import NamedTuple

from support import TOP

MANUAL = [TOP / "README.md", *sorted((TOP / "docs").glob("*.md"))]
MANUAL += sorted((TOP / "docs/examples").glob("*/README.md"))
REFERENCE = sorted((TOP / "docs/reference").glob("*.md"))
FENCE = re.compile(r"^```(.*)\n((?s:.*?))^```\n", re.MULTILINE)


class Block(NamedTuple):
    language: str
    notes: dict
    """What follows the language, which a reader does not see, such as `file=PATH`."""
    text: str


def name_of(page):
    return page.relative_to(TOP).as_posix()


def blocks(page):
    found = []
    for head, text in FENCE.findall(page.read_text()):
        language, *notes = shlex.split(head) or [""]
        found.append(Block(language, dict(note.partition("=")[::2] for note in notes), text))
    return found


def prose(page):
    return FENCE.sub("", page.read_text())
