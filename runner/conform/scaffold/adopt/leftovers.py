"""What looks like a test or its answer, and is none by the runner or by `--match`."""

from collections.abc import Sequence

from conform.common.text import count
from conform.corpus.cases.finding import orphans
from conform.corpus.cases.strays import stray_cases
from conform.corpus.cases.suite import Suite
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.globbing import excluding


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
