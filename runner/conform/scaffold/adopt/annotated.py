"""Suites whose answers stand in their sources."""

import re
from collections import Counter
from glob import escape
from typing import Any

from conform.common.text import some
from conform.scaffold.adopt.pairs import files_beside
from conform.scaffold.adopt.survey import Draft, Style, Survey, cannot_tell, suffix_of

BUILT_IN = re.compile(
    r"(#|//|--|;|%)~[?^v]*(?:@\S+)? (?:(?:error|warning|note)\b|(?:stdout|stderr|exit):|clean$)",
    re.MULTILINE,
)
# Each pattern shows a style. The first that a source file has is its style.
SIGNS: dict[Style, re.Pattern[str]] = {
    "built-in": BUILT_IN,
    "rustc": re.compile(r"//(?:\[\w+\])?~"),
    "mypy": re.compile(r"# [ENW]\??(?::|\[|$)", re.MULTILINE),
    "expect": re.compile(r"// expect(?: runtime error)?:"),
}
_USUAL_DIAGNOSTIC = (
    r"^(?P<path>[^\s:]+):(?P<line>\d+):(?:\d+:)* (?P<level>error|warning|note)"
    r"(?:\[(?P<code>[^\]]+)\])?: (?P<message>.*)"
)
_MARK = r"//~(?P<optional>\?)?(?:(?P<up>\^+)|(?P<down>v+(?=\s))|(?P<same>\|))? *"
_TABLES: dict[str, dict[str, Any]] = {
    "rustc": {
        "refusal": {
            # It reads both the long form, with its `-->` line, and the short one.
            "pattern": r"^(?=(?:\w.*\n(?: .*\n)*? *--> )??(?P<path>[^\s:]+\.rs):(?P<line>\d+):\d+)"
            r"(?:\S+:\d+:\d+: )?(?P<level>error|warning)(?:\[(?P<code>\w+)\])?: (?P<message>.*)",
            "levels": "error",
        },
        "annotation": [
            {
                "pattern": _MARK + r"ERROR:? *(?:(?P<code>E\d{4})$|(?P<message>.*))",
                "level": "error",
                "write": "//~{up} ERROR {message}",
                "marker": r"//~(?![?^v|]* *(?:HELP|NOTE|SUGGESTION))",
            },
            {
                "pattern": _MARK + r"WARN(?:ING)?:? *(?P<message>.*)",
                "level": "warning",
                "write": "//~{up} WARN {message}",
            },
            {"means": "args", "pattern": r"^//@ *compile-flags: *(?P<text>.*)"},
            {
                "means": "clean",
                "pattern": r"^//@ *(?:check|build|run)-pass",
                "write": "//@ check-pass",
            },
        ],
        "normalize": [{"pattern": r"[ \t]*//~.*", "replace": ""}],
    },
    "mypy": {
        "refusal": {
            "pattern": r"^(?P<path>[^\s:]+):(?P<line>\d+):(?:\d+:)* "
            r"(?P<level>error|warning|note): (?P<message>.*)",
            "levels": "error",
            "exit": [1, 2],
        },
        "annotation": [
            {
                "pattern": rf"# {letter}(?P<optional>\?)?"
                r"(?:\[(?:(?P<some_of>[\w-]+)\+|(?P<one_of>[\w-]+))\])?"
                r"(?:: *(?:\d+: )?(?P<message>.*?))?(?=\s+# [ENW]\b|\s*$)",
                "level": level,
                "write": f"# {letter}: {{message}}",
                "marker": rf"# {letter}\??[:\[]",
            }
            for letter, level in (("E", "error"), ("N", "note"))
        ]
        + [{"means": "args", "pattern": r"^# flags: (?P<text>.*)"}],
        "normalize": [{"pattern": r"^Success: no issues found.*\n", "replace": ""}],
    },
    "expect": {
        "refusal": {
            # A run-time error has its place on the line below it.
            "pattern": r"^(?!\[(?:\S+ )?line \d+\] in )"
            r"(?=(?:.*\n)??\[(?:\S+ )?line (?P<line>\d+)\])"
            r"(?:\[(?:\S+ )?line \d+\] )?(?P<message>.+)",
            "exit": [65, 70],
        },
        "annotation": [
            {
                "means": "stdout",
                "pattern": r"// expect: ?(?P<text>.*)",
                "write": "// expect: {text}",
                "marker": r"// expect\b",
            },
            {
                "pattern": r"// expect runtime error: (?P<message>.+)",
                "exit": 70,
                "write": "// expect runtime error: {message}",
            },
            {
                "pattern": r"// (?:\[line (?P<line>\d+)\] )?(?P<message>Error.*)",
                "exit": 65,
                "write": "// {message}",
            },
            {"pattern": r"// expect error(?: line (?P<line>\d+))?", "exit": 65},
        ],
    },
}
# These lines of each style say something, but no rule reads them.
_UNREAD = {
    "rustc": r"^//@ *(?!compile-flags|(?:check|build)-pass)[\w-]+"
    r"|//\[\w+\]~|//~[?^v|]* *(?:HELP|NOTE|SUGGESTION)",
    "mypy": r"# W:|^\[(?:case|file|out|builtins)\b",
    "expect": r"// \[\w+ line|// nontest",
    "built-in": r"(?!)",
}


