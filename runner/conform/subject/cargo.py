"""Asking cargo where it put a program. Its settings can move it, and leave a stale one behind."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise

from conform.common.files import digest
from conform.model.findings import fault
from conform.model.layout import CONFIG
from conform.system.environment import cache_folder
from conform.system.files import write_atomically
from conform.system.paths import realpath, slashed
from conform.system.programs import program_name

_BUILDS = ("build", "b", "rustc")
_TAKE_A_VALUE = ("--color", "--config", "-C", "-Z")
"""These options of cargo itself may come before the subcommand."""


def with_messages(command: list[str]) -> list[str]:
    """A `cargo build` that also lists what it makes. Any other command stays as it is."""
    if program_name(command[0]) != "cargo":
        return command
    # The user's own format would only be printed, and on a failure.
    own = [
        word
        for before, word in pairwise(["", *command])
        if before != "--message-format" and not word.startswith("--message-format")
    ]
    index = _subcommand_index(own)
    if index is None or own[index] not in _BUILDS:
        return command
    return [*own[: index + 1], "--message-format=json-render-diagnostics", *own[index + 1 :]]


def _subcommand_index(command: Sequence[str]) -> int | None:
    for index, (before, word) in enumerate(pairwise(command), 1):
        if not (word.startswith(("-", "+")) or before in _TAKE_A_VALUE):
            return index
    return None


def programs_in(messages: bytes) -> list[str]:
    import json

    found = []
    for line in messages.splitlines():
        with suppress(ValueError, AttributeError):
            found.append(json.loads(line).get("executable"))
    return list(map(slashed, filter(None, found)))


def _record(source: str, build: object) -> str:
    return f"{cache_folder()}/conform/cargo/{digest(source, build)[:24]}"


def remember(source: str, build: object, programs: Sequence[str]) -> None:
    """Keep the answer for runs that do not build."""
    import json

    path = _record(source, build)
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomically(
            path, json.dumps(programs).encode(), f"{path}.{os.getpid()}", durable=False
        )


def recall(source: str, build: object) -> list[str]:
    import json

    with suppress(OSError, ValueError), open(_record(source, build), "rb") as file:
        return list(filter(os.path.exists, json.load(file)))
    return []


def located(program: str, made: Sequence[str], *, only_cargo: bool) -> str:
    """The program that cargo made in place of `program`, if that is a path in a target folder."""
    folders = {"debug", "release", *(os.path.basename(os.path.dirname(each)) for each in made)}
    folder, name = os.path.split(program)
    is_made = realpath(program) in map(realpath, made)
    if not made or is_made or os.path.basename(folder) not in folders:
        return program
    alike = [each for each in made if program_name(each) == program_name(name)]
    # Of a debug and a release build, the one that the path asks for comes first.
    alike.sort(key=lambda each: not os.path.dirname(each).endswith(f"/{os.path.basename(folder)}"))
    if not alike and only_cargo:
        message = f"cargo did not build {program}; it built {', '.join(made)}"
        raise fault("subject-missing", message, CONFIG)
    return alike[0] if alike else program
