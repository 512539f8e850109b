"""The provenance lines of a README, in any Markdown style: bullets, bold, tables, front matter.

The lines `method:`, `guards:`, `feature:` and `class:` may stand anywhere in the README. Letter
case, bullets, bold, back-ticks and front matter make no difference. A value that is empty, or
starts or ends with `TODO`, does not count.
"""

import re
from collections.abc import Collection, Iterable, Iterator

from conform.common.content import Content
from conform.common.patterns import deferred
from conform.common.text import clip, is_near, is_placeholder, text_of_file
from conform.model.entry import Provenance
from conform.model.schema.cases import AnnotationRule
from conform.model.schema.files import GroupProvenance

_EMPHASIS = r"[*_`\"]{0,4}"
_LINE = deferred(
    r"(?P<lead>(?:[\s>#*+\u2022\u2013\u2014|-]|\d{1,3}[.)]){0,40}?)"
    rf"(?P<open>{_EMPHASIS})(?P<key>method|guards|feature|class)(?P<close>{_EMPHASIS})\s{{0,40}}"
    r"(?P<mark>[:\uff1a=|])(?P<value>.*)",
    re.IGNORECASE,
)
# Code spans come first, since a `<!--` in one starts no comment.
_COMMENT = deferred(r"(`[^`\n]*`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_LINE_END = deferred(r"\r\n?|\n")
_BULLET = deferred(r"\s*(?:[-*+]|\d{1,3}[.)])\s")
_NEW_BLOCK = deferred(r"\s*(?:$|#+\s|---|\+\+\+|```|\||[\w-]+(?::| =)(?:\s|$))")
_TABLE_RULE = deferred(r"\s*\|[\s:]*-[\s:|-]*")
_YAML_BLOCK = deferred(r"[|>][+-]?")


def provenance_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each key with its value, which may be wrapped over several lines."""
    lines = _LINE_END.split(_COMMENT.sub(r"\1", text))
    marks = ":\uff1a=" if lines[0].strip() == "+++" else ":\uff1a"
    for index, line in enumerate(lines):
        if not (match := _LINE.match(line)):
            continue
        after = lines[index + 1 : index + 21]
        # A table's header names columns, as in `| Feature | Status |`.
        is_row = "|" in match["lead"] and not (after and _TABLE_RULE.fullmatch(after[0]))
        if match["mark"] in marks or (is_row and match["mark"] == "|"):
            yield match["key"].lower(), _value(match, after)


def _value(match: re.Match[str], after: list[str]) -> str:
    first = match["value"].strip()
    if "|" in match["lead"]:
        first = first.strip("| ")
    elif _YAML_BLOCK.fullmatch(first):
        first = ""
    value = " ".join(" ".join([first, *_continuation(match, first, after)]).split())
    # Emphasis that opened before the key may close after the key, the colon or the value.
    closing = "" if match["close"] else match["open"][::-1]
    if value.startswith(closing):
        return _without_emphasis(value.removeprefix(closing).strip())
    return _without_emphasis(value.removesuffix(closing).strip())


def _continuation(match: re.Match[str], first: str, after: list[str]) -> Iterator[str]:
    """The following lines that belong to a value."""
    # Prose may follow an empty value or a class, so only an indent or a list continues those.
    wraps = match["key"].lower() != "class" and not _is_unfilled(first)
    takes_list = not first.strip("*_`") and not _BULLET.match(match["lead"])
    for line in after:
        if ">" in match["lead"]:
            line = line.lstrip().removeprefix(">").removeprefix(" ")
        bullet, indented = _BULLET.match(line), line[:1].isspace() and line.strip()
        goes_on = takes_list if bullet else wraps and not _NEW_BLOCK.match(line)
        if _LINE.match(line) or not (indented or goes_on):
            return
        yield line[bullet.end() :] if bullet else line


def _without_emphasis(value: str) -> str:
    if value[:1].isalnum():
        return value
    for mark in ("**", "__", "*", "_", "`", '"', "'"):
        inner = value[len(mark) : -len(mark)]
        # In "`a` and `b`" the outer marks are no pair.
        if value == mark + inner + mark and not re.search(rf"\S{re.escape(mark)}(?!\w)", inner):
            value = inner
    return value.strip()


def _is_unfilled(value: str) -> bool:
    return is_placeholder(value.strip("*_` "))


def parse_provenance(text: str, inherited: Provenance | None = None) -> Provenance:
    values: dict[str, list[str]] = {"method": [], "guards": [], "feature": [], "class": []}
    for key, value in provenance_lines(text):
        if not _is_unfilled(value):
            values[key].append(value)
    group = inherited or Provenance()
    classes = re.findall(r"\w(?:[\w.-]*\w)?", " ".join(values["class"]))
    return Provenance(
        method="; ".join(values["method"]) or group.method,
        guards="; ".join(values["guards"]) or group.guards,
        feature="; ".join(values["feature"]) or group.feature,
        classes=tuple(dict.fromkeys([*classes, *group.classes])),
    )


def provenance_keys(about: Provenance | GroupProvenance) -> dict[str, str]:
    """The text of each provenance line. That of a line which is not given is empty."""
    return {
        "guards": about.guards,
        "feature": about.feature,
        "method": about.method,
        "class": ", ".join(about.classes),
    }


def is_provenance_file(readme: Content) -> bool:
    """Whether a README has provenance lines. A wrong encoding or size must not hide an entry."""
    start = next(readme.chunks(), b"")
    return any(provenance_lines(text_of_file(start.replace(b"\0", b""), errors="ignore")))


def has_provenance(path: str) -> bool:
    """Whether there is a README with provenance lines at a path on disk."""
    try:
        return is_provenance_file(Content.of_file(path))
    except OSError:
        return False


def what_is_missing(provenance: Provenance) -> list[str]:
    missing = []
    if is_placeholder(provenance.method):
        missing.append("`method:` (how the intended answer is known)")
    if is_placeholder(provenance.guards) and is_placeholder(provenance.feature):
        missing.append("`guards:` (the bug) or `feature:`")
    return missing


_NEAR_LINE = deferred(
    r"[\s>#*+|_`-]*(?P<key>[a-z]+(?:[ _-][a-z]+)??)[*_`]*"
    r"\s*(?P<mark>[:=|-]|\s)[\s*_`]*(?P<value>\S.*)",
    re.IGNORECASE,
)
_CLASS_ID = deferred(r"\w(?:[\w.-]*\w)?")
_CODE_BLOCK = deferred(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def near_misses(text: str, about: Provenance, registered: Collection[str]) -> Iterator[str]:
    """Lines that were meant as provenance, and are taken for prose."""
    for line in _LINE_END.split(_CODE_BLOCK.sub("", _COMMENT.sub(r"\1", text))):
        if (exact := _LINE.match(line)) and exact["mark"] in ":\uff1a":
            if exact["key"].lower() == "class" and not about.classes:
                yield f"`{line.strip()}` names no class"
        elif (near := _NEAR_LINE.fullmatch(line)) and (
            meant := _meant_key(near, about, registered)
        ):
            yield f"`{clip(line.strip(), 60)}` is taken for prose; did you mean `{meant}:`?"


def annotations_in(text: str, rules: Iterable[AnnotationRule]) -> Iterator[str]:
    """Lines that were meant as annotations. Only the built-in syntax cannot be prose."""
    for rule in (rule for rule in rules if rule.comment):
        for line in filter(rule.starts, _LINE_END.split(_CODE_BLOCK.sub("", text))):
            yield f"`{clip(line, 60)}` is taken for prose; an annotation goes in the input's file"


def _meant_key(line: re.Match[str], about: Provenance, registered: Collection[str]) -> str | None:
    ids = _CLASS_ID.findall(line["value"])
    if ids and all("." in each for each in ids) and not set(ids) <= set(about.classes):
        is_class = any(is_near(word, "class") for word in re.split("[ _-]", line["key"]))
        if any(each in registered for each in ids) or (is_class and line["mark"] in ":="):
            return "class"
    unsaid = (key for key in ("guards", "feature", "method") if not getattr(about, key))
    return next((key for key in unsaid if line["mark"] == ":" and _is_slip(line["key"], key)), None)


def _is_slip(word: str, key: str) -> bool:
    # `Features:` heads a list in many a README.
    return word.lower() not in ("features", "future") and is_near(word, key)
