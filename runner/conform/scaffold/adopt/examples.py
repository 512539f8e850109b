"""Suites with one folder for each case."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from conform.model.layout import is_readme
from conform.scaffold.adopt.companions import ANSWERS, companions, holds_statuses, kind_of
from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.survey import Survey, suffix_of


def looks_like_examples(survey: Survey) -> bool:
    """Whether all is in folders, which do not each hold many cases."""
    if survey.wanted.match:
        return survey.wanted.match.endswith("/")
    names = survey.candidates
    if not names or not all("/" in name for name in names):
        return False
    stems = {posixpath.splitext(posixpath.basename(name))[0] for name in names}
    paired = sum(sum(templates.values()) for templates in companions(survey).values())
    folders = {name.partition("/")[0] for name in names}
    is_alike = len(stems) <= 4 and len(folders) > 1 and len(_answered_stems(names)) < 2
    return paired * 2 < len(names) or (is_alike and "{" not in (survey.wanted.golden or ""))


def _answered_stems(names: Sequence[str]) -> set[str]:
    """The names, less folder and suffix, that both an input and an answer have."""
    inputs = {posixpath.splitext(name)[0] for name in names if not kind_of(name)}
    answers = {posixpath.splitext(name)[0] for name in names if kind_of(name)}
    return set(map(posixpath.basename, inputs & answers))


def examples_drafts(survey: Survey) -> list[Draft]:
    """The subject may take a file of the folder, or the folder itself."""
    folders = {name.partition("/")[0] for name in survey.files if "/" in name and name[0] != "."}
    inside = Counter(name.partition("/")[2] for name in survey.files if name.count("/") == 1)
    draft = Draft(survey.top, {"match": survey.wanted.match or "*/"}, learns_statuses=True)
    draft.is_start_known = True
    _add_goldens(survey, draft, inside, folders)
    in_all = [name for name, times in inside.items() if times == len(folders)]
    golden = draft.cases["golden"].values()
    main = _main_file([name for name in in_all if name not in golden and not is_readme(name)])
    steps = _steps_for(survey, main)
    drafts = [draft.changed() for _ in steps]
    for own, step in zip(drafts, steps, strict=True):
        own.tables["step"] = [step]
    return drafts


def _steps_for(survey: Survey, main: str) -> list[Table]:
    """Each way in which an example could be given to the subject."""
    args = [main if word == "{file}" else word for word in survey.subject_args()]
    if main == "." or survey.wanted.args is not None:
        return [{"name": "run", "args": args}]
    return [
        {"name": "run", "args": args},
        {"name": "run", "args": ["." if word == main else word for word in args]},
        {"name": "run", "args": [word for word in args if word != main], "stdin": main},
    ]


def _add_goldens(survey: Survey, draft: Draft, inside: Counter[str], folders: set[str]) -> None:
    golden = {"run.stdout": survey.wanted.golden} if survey.wanted.golden else {}
    for name, _ in inside.most_common():
        kind = kind_of(name)
        if not kind or name.startswith(("main.", "index.")):
            continue
        if kind == "exit" and not holds_statuses(survey, [f"{each}/{name}" for each in folders]):
            continue
        if suffix_of(name)[1:] in ("", "txt", "json", *ANSWERS[kind], *ANSWERS["stdout"]):
            golden.setdefault(f"run.{kind}", name)
    if "run.stdout" not in golden:
        draft.lost.append("the examples state no output; review it with `conform run --bless`")
    golden.setdefault("run.stdout", "expected.stdout")
    golden.setdefault("run.stderr", "expected.stderr")
    draft.guessed.append(f"each example's output is in its {golden['run.stdout']}")
    draft.cases["golden"] = golden


def _main_file(inputs: list[str]) -> str:
    """Chooses among the files that every example has. If none stands out, it is the folder."""
    for name in inputs:
        if name.startswith("main."):
            return name
    return inputs[0] if len(inputs) == 1 else "."
