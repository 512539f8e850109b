"""The executables of a CMake project, read from its commands with no regard to conditions."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from conform.scaffold.projects.program import BUILD_FOLDER, Commands, Program, text_at

_COMMENT_OR_STRING = re.compile(r'("(?:[^"\\]|\\.)*")|#\[\[.*?\]\]|#[^\n]*', re.DOTALL)
_COMMAND = re.compile(r"^[ \t]*(\w+)[ \t]*\(([^()]*)\)", re.MULTILINE)
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_BUILD, _SOURCE = "<build>", "<source>"
"""These stand for the two folders while paths are worked out."""
_MOST_DEPTH = 6


def programs(top: Path) -> list[Program]:
    project = _Project(top)
    project.read(".", {"CMAKE_BINARY_DIR": _BUILD, "CMAKE_SOURCE_DIR": _SOURCE})
    return list(project.programs())


def build_in(folder: str) -> Commands:
    return ("cmake", "-S", ".", "-B", folder), ("cmake", "--build", folder)


class _Project:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._targets: dict[str, dict[str, str]] = {}
        """Each executable with its properties."""
        self._installed: set[str] = set()

    def read(self, folder: str, inherited: dict[str, str]) -> None:
        here = posixpath.normpath(f"{_BUILD}/{folder}")
        values = inherited | {"CMAKE_CURRENT_BINARY_DIR": here}
        values["CMAKE_CURRENT_SOURCE_DIR"] = posixpath.normpath(f"{_SOURCE}/{folder}")
        text = text_at(self._top / folder / "CMakeLists.txt")
        for command, arguments in _COMMAND.findall(_COMMENT_OR_STRING.sub(r"\1", text)):
            filled = re.sub(r"\$\{(\w+)\}", lambda m: values.get(m[1], m[0]), arguments)
            if words := [quoted or bare for quoted, bare in _WORD.findall(filled)]:
                self._obey(command.lower(), words, folder, values)

    def _obey(self, command: str, words: list[str], folder: str, values: dict[str, str]) -> None:
        first, here = words[0], values["CMAKE_CURRENT_BINARY_DIR"]
        if command == "project":
            values.setdefault("CMAKE_PROJECT_NAME", first)
            values |= {"PROJECT_NAME": first, "PROJECT_BINARY_DIR": here}
            values["PROJECT_SOURCE_DIR"] = values["CMAKE_CURRENT_SOURCE_DIR"]
        elif command == "set" and len(words) > 1:
            values[first] = words[1]
        elif command == "add_subdirectory" and folder.count("/") < _MOST_DEPTH:
            inner = posixpath.normpath(f"{folder}/{first.replace(_SOURCE, '.')}")
            if not inner.startswith(".") and inner != folder and "EXCLUDE_FROM_ALL" not in words:
                self.read(inner, values)
        elif command == "add_executable":
            if {"IMPORTED", "ALIAS", "EXCLUDE_FROM_ALL"}.isdisjoint(words):
                output = values.get("EXECUTABLE_OUTPUT_PATH", here)
                output = values.get("CMAKE_RUNTIME_OUTPUT_DIRECTORY", output)
                self._targets[first] = {"here": here, "RUNTIME_OUTPUT_DIRECTORY": output}
        elif command == "set_target_properties" and "PROPERTIES" in words:
            at = words.index("PROPERTIES")
            for target in self._targets.keys() & words[:at]:
                self._targets[target].update(
                    zip(words[at + 1 :: 2], words[at + 2 :: 2], strict=False)
                )
        elif command == "set_property" and words[1:2] and words[1] in self._targets:
            self._targets[words[1]][words[-2]] = words[-1]
        elif command == "install" and first == "TARGETS":
            self._installed.update(words)

    def programs(self) -> Iterator[Program]:
        for target, keys in self._targets.items():
            name = keys.get("RUNTIME_OUTPUT_NAME") or keys.get("OUTPUT_NAME", target)
            folder = keys["RUNTIME_OUTPUT_DIRECTORY"]
            if not folder.startswith((_BUILD, _SOURCE)):
                folder = f"{keys['here']}/{folder}"
            path = f"{folder}/{name}".replace(_BUILD, BUILD_FOLDER).replace(_SOURCE, ".")
            if "$" not in path:
                is_main = target in self._installed
                yield Program(name, posixpath.normpath(path), build_in(BUILD_FOLDER), is_main)
