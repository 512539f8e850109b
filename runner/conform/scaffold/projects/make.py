"""The programs that a makefile's first goal links. It is read, since `make -n` may run commands."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from conform.scaffold.projects.program import Commands, Program, text_at
from conform.subject.git.status import is_tracked
from conform.system.paths import slashed

FILES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"(?:(?:export|override)\s+)*([\w.-]+)\s*(\+|\?|:{0,2})=\s*(.*)")
_RULE = re.compile(r"([^:=]+)::?([^=;]*)(?:;(.*))?")
_REFERENCE = re.compile(r"\$[({]([^(){}]*)[)}]")
_OUTPUT = re.compile(r"\s-o\s*([\w./+-]+)(?!\S)")
_INNER_MAKE = re.compile(r"\bmake\b.*?\s-C\s*([\w./-]+)|\bcd ([\w./-]+)\s*(?:&&|;)\s*make\b")
_SUFFIXES = ("", ".out", ".exe", ".bin")
_GOALS = frozenset(("all", "default", "build", "release", "debug", "help", "install", "clean"))
_MOST_DEPTH = 8
_MOST_TEXT = 100_000


def programs(top: Path) -> list[Program]:
    """The first goal may only print help, and then one with a usual name is tried."""
    makefile = _Makefile(top, ".")
    for goal in ("", "all", "build"):
        if paths := dict.fromkeys(makefile.programs(goal)):
            return [Program(posixpath.basename(path), path, _build(top, goal)) for path in paths]
    return []


def at(top: Path, path: str) -> Program:
    """With no build that is known to make it, a run asks for one and tests no old program."""
    makefile, name = _Makefile(top, "."), posixpath.basename(path)
    for goal in ("", path, *makefile.prerequisites):
        is_its_rule = goal == path and path in makefile.prerequisites
        if is_its_rule or path in makefile.programs(goal):
            return Program(name, path, _build(top, goal))
    for goal in ("", "all", "build"):
        if makefile.does_work(goal):
            return Program(name, path, _build(top, goal))
    return Program(name, path, () if makefile.prerequisites else _build(top, ""))


def _build(top: Path, goal: str) -> Commands:
    """An old commit has no makefile that `configure` writes."""
    make = ("make", goal) if goal else ("make",)
    is_written = not any(is_tracked(f"{slashed(top)}/{name}") for name in FILES)
    if is_written and is_tracked(f"{slashed(top)}/configure"):
        return ("sh", "-c", "test -f Makefile || ./configure"), make
    if is_written and (top / "configure.ac").exists():
        return ("sh", "-c", "test -f Makefile || { autoreconf -i && ./configure; }"), make
    return (make,)


class _Makefile:
    def __init__(self, top: Path, folder: str) -> None:
        self._top, self._folder = top, folder
        self._values = {"MAKE": "make"}
        self.prerequisites: dict[str, list[str]] = {}
        self._recipes: dict[str, list[str]] = {}
        present = (name for name in FILES if os.path.exists(top / folder / name))
        self._read(next(present, FILES[-1]), 0)

    def _expanded(self, text: str) -> str:
        """A function's result is not known, and becomes `?`."""

        def value_of(match: re.Match[str]) -> str:
            if re.fullmatch(r"[\w.-]+", match[1]):
                return self._values.get(match[1], "")[: _MOST_TEXT // 100]
            return "?"

        for _ in range(_MOST_DEPTH):
            text = _REFERENCE.sub(value_of, text[:_MOST_TEXT])
        return text

    def _read(self, name: str, depth: int) -> None:
        targets, conditions = list[str](), 0
        for line in text_at(self._top / self._folder / name).replace("\\\n", " ").split("\n"):
            if line.startswith("\t"):
                self._add_recipe(targets, line)
                continue
            line = line.partition("#")[0].strip()
            word = re.split(r"[\s(]", line)[0]
            if word in ("ifeq", "ifneq", "ifdef", "ifndef", "endif"):
                conditions += -1 if word == "endif" else 1
            elif word in ("include", "-include") and depth < 2:
                for other in self._expanded(line).split()[1:]:
                    self._read(other, depth + 1)
            elif assignment := _ASSIGNMENT.fullmatch(line):
                self._assign(*assignment.groups(), is_conditional=conditions > 0)
            elif rule := _RULE.fullmatch(self._expanded(line)):
                targets = [posixpath.normpath(target) for target in rule[1].split()]
                for target in targets:
                    needed = map(posixpath.normpath, rule[2].partition("|")[0].split())
                    self.prerequisites.setdefault(target, []).extend(needed)
                self._add_recipe(targets, rule[3] or "")

    def _add_recipe(self, targets: list[str], line: str) -> None:
        if not line.strip():
            return
        for target in targets:
            self._recipes.setdefault(target, []).append(line)

    def _assign(self, name: str, operator: str, text: str, *, is_conditional: bool) -> None:
        # A condition is most often about another system, so it only fills a gap.
        if is_conditional and (name in self._values or ".exe" in text):
            return
        if operator == "+":
            self._values[name] = f"{self._values.get(name, '')} {text}"
        elif operator != "?" or name not in self._values:
            self._values[name] = self._expanded(text) if ":" in operator else text

    def _or_first(self, goal: str) -> str:
        goals = (name for name in self.prerequisites if name[0] != "." and "%" not in name)
        return goal or self._expanded(self._values.get(".DEFAULT_GOAL", "")) or next(goals, "")

    def does_work(self, goal: str) -> bool:
        """Whether there is such a goal, and it does more than print."""
        goal = self._or_first(goal)
        commands = (line.strip(" \t@-") for line in self._recipes.get(goal, ()))
        is_busy = any(not command.startswith(("echo", "printf", "$(info")) for command in commands)
        return goal not in ("help", "usage") and (is_busy or bool(self.prerequisites.get(goal)))

    def programs(self, goal: str = "") -> Iterator[str]:
        for path in self._linked_by(self._or_first(goal), set()):
            yield posixpath.normpath(posixpath.join(self._folder, path))

    def _linked_by(self, target: str, seen: set[str]) -> Iterator[str]:
        """What a program itself needs, such as a generator of tables, is left out."""
        if target in seen or not _may_be_a_program(target) or len(seen) > 500:
            return
        seen.add(target)
        recipe = [self._expanded(line) for line in self._recipes.get(target, ())]
        if self._is_a_program(target, "\n".join(recipe)):
            yield target
            return
        for line in recipe:
            if " -c " not in line and "-shared" not in line:
                yield from filter(_may_be_a_program, _OUTPUT.findall(line))
            if (inner := _INNER_MAKE.search(line)) and self._folder == ".":
                folder = posixpath.normpath(inner[1] or inner[2])
                if not folder.startswith((".", "/")):
                    yield from _Makefile(self._top, folder).programs()
        for needed in self.prerequisites.get(target, ()):
            yield from self._linked_by(needed, seen)

    def _is_a_program(self, target: str, recipe: str) -> bool:
        if target in _GOALS or target in self.prerequisites.get(".PHONY", ()):
            return False
        if (self._top / self._folder / target).is_dir():
            return False
        if recipe:
            lines = (
                line for line in recipe.split("\n") if not re.search(r"mkdir|touch|echo", line)
            )
            named = re.compile(rf"\$@|\$\(@\)|(?:\s|-o|>)(?:\./)?{re.escape(target)}(?![\w./-])")
            return target == "a.out" or any(map(named.search, lines))
        # Make has rules of its own for these.
        sources = (self._top / self._folder / f"{target}{end}" for end in (".c", ".cc", ".cpp"))
        has_objects = any(name.endswith(".o") for name in self.prerequisites.get(target, ()))
        return has_objects or any(map(os.path.exists, sources))


def _may_be_a_program(name: str) -> bool:
    is_plain = re.fullmatch(r"[\w./+-]+", name) and not name.startswith(("/", ".."))
    return bool(is_plain) and posixpath.splitext(name)[1] in _SUFFIXES
