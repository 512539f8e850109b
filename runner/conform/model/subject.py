"""A program under test that is ready to run."""

import os
from collections.abc import Mapping

from msgspec import Struct

from conform.common.environment import expand
from conform.common.files import is_inside
from conform.common.paths_in_text import Aliases, with_aliases
from conform.model.schema.files import SubjectSpec
from conform.system.paths import realpath

VOID = "void"
"""How `Identity.changes` starts if an input was touched during the run."""


class Identity(Struct, frozen=True):
    """Which program gave the results. It is the `subject` of the JSON report."""

    command: tuple[str, ...] = ()
    commit: str = ""
    dirty: bool = False
    built: bool = False
    program: str = ""
    version: str | None = None
    installed: bool = False
    """If so, the commit is that of the corpus, and says nothing of the program."""
    changes: str = ""
    """In a shard's report, a hash of the source, corpus and command, for `merge` to compare."""
    ignored: str = ""
    """Likewise, a hash of the files that the command names and git ignores, if nothing is built."""
    git_error: str = ""
    """What git said, if it failed. Then the commit is unknown."""


class Subject(Struct, frozen=True):
    spec: SubjectSpec
    placeholders: Mapping[str, str]
    program: str
    """The absolute path of the executable."""
    identity: Identity
    aliases: Aliases = ()
    toolchain: Mapping[str, str] = {}
    """Variables that pick, in a scratch folder, the toolchain that the checkout would use."""
    origin_paths: tuple[str, ...] = ()
    """What `origin` printed, as real paths."""
    wrapper: tuple[str, ...] = ()
    """A command that is put in front of it, to record or damage what it does."""

    @property
    def origin_names(self) -> set[str]:
        """The folders and modules on the way to those, which a package's files could shadow."""
        inner = (path.removeprefix(self.source) for path in self.origin_paths)
        names = {name.partition(".")[0] for path in inner for name in path.split("/")}
        return names - {"", "__init__", "src"}

    @property
    def source(self) -> str:
        return self.placeholders["source"]

    @property
    def alias(self) -> bytes:
        """What a launcher's path reads as: the program's own."""
        if len(self.spec.command) > 1:
            return b"[WORK]/../conform-subject"
        aliases = (*self.aliases, (os.fsencode(self.source), b"[SOURCE]"))
        return with_aliases(os.fsencode(self.program), aliases)

    def argv(self, work: str) -> list[str]:
        values = {**self.placeholders, "work": work}
        arguments = (expand(word, values) for word in self.spec.command[1:])
        return [*self.wrapper, self.program, *arguments]

    def env(self, work: str) -> dict[str, str]:
        values = {**self.placeholders, "work": work}
        own = {name: expand(text, values) for name, text in self.spec.env.items()}
        return {**self.toolchain, **own}

    def origin_command(self) -> list[str]:
        """`origin`, on the very interpreter that the subject runs on if it names that."""
        name, *rest = (expand(word, self.placeholders) for word in self.spec.origin)
        return [self.program if self.spec.origin[0] == self.spec.command[0] else name, *rest]

    def is_own(self, path: str) -> bool:
        """Whether a path that `origin` printed is of the source.

        An environment that is kept inside the checkout holds installed copies, not the source.
        """
        real = realpath(path)
        inner = real[len(self.source) :].split("/")
        is_installed = not {"site-packages", "dist-packages", "node_modules"}.isdisjoint(inner)
        return os.path.isabs(path) and is_inside(real, self.source) and not is_installed


class Subjects(Struct, frozen=True):
    """`[subject]`, and those of `[subjects]` that a run needs."""

    main: Subject
    named: Mapping[str, Subject | None] = {}
    """None for one that is not installed."""

    def called(self, name: str | None) -> Subject:
        """One of [subjects] or, for None, the main one."""
        subject = self.main if name is None else self.named[name]
        assert subject is not None, "what needs a missing subject is skipped before this"
        return subject
