"""Configurations: which an entry runs in, and its goldens as each one sees them.

With configurations, an entry's ids are `ENTRY@NAME`. One with an inherited name replaces that one,
and none may be named `gap` or as a variant is. Its `env` wins over a step's, and its `extra_args`
come before the entry's. If `step` is its only change, an entry that inherits no steps must name its
`configs`.

Goldens are laid over each other file by file: `golden/`, then `golden/@CONFIG/` (which may hold a
refuses.txt), `golden/@VARIANT/` and `golden/@CONFIG/@VARIANT/`. An overlay also takes the place of
a shared `stdout`, `stderr` or `exit` annotation. A shared answer stays even if every configuration
has an overlay, as the one that a new configuration is held to.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.common.text import suggestion
from conform.corpus.entry_file import read_entry_file
from conform.corpus.project import Project
from conform.corpus.settings import Settings
from conform.corpus.stores.store import Found
from conform.model.entry import Rejection
from conform.model.findings import Fault, Finding
from conform.model.goldens import out_of_config
from conform.model.layout import RECORD
from conform.model.schema.files import EntryFile
from conform.model.tree import Tree


def in_configs(project: Project, found: Iterable[Found]) -> Iterator[Found]:
    """Each entry once for each of its configurations, or once if it has none."""
    for each in found:
        if isinstance(each, Rejection) or not (settings := project.settings(each.group)).configs:
            yield each
            continue
        names: Sequence[str | None] = [None]
        # An entry whose settings cannot be read is rejected once.
        with suppress(Fault, OSError):
            names = configs_of(read_entry_file(each, each.top_files(), settings).table, settings)
        yield from map(each.in_config, names or [None])


def configs_of(file: EntryFile, settings: Settings) -> tuple[str, ...]:
    return tuple(name for name in settings.configs if file.configs is None or name in file.configs)


def narrowing_faults(file: EntryFile, settings: Settings, path: str) -> Iterator[Finding]:
    """What is wrong with the `configs` of an entry and of its [gap]."""
    if file.configs == ():
        yield Finding("bad-entry", f"{path}: `configs` is empty, so the entry never runs", path)
    lists = (
        ("`configs`", file.configs or (), tuple(settings.configs)),
        ("[gap]", file.gap.configs if file.gap else (), configs_of(file, settings)),
    )
    for about, names, known in lists:
        for name in (each for each in names if each not in known):
            message = f"{about} names `{name}`, which is no configuration of this entry"
            yield Finding("bad-entry", f"{path}: {message}{suggestion(name, known)}", path)


def through_config(
    files: Tree, config: str | None, configs: Collection[str]
) -> tuple[Tree, dict[str, str]]:
    """An entry's files with one configuration's overlay laid over the rest, and no other's.

    Also returns, for each file that the overlay gave, the name that it is stored under.
    """
    if not configs:
        return files, {}
    shared, stored_names = {}, {}
    for name, source in files.files.items():
        owner, twin = out_of_config(name, configs)
        if owner is None:
            shared[name] = source
        elif owner == config and twin != RECORD:
            stored_names[twin] = name
    own = {twin: files.files[name] for twin, name in stored_names.items()}
    return replace(files, files=shared | own), stored_names
