"""What the names of the files beside a case say of them."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection

from conform.common.environment import expand
from conform.common.text import count
from conform.scaffold.adopt.draft import Draft
from conform.scaffold.adopt.survey import Survey, suffix_of

ANSWERS = {
    "stdout": (
        *("out", "stdout", "expected", "expect", "exp", "golden", "gold", "output"),
        *("ok", "ans", "ref", "result", "snap"),
    ),
    "stderr": ("err", "stderr"),
    "exit": ("exit", "status", "code", "ret", "rc", "exitcode"),
}
INPUTS = ("in", "stdin", "input")
_LEAD = re.compile(r"^(?:expected|exp|ref|gold)(?=(?:(?:std)?(?:out|err)|rc|ret)$)")
"""The first half of a word such as `experr`."""


def kind_of(name: str) -> str | None:
    """What a file's name says that it is the answer for."""
    words = [_LEAD.sub("", word) for word in re.split(r"[._-]", name.lower())]
    for kind in ("exit", "stderr", "stdout"):
        if any(word in ANSWERS[kind] for word in words):
            return kind
    return None


def kind_of_template(template: str) -> str | None:
    return kind_of(template.partition("}")[2])


def companions(survey: Survey, names: Collection[str] = ()) -> dict[str, Counter[str]]:
    """For each suffix, the templates that name a file beside those with it, and how often."""
    found: dict[str, Counter[str]] = {}
    for name in filter(suffix_of, names or survey.candidates):
        stem = posixpath.splitext(name)[0]
        start, end = (bisect_left(survey.files, stem + mark) for mark in "./")
        for other in survey.files[start:end]:
            if other == name or "/" in other[len(stem) :]:
                continue
            whole = other.startswith(f"{name}.")
            template = "{file}" + other[len(name) :] if whole else "{stem}" + other[len(stem) :]
            found.setdefault(suffix_of(name), Counter())[template] += 1
    return found


def beside(name: str, template: str) -> str:
    """The path that a template gives for a case."""
    folder, file = posixpath.split(name)
    values = {"stem": posixpath.splitext(file)[0], "file": file}
    return posixpath.normpath(posixpath.join(folder, expand(template, values)))


def holds_statuses(survey: Survey, names: Collection[str]) -> bool:
    """A file such as a.rc may hold settings instead."""
    texts = [survey.text(name).strip() for name in names if name in survey.file_set]
    return all(re.fullmatch("[0-9]{1,3}", text) for text in texts)


def add_files_beside(survey: Survey, draft: Draft, cases: Collection[str], step: str) -> None:
    """Give a draft the `golden` and the stdin of these cases."""
    suffixes = set(map(suffix_of, cases))
    found = sum(companions(survey, cases).values(), Counter[str]())
    golden = dict(draft.cases.get("golden", {}))
    if survey.wanted.golden:
        golden[f"{step}.stdout"] = survey.wanted.golden
    for template, times in found.most_common():
        kind = kind_of_template(template)
        if kind == "exit" and not holds_statuses(survey, [beside(n, template) for n in cases]):
            kind = None
        if template in (*golden.values(), *draft.listed("with")) or suffix_of(template) in suffixes:
            continue
        if kind and f"{step}.{kind}" not in golden:
            golden[f"{step}.{kind}"] = template
            draft.guessed.append(
                f"{template} is the expected {'status' if kind == 'exit' else kind}"
            )
        elif suffix_of(template)[1:] in INPUTS and "step" not in draft.by_case:
            _add_stdin(survey, draft, cases, template)
        else:
            having = count(times, "case has", "cases have")
            draft.lost.append(f"nothing reads {template}, which {having}")
    if golden:
        draft.cases["golden"] = golden


def _add_stdin(survey: Survey, draft: Draft, cases: Collection[str], template: str) -> None:
    reading = {name for name in cases if beside(name, template) in survey.file_set}
    *earlier, last = draft.tables["step"]
    if "stdin" in last:
        return
    draft.add("with", template)
    draft.guessed.append(f"{template} is the input of the {count(len(reading), 'case')} with one")
    if len(reading) == len(cases):
        last["stdin"] = template
    else:
        steps = [*earlier, last | {"stdin": template}]
        draft.by_case["step"] = {name: steps if name in reading else [] for name in cases}
