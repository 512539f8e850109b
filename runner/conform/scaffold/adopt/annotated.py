"""Suites whose answers stand in their sources. The tables of each style are in styles/."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from glob import escape
from pathlib import Path

from conform.common.text import count, some
from conform.scaffold.adopt.companions import add_files_beside
from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.survey import Style, Survey, cannot_tell, suffix_of

BUILT_IN = re.compile(
    r"(#|//|--|;|%)~[?^v]*(?:@\S+)? (?:(?:error|warning|note)\b|(?:stdout|stderr|exit):|clean$)",
    re.MULTILINE,
)
_CASE = re.compile(r"^\[case ([^\]]+)\]\s*$", re.MULTILINE)
# Each pattern shows a style. The first that a source file has is its style.
SIGNS: dict[Style, re.Pattern[str]] = {
    "built-in": BUILT_IN,
    "rustc": re.compile(r"//(?:\[\w+\])?~"),
    "typing": re.compile(r"\A(?!(?s:.*)^\[case )(?s:.*?)\S +# E(?:\?|\[|$)", re.MULTILINE),
    "mypy": re.compile(r"# [ENW]\??(?::|\[|$)|^\[case \w+\]$", re.MULTILINE),
    "expect": re.compile(r"// expect(?: runtime error:| error|:)"),
    "pylint": re.compile(r"#\s*(?:[-+]\d+:\s*)?\[[a-z]+(?:-[a-z]+)+[,\]]"),
}
_USUAL_DIAGNOSTIC = (
    r"^(?P<path>[^\s:]+):(?P<line>\d+):(?:\d+:)* (?P<level>error|warning|note)"
    r"(?:\[(?P<code>[^\]]+)\])?: (?P<message>.*)"
)
_NO_TEST = re.compile(r"// (?:nontest|skip:)")
_RUNS_TWICE = re.compile(r"incremental|serialize.*/", re.IGNORECASE)
"""mypy's runner runs a case twice if its name or its file's has such a word."""
_OF_A_LATER_RUN = re.compile(r"^\[(?:out\d|stale|rechecked|delete|file .*\.\d\])", re.MULTILINE)
"""A case with such a section is rejected for it."""
_UI_TESTING = [
    {"pattern": r"^ +(-->|:::) (?!/)", "replace": r"  \1 $DIR/"},
    {"pattern": r"^ *\d+ ([-|+~])", "replace": r"LL \1"},
    {"pattern": r"^ +([|=])", "replace": r"   \1"},
]
"""These make rustc's output look as it does under compiletest."""


def styles_in(survey: Survey, names: Sequence[str]) -> dict[Style, list[str]]:
    """The annotated files, by their style."""
    found: dict[Style, list[str]] = {}
    for name in names:
        style = next((s for s, sign in SIGNS.items() if sign.search(survey.text(name))), None)
        if style and not name.endswith((".stderr", ".stdout", ".fixed", ".md")):
            found.setdefault(style, []).append(name)
    # In the typing suite, a file whose every mark has words after it looks like one of mypy's.
    if len(found.get("typing", ())) * 2 > len(found.get("mypy", ())):
        found["typing"] += found.pop("mypy", [])
    return found


def _tables_of(name: str) -> Table:
    return tomllib.loads((Path(__file__).parent / "styles" / f"{name}.toml").read_text())


def annotated_draft(survey: Survey, style: Style, started: Sequence[str] = ()) -> Draft:
    """`started` has the cases, if a runner has shown which they are."""
    names, marked = started or survey.candidates, _marked(survey, style, started)
    cut = [name for name in marked if style == "mypy" and _CASE.search(survey.text(name))]
    suffixes = {suffix_of(name) for name in cut or marked or names}
    cases = [name for name in names if suffix_of(name) in suffixes]
    tables = {} if style == "built-in" else _tables_of(style)
    draft = Draft(survey.top, {"match": survey.glob_for(cases), **tables.pop("cases", {})}, tables)
    draft.is_start_known = survey.wanted.args is not None
    if style == "built-in":
        _add_built_in(survey, draft, marked)
    elif style != "pylint" or draft.is_start_known:
        draft.tables["step"] = [{"name": "run", "args": survey.subject_args(refusing=True)}]
    if cut:
        _add_mypy_cases(survey, draft, cases)
    elif style == "pylint":
        _add_message_files(survey, draft, cases)
    add_files_beside(survey, draft, cases, draft.tables["step"][-1]["name"])
    if style == "rustc" and _is_from_compiletest(survey):
        draft.tables["normalize"] += _UI_TESTING
    if style == "expect":
        _add_for_expect(survey, draft, cases)
    if draft.cases.get("unstated"):
        draft.guessed.append("a case with no annotation must be clean")
    return draft


