"""Files that the subject writes, and that the suite has answers for.

Their cases pass without those checks, so no failure leads to them.
"""

import posixpath
from collections.abc import Iterator
from itertools import islice

from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.leftovers import unread_files
from conform.scaffold.adopt.mends import templated
from conform.scaffold.adopt.survey import Survey, common_folder, suffix_of
from conform.scaffold.adopt.trials import Rank, Trials, Tried
from conform.system.paths import relpath

_MOST_TRIED, _SAMPLE = 12, 6


def with_written_goldens(survey: Survey, trials: Trials, draft: Draft, tried: Tried) -> Draft:
    """The draft, with a golden for each such file, if the cases still pass with it."""
    passing = [key for key, trial in tried.trials.items() if trial.rank == Rank.PASSED]
    writing = [key for key in passing if tried.trials[key].written][:_SAMPLE]
    # A turnt.toml names all the answers that there are.
    if not writing or survey.turnt_files or tried.suite.spec.is_cut or tried.suite.spec.dialect:
        return draft
    for name, template, folder in islice(_guesses(survey, tried, writing[0]), _MOST_TRIED):
        if draft.has_golden(name) or template in draft.cases.get("golden", {}).values():
            continue
        new = draft.changed(f"{template} is the expected {name.partition('/')[2]}")
        new.raise_to(common_folder([new.top, folder]))
        new.cases.setdefault("golden", {})[name] = template
        new.lost = [line for line in new.lost if f" {template}," not in line]
        if all(trial.rank == Rank.PASSED for trial in trials.of(new, writing).trials.values()):
            draft = new
    return draft


def _guesses(survey: Survey, tried: Tried, key: str) -> Iterator[tuple[str, str, str]]:
    """From one case: the name of a golden, its template, and the folder that it lies in."""
    suite, trial = tried.suite, tried.trials[key]
    case = suite.case_of(relpath(trial.path, suite.top))
    folder, values = f"{suite.top}/{case.folder}".rstrip("/"), case.placeholders
    names = {path: relpath(path, folder) for path in unread_files(survey, [suite])}
    own = [path for path, name in names.items() if _with_each_stem(name, values) != name]
    for written in trial.written:
        name = templated(posixpath.relpath(f"/{written}", f"/{case.folder}"), values)
        if case.cwd is not None and not name.startswith(("{file}", "{stem}")):
            continue
        for path in sorted(own, key=lambda path: suffix_of(path) != suffix_of(written)):
            template = _with_each_stem(relpath(path, folder), values)
            yield f"{trial.step}.files/{name}", template, posixpath.dirname(path)


def _with_each_stem(path: str, values: dict[str, str]) -> str:
    return "/".join(templated(part, values) for part in path.split("/"))
