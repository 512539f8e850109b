"""Suites of inputs with expected files beside them, and folders of examples."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection
from glob import escape
from typing import Any

from msgspec.structs import replace

from conform.common.environment import expand
from conform.common.text import count, some
from conform.model.layout import is_readme
from conform.scaffold.adopt.survey import AdoptOptions, Draft, Survey, cannot_tell, suffix_of

_ANSWERS = {
    "stdout": (
        *("out", "stdout", "expected", "expect", "exp", "golden", "gold", "output"),
        *("ok", "ans", "ref", "result", "snap"),
    ),
    "stderr": ("err", "stderr"),
    "exit": ("exit", "status", "code", "ret", "rc", "exitcode"),
}
_INPUTS = ("in", "stdin", "input")
_MARKED_INPUT = re.compile(r"(.+)([._-])(in|input|bad|before)(\.\w+)")


def named_as_pairs(survey: Survey) -> AdoptOptions | None:
    """The options for a suite of files such as a.in.md and a.out.md."""
    present, found = set(survey.files), Counter[tuple[str, str]]()
    for match in filter(None, map(_MARKED_INPUT.fullmatch, survey.files)):
        stem, mark, word, suffix = match.groups()
        endings = (f"{mark}{answer}{suffix}" for answer in ("good", "after", *_ANSWERS["stdout"]))
        found.update((mark + word + suffix, end) for end in endings if stem + end in present)
    for (case, golden), times in found.most_common(1):
        if times * 4 >= len(present):
            survey.guessed.append(f"{{stem}}{golden} is the expected stdout of {{stem}}{case}")
            return replace(survey.wanted, match=f"**/*{case}", golden=f"{{stem}}{golden}")
    return None


def _kind(name: str) -> str | None:
    """What a file's name says that it is the answer for."""
    words = re.split(r"[._-]", name.lower())
    for kind in ("exit", "stderr", "stdout"):
        if any(word in _ANSWERS[kind] for word in words):
            return kind
    return None


def _kind_of_template(template: str) -> str | None:
    return _kind(template.partition("}")[2])


def companions(survey: Survey) -> dict[str, Counter[str]]:
    """For each suffix, the templates that name a file beside those with it, and how often."""
    found: dict[str, Counter[str]] = {}
    for name in filter(suffix_of, survey.candidates):
        stem = posixpath.splitext(name)[0]
        start, end = (bisect_left(survey.files, stem + mark) for mark in "./")
        for other in survey.files[start:end]:
            if other == name or "/" in other[len(stem) :]:
                continue
            whole = other.startswith(f"{name}.")
            template = "{file}" + other[len(name) :] if whole else "{stem}" + other[len(stem) :]
            found.setdefault(suffix_of(name), Counter())[template] += 1
    return found


def files_beside(survey: Survey, suffixes: Collection[str], step: str) -> dict[str, Any]:
    """The `golden` and `with` of cases that have these suffixes."""
    found = Counter[str]()
    for suffix, templates in companions(survey).items():
        if suffix in suffixes:
            found += templates
    golden = {f"{step}.stdout": survey.wanted.golden} if survey.wanted.golden else {}
    further = []
    for template, times in found.most_common():
        kind = _kind_of_template(template)
        if template in golden.values() or suffix_of(template) in suffixes:
            continue
        if kind and f"{step}.{kind}" not in golden:
            golden[f"{step}.{kind}"] = template
            survey.guessed.append(
                f"{template} is the expected {'status' if kind == 'exit' else kind}"
            )
        elif suffix_of(template)[1:] in _INPUTS:
            further.append(template)
        else:
            survey.lost.append(
                f"nothing reads {template}, which {count(times, 'case has', 'cases have')}"
            )
    return {key: value for key, value in (("with", further), ("golden", golden)) if value}


def _likely_suffixes(survey: Survey, found: dict[str, Counter[str]]) -> list[str]:
    """A suffix may be that of the cases if its files have an answer beside them."""

    def is_answer(template: str) -> bool:
        golden = survey.wanted.golden
        return template == golden if golden else bool(_kind_of_template(template))

    answered = [s for s in found if any(map(is_answer, found[s])) and not _kind(s)]
    suffixes = [suffix for suffix in answered if suffix[1:] not in _INPUTS] or answered
    # A file that only some cases have beside them is no case.
    stems = {
        s: {n.removesuffix(s) for n in survey.candidates if suffix_of(n) == s} for s in suffixes
    }
    return [s for s in suffixes if not any(stems[s] < other for other in stems.values())]


