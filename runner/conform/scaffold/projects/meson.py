"""The executables of a Meson project, read from its calls with no regard to conditions."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from conform.scaffold.projects.program import BUILD_FOLDER, Commands, Program, text_at

_COMMENT_OR_STRING = re.compile(r"('[^'\n]*')|#[^\n]*")
_CALL = re.compile(
    r"\b(?P<function>project|executable|subdir)\s*\(\s*(?P<first>'[^'\n]*'|[\w.]+(?:\(\))?)\s*"
    r"(?P<rest>[,)])|^[ \t]*(?P<variable>\w+)\s*=\s*'(?P<text>[^'\n]*)'[ \t]*$",
    re.MULTILINE,
)
_INSTALLED = re.compile(r"\binstall\s*:\s*true")


def programs(top: Path) -> list[Program]:
    return list(_read(top, ".", {}))


def build_in(folder: str) -> Commands:
    return ("meson", "setup", folder), ("meson", "compile", "-C", folder)


def _read(top: Path, folder: str, values: dict[str, str]) -> Iterator[Program]:
    text = _COMMENT_OR_STRING.sub(r"\1", text_at(top / folder / "meson.build"))
    for call in _CALL.finditer(text):
        if call["variable"]:
            values[call["variable"]] = call["text"]
            continue
        first = call["first"]
        name = first.strip("'") if first[0] == "'" else values.get(first, "")
        if not name or name[0] in "./":
            continue
        if call["function"] == "project":
            values["meson.project_name()"] = name
        elif call["function"] == "subdir":
            yield from _read(top, f"{folder}/{name}", values)
        else:
            path = posixpath.normpath(f"{BUILD_FOLDER}/{folder}/{name}")
            is_main = bool(_INSTALLED.search(_arguments(text, call.start("rest"))))
            yield Program(name, path, build_in(BUILD_FOLDER), is_main)


def _arguments(text: str, start: int) -> str:
    """The text from an offset to the end of the call that is open there."""
    depth = 1
    for bracket in re.finditer(r"[()]", text[start:]):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return text[start : start + bracket.start()]
    return ""
