"""The paths that change below some folders, as `conform watch` learns of them."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing

import watchfiles
from watchfiles._rust_notify import WatchfilesRustInternalError

from conform.common.files import walk
from conform.engine.watching import Watched
from conform.system.paths import slashed
from conform.system.signals import uninterrupted

_DELAY = 0.5
"""Word of a change comes within this many seconds."""


def changed_paths(watched: Watched) -> Generator[set[str], None, None]:
    """A set of paths, often an empty one, about twenty times a second."""
    heard, is_lost = time.time(), False
    while True:
        folders = watched.folders
        events = watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=150,
            step=25,
            rust_timeout=50,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        with closing(events):
            try:
                while watched.folders == folders:
                    paths = _next_paths(events)
                    if is_lost:
                        paths.update(watched.changed_since(heard - _DELAY))
                    heard, is_lost = time.time(), False
                    yield paths
            except WatchfilesRustInternalError as error:
                # A name that is not UTF-8 ends the watcher, and the events beside it are lost.
                if "Unable to decode path" not in str(error):
                    raise
                is_lost = True


def _next_paths(events: Iterator[set[tuple[watchfiles.Change, str]]]) -> set[str]:
    # watchfiles would turn any signal into a KeyboardInterrupt.
    with uninterrupted():
        batch = next(events)
    paths = {slashed(path) for _, path in batch}
    # A file may be written in a new folder before that folder is watched.
    new = (slashed(path) for kind, path in batch if kind == watchfiles.Change.added)
    return paths.union(item.path for folder in new for _, item in walk(folder))
