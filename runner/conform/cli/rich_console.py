"""Colour and progress, for a person who is watching."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

import rich.console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.text import Text

from conform.cli.console import Console
from conform.common.text import visible
from conform.report.text import GUIDE, in_encoding

_STYLES = {
    r"^error\[[\w-]+\]|^(failed|rejected|FAILED|ERROR|NO VERDICT|INTERRUPTED)\b": "bold red",
    r"^(passed|cached|ok)\b": "bold green",
    r"^(gap|skipped|note)\b|^warning\[[\w-]+\]": "bold yellow",
    r"^  (help|guards|feature|repeat|kept):": "bold",
    r"^  -->|^   \|( @@.*)?": "cyan",
    r"(?<=^   \| )-.*": "red",
    r"(?<=^   \| )\+.*": "green",
}


class RichConsole(Console):
    shows_passes = False

    def __init__(self, stream: TextIO, *, quiet: bool = False) -> None:
        super().__init__(stream, quiet=quiet)
        self._rich = rich.console.Console(file=stream, soft_wrap=True)
        self._bar: Progress | None = None
        self._failed, self._drawn = 0, 0.0

    def show(self, lines: Iterable[str]) -> None:
        styled: list[Text] = []
        has_colour = self._rich.color_system and not self._rich.no_color
        for text in in_encoding(lines, self.stream.encoding):
            if has_colour and styled and text.startswith(GUIDE):
                for mark in re.finditer(r"\^+", text):
                    styled[-1].stylize("reverse", *mark.span())
            else:
                styled.append(Text(text))
        if not styled:
            return
        for line in styled:
            for pattern, style in _STYLES.items():
                line.highlight_regex(pattern, style)
        self._rich.print(Text("\n").join(styled))

    @contextmanager
    def busy(self, doing: str) -> Iterator[None]:
        label = TextColumn("{task.description}", markup=False)
        columns = (SpinnerColumn(), label, TimeElapsedColumn())
        with Progress(*columns, console=self._rich, transient=True) as spinner:
            spinner.add_task(visible(doing), total=None)
            yield

    @contextmanager
    def counting(self, total: int, doing: str) -> Iterator[None]:
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TextColumn("{task.fields[failed]}", style="red"),
        )
        # Workers are forked while this shows, so there must be no thread that refreshes it.
        bar = Progress(*columns, console=self._rich, transient=True, auto_refresh=False)
        with bar:
            bar.add_task(visible(doing), total=total, failed="")
            self._bar, self._failed = bar, 0
            try:
                yield
            finally:
                self._bar = None

    def advance(self, *, failed: bool = False) -> None:
        if self._bar:
            self._failed += failed
            remark = f"{self._failed} failed" if self._failed else ""
            self._bar.update(self._bar.task_ids[0], advance=1, failed=remark)
            if time.monotonic() - self._drawn > 0.05:
                self._bar.refresh()
                self._drawn = time.monotonic()
