"""Suites of cram or prysk transcripts."""

import re
from collections import Counter
from glob import escape
from typing import Any

from conform.common.text import some
from conform.scaffold.adopt.survey import Draft, Survey, commands_in

CRAM_COMMAND = re.compile(r"^  \$ (.*)", re.MULTILINE)
_ABOVE_TESTDIR = re.compile(r"TESTDIR\}?\"?/\.\.")


def cram_draft(survey: Survey) -> Draft:
    cases = [name for name in survey.candidates if (survey.wanted.match or name.endswith(".t"))]
    commands = [line for name in cases for line in CRAM_COMMAND.findall(survey.text(name))]
    survey.name_among(Counter(program for line in commands for program in commands_in(line)))
    table: dict[str, Any] = {"match": survey.glob_for(cases), "dialect": "cram"}
    if empty := [name for name in cases if not CRAM_COMMAND.search(survey.text(name))]:
        table["exclude"] = list(map(escape, empty))
        survey.lost.append(f"no command is indented by two spaces in {some(empty)}")
    if outside := [name for name in survey.files if _ABOVE_TESTDIR.search(survey.text(name))]:
        survey.lost.append(
            f"$TESTDIR/.. is used in {some(outside)}, and only $TESTDIR is copied: "
            "raise `from`, and add `with`"
        )
    for name in survey.files:
        if name.endswith((".cramrc", ".pryskrc")):
            survey.lost.append(f"the options in {name} are not read")
    return Draft(table)
