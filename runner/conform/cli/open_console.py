"""Chooses the console for a stream. Rich is slow to import, so a log does without it."""

from typing import TextIO

from conform.cli.console import Console, on_github


def open_console(stream: TextIO, *, quiet: bool = False) -> Console:
    if not stream.isatty() or on_github():
        return Console(stream, quiet=quiet)
    from conform.cli.rich_console import RichConsole

    return RichConsole(stream, quiet=quiet)