def _case_suffixes(survey: Survey) -> list[str]:
    if survey.wanted.golden and survey.wanted.match:
        return list({suffix_of(name) for name in survey.candidates})
    found = companions(survey)
    suffixes = _likely_suffixes(survey, found)
    if not suffixes:
        commonest = sum(found.values(), Counter[str]()).most_common(2)
        options = " or ".join(f"--golden '{template}'" for template, _ in commonest)
        raise cannot_tell(
            "it is not clear which files are the expected output",
            f"say so with {options or '--match and --golden'}",
        )
    if len(suffixes) > 1 and not survey.wanted.match:
        options = " or ".join(f"--match '**/*{suffix}'" for suffix in suffixes[:3])
        raise cannot_tell(
            f"files that end in {some(suffixes)} could each be the cases",
            f"say which with {options}",
        )
    return suffixes


def pairs_draft(survey: Survey) -> Draft:
    suffixes = _case_suffixes(survey)
    cases = [name for name in survey.candidates if suffix_of(name) in suffixes]
    table: dict[str, Any] = {"match": survey.glob_for(cases)}
    table |= files_beside(survey, suffixes, "run")
    if both := [path for path in table["golden"].values() if suffix_of(path) in suffixes]:
        table["exclude"] = [re.sub(r"\{\w+\}", "**/*", path) for path in both]
    args = survey.subject_args()
    step = {"name": "run", "args": args}
    on_stdin = {
        "name": "run",
        "args": [word for word in args if word != "{file}"],
        "stdin": "{file}",
    }
    others: list[dict[str, Any]] = []
    if "with" in table:
        tables = _with_stdin(survey, cases, step, table["with"][0])
    else:
        tables = {"step": [step if "{file}" in " ".join(args) else on_stdin]}
        if survey.wanted.args is None:
            others.append(on_stdin)
    if "run.exit" not in table["golden"] and "entries" not in tables:
        # A linter exits with 1 when it has found something.
        others += [{**way, "exit": [0, 1]} for way in (*tables["step"], *others)]
    return Draft(table, tables, alternatives=[{"step": [way]} for way in others])


def _with_stdin(
    survey: Survey, cases: list[str], step: dict[str, Any], template: str
) -> dict[str, Any]:
    """These tables run the step, with the file that `template` names as stdin if there is one."""
    reading = [
        name
        for name in cases
        if expand(template, {"stem": posixpath.splitext(name)[0], "file": name}) in survey.files
    ]
    survey.guessed.append(
        f"{template} is the input of the {count(len(reading), 'case')} that have one"
    )
    with_input = {"step": [step | {"stdin": template}]}
    if len(reading) == len(cases):
        return with_input
    return {"step": [step], "entries": {escape(name): with_input for name in reading}}


def examples_draft(survey: Survey) -> Draft:
    folders = {name.partition("/")[0] for name in survey.files if "/" in name and name[0] != "."}
    inside = Counter(name.partition("/")[2] for name in survey.files if name.count("/") == 1)
    golden = _example_goldens(survey, inside)
    in_all = [name for name, times in inside.items() if times == len(folders)]
    main = _main_file([n for n in in_all if n not in golden.values() and not is_readme(n)])
    args = [main if word == "{file}" else word for word in survey.subject_args()]
    table = {"match": survey.wanted.match or "*/", "golden": golden}
    draft = Draft(table, {"step": [{"name": "run", "args": args}]})
    if main != "." and survey.wanted.args is None:
        on_folder = ["." if word == main else word for word in args]
        draft.alternatives.append({"step": [{"name": "run", "args": on_folder}]})
    return draft


def _example_goldens(survey: Survey, inside: Counter[str]) -> dict[str, str]:
    golden = {"run.stdout": survey.wanted.golden} if survey.wanted.golden else {}
    for name, _ in inside.most_common():
        kind = _kind(name)
        if not kind or name.startswith(("main.", "index.")):
            continue
        if suffix_of(name)[1:] in ("", "txt", "json", *_ANSWERS[kind], *_ANSWERS["stdout"]):
            golden.setdefault(f"run.{kind}", name)
    if "run.stdout" not in golden:
        survey.lost.append("the examples state no output; review it with `conform run --bless`")
    golden.setdefault("run.stdout", "expected.stdout")
    golden.setdefault("run.stderr", "expected.stderr")
    survey.guessed.append(f"each example's output is in its {golden['run.stdout']}")
    return golden


def _main_file(inputs: list[str]) -> str:
    """Chooses among the files that every example has. If none stands out, it is the folder."""
    for name in inputs:
        if name.startswith("main."):
            return name
    return inputs[0] if len(inputs) == 1 else "."
