"""`conform watch`. Each round is a `conform run` in a process of its own."""

import math
import os
import sys
import time
from contextlib import closing
from pathlib import Path

import click

from conform.cli import options
from conform.cli.console import Console
from conform.cli.open_console import open_console
from conform.common.text import some
from conform.corpus.project import find_root
from conform.engine.watching import Phase, Watched
from conform.forms.table import FORMS
from conform.model.layout import CONFIG, GROUP_FILE
from conform.system.files import changed_at
from conform.system.own_processes import OwnChild
from conform.system.paths import relpath, temporary_directory
from conform.system.signals import uninterrupted

_AFTERMATH = 0.2
"""For this many seconds after a round, a change may still be one that the round made."""


@click.command("watch")
@options.entries
@options.config
@options.running
@options.warm
@click.option("-x", "--fail-fast", is_flag=True, help="End each round at its first failure.")
@click.pass_context
def watch_command(context: click.Context, /, **_: object) -> None:
    """Build and run again whenever the source or the corpus changes. Failures run first."""
    from conform.cli.watch_events import changed_paths

    start, console = context.find_root().params["start"], open_console(sys.stdout)
    watched = Watched(find_root(start or "."), FORMS)
    words = [*(("-C", start) if start else ()), "run", "--quiet", *context.meta["arguments"]]
    with (
        temporary_directory() as folder,
        closing(_Rounds(words, f"{folder}/built", watched, console)) as rounds,
        closing(changed_paths(watched)) as changes,
    ):
        for paths in changes:
            rounds.on_changes(paths)


class _Rounds:
    def __init__(self, words: list[str], mark: str, watched: Watched, console: Console) -> None:
        """A round writes the file `mark` when its build is over."""
        self._words, self._mark, self._watched, self._console = words, mark, watched, console
        self._process: OwnChild | None = None
        self._started, self._ended, self._earlier_build = 0.0, 0.0, (0.0, 0.0)

    def on_changes(self, paths: set[str]) -> None:
        if self._process and not self._ended and self._process.popen.poll() is not None:
            self._ended = time.time()
            self._console.say("watching for changes; Ctrl-C ends it")
        edits = self._watched.edits((path, self._phase(path)) for path in paths)
        if edits or not self._process:
            remark = ", so that run was abandoned" if self._process and not self._ended else ""
            self.close()
            if edits:
                self._console.say("", f"{some(map(relpath, edits), 3)} changed{remark}")
            self._start()
            if any(os.path.basename(path) in (CONFIG, GROUP_FILE) for path in edits):
                self._watched.read_settings()

    def _start(self) -> None:
        self._earlier_build = self._started, min(self._built(), time.time())
        Path(self._mark).unlink(missing_ok=True)
        self._watched.start_round()
        self._started, self._ended = time.time(), 0.0
        self._process = OwnChild("conform.cli.watch_round", [self._mark, *self._words])

    def _built(self) -> float:
        return os.stat(self._mark).st_mtime if os.path.exists(self._mark) else math.inf

    def _phase(self, path: str) -> Phase:
        """By the file's own time, since word of a change comes a little later."""
        changed = changed_at(os.lstat(path)) / 1e9 if os.path.lexists(path) else time.time()
        if not self._process or (self._ended and changed > self._ended + _AFTERMATH):
            return "idle"
        was_building = self._earlier_build[0] <= changed <= self._earlier_build[1]
        is_building = self._started <= changed <= self._built()
        return "building" if self._watched.builds and (is_building or was_building) else "running"

    def close(self) -> None:
        if self._process:
            with uninterrupted():
                self._process.end()
                self._process = None
