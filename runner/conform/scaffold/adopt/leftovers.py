"""What looks like a test or its answer, and is none by the runner or by `--match`."""

import re
from collections.abc import Sequence

from conform.common.files import upward
from conform.common.text import count, some
from conform.corpus.cases.finding import claimed_by, orphans
from conform.corpus.cases.strays import stray_cases
from conform.corpus.cases.suite import Suite
from conform.scaffold.adopt.companions import kind_of
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.globbing import excluding
from conform.scaffold.adopt.survey import Survey
from conform.system.paths import relpath


def unread_files(survey: Survey, suites: Sequence[Suite]) -> list[str]:
    """The files of the suite that no case is, copies or is held to, and that are not excluded."""
    read = {path for suite in suites for path in claimed_by(suite)}
    unread = []
    for path in (f"{survey.top}/{name}" for name in survey.candidates):
        is_excluded = any(suite.excludes(relpath(path, suite.top)) for suite in suites)
        if read.isdisjoint(upward(path)) and not is_excluded:
            unread.append(path)
    return unread


def list_unread_answers(survey: Survey, suites: Sequence[Suite]) -> None:
    """A runner may compare such a file with something that no start showed."""
    stems = {suite.case_of(name).placeholders["stem"] for suite in suites for name in suite.cases}
    names = [relpath(path, survey.top) for path in unread_files(survey, suites)]
    own = [
        name
        for name in names
        if kind_of(name.replace("/", ".")) or stems.intersection(re.split(r"[/.]", name))
    ]
    if own:
        files = count(len(own), "file", "files")
        survey.lost.append(f"nothing reads {files} that may be answers: {some(own, 2)}")


def exclude_leftovers(draft: Draft, suite: Suite, others: Sequence[Suite]) -> None:
    """A run would report each of them. They are named here instead, once."""
    strays, goldens = list(stray_cases(suite, others)), dict(orphans(suite))
    read = {*suite.cases, *suite.owners}
    read.update(path for name in suite.cases for path in suite.further_files(suite.case_of(name)))
    draft.add("exclude", *excluding([*strays, *goldens.values()], read))
    if strays:
        number = count(len(strays), "other file looks like a test", "other files look like tests")
        draft.lost.append(f"{number}, such as {strays[0]}; `exclude` has each")
    elif goldens:
        number = count(len(goldens), "answer is", "answers are")
        draft.lost.append(f"{number} for no case, such as {min(goldens)}; `exclude` has each")