def _marked(survey: Survey, style: Style, started: Sequence[str]) -> list[str]:
    """The files that have an annotation in this style."""
    names = started or survey.candidates
    marked = styles_in(survey, names).get(style)
    marked = marked or [name for name in names if SIGNS[style].search(survey.text(name))]
    if not (marked or survey.wanted.match or started):
        raise cannot_tell(
            f"no file has an annotation in the {style} style", "name the cases with --match"
        )
    return marked


def _is_from_compiletest(survey: Survey) -> bool:
    return any("$DIR/" in survey.text(name) for name in survey.files if ".std" in name)


def _add_mypy_cases(survey: Survey, draft: Draft, files: Sequence[str]) -> None:
    tables = _tables_of("mypy-cases")
    draft.cases |= tables["cases"]
    draft.tables["annotation"][:0] = tables["annotation"]
    skipped, twice = [], []
    for file in files:
        _, *parts = _CASE.split(survey.whole_text(file))
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            if name.endswith(("-skip", "-xfail")):
                skipped.append(f"{file}/{name}")
            elif _RUNS_TWICE.search(f"{file}/{name}") and not _OF_A_LATER_RUN.search(text):
                twice.append(f"{file}/{name}")
    draft.add("exclude", *map(escape, (*skipped, *twice)))
    for names, why in ((skipped, "is skipped or known to fail"), (twice, "must run twice")):
        if names:
            draft.lost.append(
                f"excluded, as each {why}: {count(len(names), 'case')}, {some(names, 2)}"
            )


def _add_message_files(survey: Survey, draft: Draft, cases: Sequence[str]) -> None:
    if any(f"{name.removesuffix(suffix_of(name))}.txt" in survey.files for name in cases):
        draft.add("with", "{stem}.txt")
    else:
        draft.tables["annotation"].pop()
        del draft.tables["refusal"]["repeats"]


def _add_for_expect(survey: Survey, draft: Draft, cases: Sequence[str]) -> None:
    if any("// expect error" in survey.text(name) for name in cases):
        draft.guessed.append("one `// expect error` stands for all errors on its line")
        draft.tables["refusal"]["repeats"] = "ignore"
    if others := [name for name in cases if _NO_TEST.search(survey.text(name))]:
        draft.add("exclude", *map(escape, others))
        draft.guessed.append(f"`// nontest` and `// skip:` exclude {some(others, 2)}")


def _add_built_in(survey: Survey, draft: Draft, marked: Sequence[str]) -> None:
    settings, steps = survey.project.settings(""), survey.usual_steps()
    draft.tables["step"] = steps or [{"name": "run", "args": survey.subject_args(refusing=True)}]
    draft.cases["unstated"] = "clean"
    comments = Counter(sign for name in marked for sign in BUILT_IN.findall(survey.text(name)))
    known = {rule.comment for rule in settings.rules if rule.step is None or steps}
    if new := [comment for comment, _ in comments.most_common(1) if comment not in known]:
        draft.add_rules({"comment": new[0]})
    if not (settings.refusal.pattern and "line" in settings.refusal.pattern.groupindex):
        draft.guessed.append("diagnostics are printed as `PATH:LINE: LEVEL[CODE]: MESSAGE`")
        draft.tables["refusal"] = {"pattern": _USUAL_DIAGNOSTIC, "levels": "error"}
