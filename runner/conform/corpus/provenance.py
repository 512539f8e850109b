"""The provenance lines of a README, however they are dressed."""

import re
from collections.abc import Iterator

from conform.common.text import is_placeholder
from conform.results import Provenance

_DRESS = r"[*_`\"]{0,4}"
_LINE = re.compile(
    r"(?P<lead>(?:[\s>#*+\u2022\u2013\u2014|-]|\d{1,3}[.)]){0,40})"
    rf"{_DRESS}(?P<key>method|guards|feature|class){_DRESS}\s{{0,40}}"
    r"(?P<mark>[:\uff1a=|])(?:[*_`]{1,4}(?=\s|$))?(?P<value>.*)",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINE_END = re.compile(r"\r\n?|\n")
_NEW_BLOCK = re.compile(r"\s*(?:$|#+\s|[-*+]\s|---|\+\+\+|```|\||[\w-]+:(?:\s|$))")


def provenance_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each key with its value, which may be wrapped over several lines."""
    lines = _LINE_END.split(_COMMENT.sub("", text))
    marks = ":\uff1a=" if lines[0].strip() == "+++" else ":\uff1a"
    for index, line in enumerate(lines):
        match = _LINE.match(line)
        if not match or match["mark"] not in marks + "|" * ("|" in match["lead"]):
            continue
        key, parts = match["key"].lower(), [match["value"].strip().strip("|>")]
        for after in lines[index + 1 : index + 21]:
            indented = after[:1].isspace() and bool(after.strip())
            # Prose may follow an empty value or a class, so only an indent continues those.
            wrapped = (
                key != "class" and not is_placeholder(parts[0]) and not _NEW_BLOCK.match(after)
            )
            if _LINE.match(after) or not (indented or wrapped):
                break
            parts.append(after)
        yield key, _undressed(" ".join(" ".join(parts).split()))


def _undressed(value: str) -> str:
    for mark in ("**", "`", '"', "'"):
        if value.count(mark) == 2 and value.startswith(mark) and value.endswith(mark):
            value = value[len(mark) : -len(mark)]
        elif mark in ("**", "`") and value.count(mark) == 1:
            value = value.removesuffix(mark).removeprefix(mark)
    return value.strip()


def parse_provenance(text: str, inherited: Provenance | None = None) -> Provenance:
    values: dict[str, list[str]] = {"method": [], "guards": [], "feature": [], "class": []}
    for key, value in provenance_lines(text):
        if not is_placeholder(value):
            values[key].append(value)
    group = inherited or Provenance()
    classes = re.findall(r"\w(?:[\w.-]*\w)?", " ".join(values["class"]))
    return Provenance(
        method="; ".join(values["method"]) or group.method,
        guards="; ".join(values["guards"]) or group.guards,
        feature="; ".join(values["feature"]) or group.feature,
        classes=tuple(dict.fromkeys([*classes, *group.classes])),
    )


def has_provenance_lines(text: str) -> bool:
    return any(provenance_lines(text))


def what_is_missing(provenance: Provenance) -> list[str]:
    missing = []
    if is_placeholder(provenance.method):
        missing.append("`method:` (how the intended answer is known)")
    if is_placeholder(provenance.guards) and is_placeholder(provenance.feature):
        missing.append("`guards:` (the bug) or `feature:`")
    return missing