def styles_in(survey: Survey) -> dict[Style, list[str]]:
    """The annotated files, by their style."""
    found: dict[Style, list[str]] = {}
    for name in survey.candidates:
        style = next((s for s, sign in SIGNS.items() if sign.search(survey.text(name))), None)
        if style and not name.endswith((".stderr", ".stdout", ".fixed", ".md")):
            found.setdefault(style, []).append(name)
    return found


def annotated_draft(survey: Survey, style: Style) -> Draft:
    marked = [name for name in survey.candidates if SIGNS[style].search(survey.text(name))]
    marked = styles_in(survey).get(style) or marked
    if not (marked or survey.wanted.match):
        raise cannot_tell(
            f"no file has an annotation in the {style} style", "name the cases with --match"
        )
    suffixes = {suffix_of(name) for name in marked or survey.candidates}
    cases = [name for name in survey.candidates if suffix_of(name) in suffixes]
    tables = dict(_TABLES.get(style) or _built_in(survey, marked))
    usual = survey.usual_steps() if style == "built-in" else []
    tables["step"] = usual or [{"name": "run", "args": survey.subject_args(refusing=True)}]
    last = tables["step"][-1]["name"]
    table = {"match": survey.glob_for(cases)} | files_beside(survey, suffixes, last)
    _list_unread(survey, style, cases)
    if style == "expect" and any("// expect error" in survey.text(name) for name in cases):
        survey.guessed.append("one `// expect error` stands for all errors on its line")
        tables["refusal"] = tables["refusal"] | {"repeats": "ignore"}
    if bare := _unannotated(survey, style, cases, tables.get("annotation", [])):
        survey.guessed.append(f"with no annotation, a case must print nothing: {some(bare)}")
        tables["entries"] = {escape(name): {"golden": {f"{last}.stdout": ""}} for name in bare}
    return Draft(table, tables)


def _list_unread(survey: Survey, style: Style, cases: list[str]) -> None:
    unread: dict[str, list[str]] = {}
    for name in cases:
        for text in set(re.findall(_UNREAD[style], survey.text(name), re.MULTILINE)):
            unread.setdefault(re.sub(r"(?<=~)[?^v|]*", "", text), []).append(name)
    survey.lost += (f"`{text}` is not read, in {some(names, 3)}" for text, names in unread.items())


def _unannotated(
    survey: Survey, style: Style, cases: list[str], rules: list[dict[str, Any]]
) -> list[str]:
    patterns = [SIGNS[style]]
    for rule in rules:
        if "pattern" in rule and rule.get("means") != "args":
            patterns.append(re.compile(rule["pattern"], re.MULTILINE))
    return [name for name in cases if not any(p.search(survey.text(name)) for p in patterns)]


def _built_in(survey: Survey, marked: list[str]) -> dict[str, Any]:
    settings, tables = survey.project.settings(""), dict[str, Any]()
    comments = Counter(sign for name in marked for sign in BUILT_IN.findall(survey.text(name)))
    known = {rule.comment for rule in settings.rules if rule.step is None or survey.usual_steps()}
    if new := [comment for comment, _ in comments.most_common(1) if comment not in known]:
        tables["annotation"] = [{"comment": new[0]}]
    if not (settings.refusal.pattern and "line" in settings.refusal.pattern.groupindex):
        survey.guessed.append("diagnostics are printed as `PATH:LINE: LEVEL[CODE]: MESSAGE`")
        tables["refusal"] = {"pattern": _USUAL_DIAGNOSTIC, "levels": "error"}
    return tables
