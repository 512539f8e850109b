"""What `adopt` knows of a suite, and what each style makes of it."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from conform.common import globs
from conform.common.content import CHUNK, Content
from conform.common.files import is_inside, walk
from conform.common.text import plain, some
from conform.corpus.project import Project
from conform.model.findings import Fault, fault
from conform.model.layout import CORPUS
from conform.subject.files import is_noise
from conform.system.paths import realpath, relpath

Style = Literal["pairs", "turnt", "cram", "built-in", "rustc", "mypy", "expect", "examples"]
_SKIPPED = frozenset({"node_modules", "target"})


class AdoptOptions(Struct, frozen=True):
    """What the user asks for. Whatever is left out is guessed."""

    path: str
    group: str | None = None
    style: Style | None = None
    match: str | None = None
    golden: str | None = None
    args: tuple[str, ...] | None = None


class Draft(Struct):
    """One group.toml."""

    cases: dict[str, Any]
    tables: dict[str, Any] = {}
    folder: str = ""
    """The part of the suite that it is for."""
    alternatives: list[dict[str, Any]] = []
    """Other `tables`, to try if these pass nothing."""


class Survey:
    """A suite's files. Styles add to `guessed` and `lost` as they read them."""

    def __init__(self, project: Project, wanted: AdoptOptions) -> None:
        self.project, self.wanted, self.top = project, wanted, realpath(wanted.path)
        self.guessed: list[str] = []
        self.lost: list[str] = []
        """The checks that cannot be carried over."""
        self.needs_name: str | None = None
        """What the suite's scripts call the subject, if conform.toml does not say so yet."""
        self._texts: dict[str, str] = {}

    @cached_property
    def files(self) -> list[str]:
        return sorted(
            name
            for name, item in walk(self.top)
            if item.is_file() and not is_noise(name) and _SKIPPED.isdisjoint(name.split("/"))
            if not is_inside(item.path, f"{self.project.root}/{CORPUS}")
        )

    @cached_property
    def candidates(self) -> list[str]:
        """The files that could be cases."""
        match = self.wanted.match
        return [
            n
            for n in self.files
            if (
                globs.names(n, [match])
                if match
                else not re.match(r"(?i)\.|readme", posixpath.basename(n))
            )
        ]

    def text(self, name: str) -> str:
        if name not in self._texts:
            self._texts[name] = plain(Content.of_file(f"{self.top}/{name}").head(CHUNK))
        return self._texts[name]

    def glob_for(self, names: list[str]) -> list[str] | str:
        """The globs that select the files with these suffixes."""
        lead = "**/" if any("/" in name for name in names) else ""
        found = [f"{lead}*{suffix}" for suffix in sorted({suffix_of(name) for name in names})]
        return self.wanted.match or (found[0] if len(found) == 1 else found)

    def subject_args(self, *, refusing: bool = False) -> list[str]:
        """The project's usual arguments, with the case in place of its usual input."""
        if self.wanted.args is not None:
            return list(self.wanted.args)
        settings = self.project.settings("")
        choices = [settings.refusal.args] * refusing + [step.args for step in settings.steps]
        usual: Sequence[str] = next(filter(None, choices), ())
        words = _with_case(usual)
        return words if "{file}" in " ".join(words) else ["{file}"]

    def usual_steps(self) -> list[dict[str, Any]]:
        """The project's steps for a case, if it builds a program and then runs that."""
        steps = [each for each in self.project.settings("").steps if not (each.when or each.shell)]
        if self.wanted.args is not None or not any(each.run for each in steps):
            return []
        return [
            {"name": each.name}
            | ({"run": list(each.run)} if each.run else {"args": _with_case(each.args or ())})
            for each in steps
        ]

    def name_among(self, commands: Counter[str]) -> None:
        """See that scripts which start these programs reach the subject."""
        config = self.project.config
        if any(
            name in commands
            for spec in (config.subject, *config.subjects.values())
            for name in spec.names
        ):
            return
        words = [*config.subject.command, self.project.source]
        own = [
            name
            for word in reversed(words[:-1])
            for name in (posixpath.basename(word), posixpath.basename(word).partition(".")[0])
        ]
        self.needs_name = next(
            (n for n in (*own, posixpath.basename(words[-1])) if n in commands), None
        )
        if self.needs_name is None:
            common = some((f"`{name}`" for name, _ in commands.most_common(5)))
            advice = 'say which is the subject, with `names = ["NAME"]` in [subject]'
            raise cannot_tell(
                f"the suite starts {common}, and none is known as the subject", advice
            )


def _with_case(words: Sequence[str]) -> list[str]:
    return ["{file}" if re.fullmatch(r"\.|main\.\w+", word) else word for word in words]


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1]


def commands_in(line: str) -> list[str]:
    """The first word of each command in a shell line."""
    return re.findall(r"(?:^|[|;&(`])\s*(?:\w+=\S*\s+)*([\w.+-]+)(?=\s|$|[;|)])", line)


def cannot_tell(message: str, advice: str) -> Fault:
    return fault("cannot-adopt", message, help=advice)


def from_source(project: Project, path: str) -> str:
    """A path as it is written in a group, so that it holds in every clone."""
    is_in_source = is_inside(path, project.source)
    name, start = ("source", project.source) if is_in_source else ("root", project.root)
    return f"{{{name}}}/{relpath(path, start)}".removesuffix("/.")
