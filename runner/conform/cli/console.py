"""Progress as plain lines for a log. A terminal gets the subclass in rich_console.py."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from conform.common.text import visible
from conform.engine.progress import Progress
from conform.model.findings import Finding
from conform.model.results import Result
from conform.model.subject import Identity
from conform.report import text


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


class Console(Progress):
    shows_passes = True

    def __init__(self, stream: TextIO, *, quiet: bool = False) -> None:
        self.stream, self.quiet = stream, quiet
        self.context = text.Context()
        self.when_built: Callable[[], None] | None = None
        self._guarded = on_github()

    def say(self, *lines: str) -> None:
        """Print any text."""
        self.show(map(visible, lines))

    def show(self, lines: Iterable[str]) -> None:
        """Print lines that report/ has already made printable."""
        block = "".join(f"{line}\n" for line in text.in_encoding(lines, self.stream.encoding))
        if self._guarded and ("::" in block or "##[" in block):
            # GitHub would obey these, and they may come from the subject.
            token = os.urandom(16).hex()
            block = f"::stop-commands::{token}\n{block}::{token}::\n"
        self.write(block)

    def write(self, block: str) -> None:
        try:
            self.stream.write(block)
            self.stream.flush()
        except BrokenPipeError:
            # The reader has seen enough, but the exit status must still be true.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())

    def findings(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.show(text.finding_lines(finding, self.context))

    def result(self, result: Result) -> None:
        skipped_part = any(variant.missing for variant in result.variants)
        noteworthy = result.status != "passed" or result.kept or skipped_part
        if not noteworthy and (self.quiet or not (self.shows_passes or result.left_out)):
            return
        lines = [text.status_line(result)]
        if result.findings:
            lines += [*text.failure_lines(result, self.context), ""]
        for kept in result.kept:
            lines += [f"  kept: {visible(kept.folder)}", *(f"    {each}" for each in kept.commands)]
        self.show(lines)

    @contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        if not self.quiet:
            self.say(f"{doing} ...")
        yield

    def subject_ready(self, identity: Identity) -> None:
        if self.when_built:
            self.when_built()
        self.say(f"subject: {text.subject_line(identity)}")

    def reusing_build(self, commit: str) -> None:
        self.say(f"reusing the build of {commit[:12]}")

    def note(self, message: str) -> None:
        self.say(f"note: {message}")
