"""Values that careless programs split, expand or run. None harms anything outside the scratch."""

import os
from collections.abc import Iterator

from conform.common import files
from conform.findings import Finding
from conform.model import WORK, Observation

CANARY = "conform-canary"
"""The one file that a value makes if a shell or a path join gets hold of it."""

PLAIN = "plainvalue"
HOSTILE = (
    PLAIN,
    "",
    "two words",
    " padded ",
    "tab\there",
    "-dash",
    "--one --two=2",
    "it's",
    '"quoted"',
    'half"quoted',
    "back\\slash\\n",
    "*",
    "[a-z]?{x,y}",
    "~",
    "$HOME ${PATH}",
    "%s%d {0} {work}",
    f"$(touch {CANARY})",
    f"`touch {CANARY}`",
    f"x; touch {CANARY}",
    f"x && touch {CANARY}",
    f"x | tee {CANARY}",
    f"x > {CANARY}",
    f"x'; touch {CANARY}; '",
    f'x"; touch {CANARY}; "',
    "#hash",
    "a=b,c:d",
    "carriage\rreturn",
    "line\nfeed",
    "caf\u00e9 cafe\u0301 \u65e5\u672c\u8a9e \U0001f600",
    f"../{CANARY}",
)


def canaries(seen: Observation) -> Iterator[Finding]:
    """Anywhere in the scratch folder: a subject may change folder, or add a suffix, first."""
    for name, item in files.walk(seen.folder) if seen.folder else ():
        if item.name.startswith(CANARY):
            yield Finding("unexpected-file", f"the value created {os.path.relpath(name, WORK)}")
