"""Suites in which a case's file holds its answer too, below a line such as `# output`."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.survey import Survey, cannot_tell, suffix_of

_HEADER = re.compile(
    r"^(?=.*[^\w\s])\W{0,12}"
    r"(?:(?P<stderr>stderr|errors)|stdout|(?:expected[ _])?output|expect(?:ed)?)"
    r"\W{0,12}$|^(?:---+|===+)$",
    re.IGNORECASE,
)
_DIRECTIVE = re.compile(
    r"^(?P<start>[^\w\s]{1,4} ?)(?P<key>[A-Za-z][\w-]*): *(?P<text>.*)", re.MULTILINE
)
_ARGS = ("args", "flags", "options", "opts")
_EXIT = ("error", "exit", "status", "return", "returncode", "exitcode", "exit-code")
_REMARKS = ("note", "todo")


def headers_in(survey: Survey, names: Sequence[str]) -> dict[str, str]:
    """The lines that start an answer in many of these files, each with the stream that it names."""
    files = Counter[str]()
    for name in names:
        lines = map(str.rstrip, survey.text(name).split("\n"))
        files.update(list(dict.fromkeys(line for line in lines if _HEADER.search(line))))
    found: dict[str, str] = {}
    for line, times in files.most_common():
        match = _HEADER.search(line)
        is_bare = not re.search(r"\w", line)
        if match and times * (1.25 if is_bare else 4) >= len(names):
            found.setdefault("stderr" if match["stderr"] else "stdout", line)
    return {line: stream for stream, line in found.items()}


def likely_cases(survey: Survey) -> list[str]:
    commonest = Counter(map(suffix_of, survey.candidates)).most_common(1)
    return [name for name in survey.candidates if commonest and suffix_of(name) == commonest[0][0]]


def sections_draft(survey: Survey, cases: Sequence[str], headers: Mapping[str, str]) -> Draft:
    if not headers:
        message = "no line such as `# output` starts an answer in its files"
        raise cannot_tell(message, "show it with --runner, or write a group with `members`")
    args = survey.subject_args()
    step: Table = {"name": "run", "args": args}
    if "{file}" not in " ".join(args):
        step["stdin"] = "{file}"
    draft = Draft(
        survey.top, {"match": survey.glob_for(list(cases)), "members": {}}, {"step": [step]}
    )
    for header, stream in headers.items():
        draft.cases["members"][_whole_line(header)] = f"golden/run.{stream}"
        draft.guessed.append(f"the line `{header}` starts the expected {stream}")
        if closing := _closing_line(survey, cases, header):
            draft.cases["members"][_whole_line(closing)] = ""
    add_directives(survey, draft, cases)
    draft.is_start_known, draft.learns_statuses = (
        survey.wanted.args is not None,
        not draft.rules("exit"),
    )
    return draft


def literal(text: str) -> str:
    """A pattern for this text, with no more backslashes than it needs."""
    return re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", text)


def _whole_line(line: str) -> str:
    return f"^{literal(line)}$"


def _closing_line(survey: Survey, cases: Sequence[str], header: str) -> str | None:
    """One that follows the header in each file, and has its word or ends a comment."""
    closings: set[str] | None = None
    words = re.findall(r"\w+", header)
    for name in cases:
        lines = [line.rstrip() for line in survey.text(name).split("\n")]
        if header in lines:
            later = {
                line for line in lines[lines.index(header) + 1 :] if re.search(r"[^\w\s]", line)
            }
            own = {line for line in later if words and re.findall(r"\w+", line) == words}
            own |= later & {"*/", "-->", "*)", "]]", "|#", "-}"}
            closings = own if closings is None else closings & own
    return min(closings) if closings else None


def add_directives(survey: Survey, draft: Draft, cases: Sequence[str]) -> None:
    """Read lines such as `;;; ARGS: -x`. One in capitals that is not known rejects its case."""
    found = {
        m.group("start", "key") for name in cases for m in _DIRECTIVE.finditer(survey.text(name))
    }
    starts = set()
    for start, key in sorted(found):
        pattern = f"^{literal(start)}{key}: *"
        if key.lower() in _ARGS:
            draft.add_rules({"means": "args", "pattern": pattern + "(?P<text>.*)"})
        elif key.lower() in _EXIT and re.search(pattern + r"\d+$", _texts(survey, cases), re.M):
            draft.add_rules({"means": "exit", "pattern": pattern + r"(?P<text>\d+)"})
        else:
            continue
        draft.guessed.append(
            f"`{start}{key}:` gives a case's {'arguments' if key.lower() in _ARGS else 'status'}"
        )
        if key.isupper():
            starts.add(start)
    config = survey.project.config
    specs = [config.subject, *(config.subjects.values() if survey.wanted.runner else ())]
    names = {name for spec in specs for name in (*spec.names, posixpath.basename(spec.command[-1]))}
    for start in sorted(starts):
        remarks, programs = "|".join(_REMARKS), "|".join(map(literal, sorted(names)))
        pattern = rf"^{literal(start)}(?:(?i:{remarks}):|[A-Z]+: *(?:{programs})\s*$)"
        marker = rf"^{literal(start)}[A-Z][A-Z\d_*-]*:"
        draft.add_rules({"means": "nothing", "pattern": pattern, "marker": marker})


def _texts(survey: Survey, cases: Sequence[str]) -> str:
    return "\n".join(map(survey.text, cases))
