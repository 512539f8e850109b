"""What `adopt` knows of a suite, and what each style makes of it."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct

from conform.common import globs
from conform.common.content import CHUNK, Content
from conform.common.files import is_inside, upward
from conform.common.text import encode, plain, some, text_of_file
from conform.corpus.cases.strays import is_made_by_tools
from conform.corpus.cases.suite import MOST_BYTES, Suite
from conform.corpus.project import Project
from conform.model.findings import Fault, fault
from conform.model.layout import CORPUS
from conform.model.schema.cases import Cases
from conform.model.schema.files import SubjectSpec
from conform.model.schema.values import Text, Texts
from conform.subject.files import is_noise, source_files
from conform.system.paths import normpath, realpath, relpath, slashed

Style = Literal[
    "pairs",
    "turnt",
    "cram",
    "built-in",
    "rustc",
    "mypy",
    "typing",
    "pylint",
    "expect",
    "sections",
    "examples",
]
TURNT = "turnt.toml"
_NO_CASE = re.compile(r"(?i)\.|readme")


class AdoptOptions(Struct, frozen=True):
    """What the user asks for. Whatever is left out is guessed."""

    path: str
    group: str | None = None
    style: Style | None = None
    match: str | None = None
    golden: str | None = None
    args: tuple[str, ...] | None = None
    runner: str | None = None
    """The shell command that runs the suite today."""


class Survey:
    """A suite's files. A name is a path from its folder, `top`."""

    def __init__(self, project: Project, wanted: AdoptOptions) -> None:
        self.project, self.wanted, self.top = project, wanted, realpath(wanted.path)
        self.source = project.source
        self.lost: list[str] = []
        """The checks that no group carries over."""
        self.needs_name: str | None = None
        """What the suite's scripts call the subject, if conform.toml does not say so yet."""
        self._texts: dict[str, str] = {}

    @cached_property
    def files(self) -> list[str]:
        """They are found as a suite's cases will be, so through links too."""
        spec, settings = Cases(Texts(["**"]), Text(self.top)), self.project.settings("")
        suite = Suite(self.project.root, CORPUS, spec, self.project.source, settings, ())
        found = suite.walk(["**"], keeps=lambda name: not is_made_by_tools(f"{self.top}/{name}"))
        return sorted(name for name, item in found if item.is_file() and not is_noise(name))

    @cached_property
    def file_set(self) -> set[str]:
        return set(self.files)

    @cached_property
    def candidates(self) -> list[str]:
        """The files that could be cases."""
        if self.wanted.match:
            return [name for name in self.files if globs.names(name, [self.wanted.match])]
        return [name for name in self.files if not _NO_CASE.match(posixpath.basename(name))]

    @cached_property
    def turnt_files(self) -> list[str]:
        return [name for name in self.files if posixpath.basename(name) == TURNT]

    @cached_property
    def known_files(self) -> set[str]:
        """The absolute paths of the suite's files, and of the source's outside the corpus."""
        corpus = f"{self.project.root}/{CORPUS}"
        listed = (path for path in source_files(self.source, [corpus]) if not is_noise(path))
        return {*filter(os.path.isfile, listed), *(f"{self.top}/{name}" for name in self.files)}

    @cached_property
    def files_in(self) -> defaultdict[str, list[str]]:
        """Those of `known_files` that lie right in each folder."""
        folders = defaultdict[str, list[str]](list)
        for path in sorted(self.known_files):
            folders[posixpath.dirname(path)].append(path)
        return folders

    @cached_property
    def files_below(self) -> Counter[str]:
        return Counter(above for path in self.known_files for above in upward(path))

    @cached_property
    def subject_file(self) -> str | None:
        return file_of(self.project.config.subject, self.source)

    def is_of_subject(self, path: str) -> bool:
        return path == self.subject_file

    def shown(self, path: str) -> str:
        return relpath(path, self.source) if path != self.source else "the top of the source"

    def text(self, name: str) -> str:
        return self.text_at(f"{self.top}/{name}")

    def bytes_at(self, path: str) -> bytes:
        """A file, up to the size that a recorder keeps of an output."""
        with suppress(OSError):
            return Content.of_file(path).head(MOST_BYTES)
        return b""

    def whole_text(self, name: str) -> str:
        return plain(self.bytes_at(f"{self.top}/{name}"))

    def text_at(self, path: str) -> str:
        """The start of a file. It is empty for a folder, or one that cannot be read."""
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(OSError):
                text = text_of_file(Content.of_file(path).head(CHUNK))
                self._texts[path] = plain(encode(text))
        return self._texts[path]

    def glob_for(self, names: list[str]) -> list[str] | str:
        """The globs that select the files with these suffixes."""
        found = [f"**/*{suffix}" for suffix in sorted({suffix_of(name) for name in names})]
        return self.wanted.match or (found[0] if len(found) == 1 else found)

    def subject_args(self, *, refusing: bool = False) -> list[str]:
        """The project's usual arguments, with the case in place of its usual input."""
        if self.wanted.args is not None:
            return list(self.wanted.args)
        settings = self.project.settings("")
        choices = [step.args for step in settings.steps]
        if refusing:
            choices.insert(0, settings.refusal.args)
        usual: Sequence[str] = next(filter(None, choices), ())
        words = _with_case(usual)
        return words if "{file}" in " ".join(words) else ["{file}"]

    def usual_steps(self) -> list[dict[str, Any]]:
        """The project's steps for a case, if it builds a program and then runs that."""
        steps = [step for step in self.project.settings("").steps if not (step.when or step.shell)]
        if self.wanted.args is not None or not any(step.run for step in steps):
            return []
        return [
            {"name": step.name}
            | ({"run": list(step.run)} if step.run else {"args": _with_case(step.args or ())})
            for step in steps
        ]

    def name_among(self, commands: Counter[str]) -> None:
        """See that scripts which start these programs reach the subject."""
        config = self.project.config
        specs = (config.subject, *config.subjects.values())
        if any(name in commands for spec in specs for name in spec.names):
            return
        guesses = []
        for name in map(posixpath.basename, reversed(config.subject.command)):
            guesses += [name, name.partition(".")[0]]
        guesses.append(posixpath.basename(self.project.source))
        self.needs_name = next((name for name in guesses if name in commands), None)
        if self.needs_name is None:
            common = some((f"`{name}`" for name, _ in commands.most_common(5)))
            advice = 'say which is the subject, with `names = ["NAME"]` in [subject]'
            raise cannot_tell(
                f"the suite starts {common}, and none is known as the subject", advice
            )


def _with_case(words: Sequence[str]) -> list[str]:
    return ["{file}" if re.fullmatch(r"\.|main\.\w+", word) else word for word in words]


def file_of(spec: SubjectSpec, source: str) -> str | None:
    """The file in a source by which a subject starts: a program, a script, or a `__main__.py`."""
    words = [word.replace("{source}", source) for word in spec.command]
    paths = [word for word in words if word.startswith(f"{source}/") and "/bin/python" not in word]
    if "-m" in words[:-1]:
        module = words[words.index("-m") + 1].replace(".", "/")
        folders = (
            spec.env.get("PYTHONPATH", "{source}").replace("{source}", source).split(os.pathsep)
        )
        files = (f"{folder}/{module}{end}" for folder in folders for end in ("/__main__.py", ".py"))
        paths = list(filter(os.path.isfile, files))
    return next((normpath(path) for path in paths if not os.path.isdir(path)), None)


def common_folder(paths: Iterable[str]) -> str:
    return slashed(os.path.commonpath(list(paths)))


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
