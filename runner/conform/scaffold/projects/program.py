"""A program that a project builds, and the reading of manifests."""

import configparser
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from conform.common.text import text_of_file
from conform.subject import build_folder

BUILD_FOLDER = f"conformance/{build_folder.NAME}"
"""Git ignores it, and it leaves the user's own build and its options alone."""

Commands = tuple[tuple[str, ...], ...]


class Program(Struct, frozen=True):
    name: str
    """What scripts call it."""
    path: str = ""
    """Where it is once it is built, from the top of the project."""
    build: Commands = ()
    is_main: bool = False
    """Whether the manifest sets it apart from others, as by installing it."""
    start: tuple[str, ...] = ()
    """For a Python program, the interpreter's arguments."""
    module: str = ""
    homes: tuple[Path, ...] = ()
    """The folders that it imports from, where its module alone does not tell."""


def plain_name(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name).strip("-.") or "tool"


def text_at(path: Path) -> str:
    """It is empty if the file cannot be read."""
    try:
        return text_of_file(path.read_bytes()).replace("\r\n", "\n")
    except OSError:
        return ""


def parsed(path: Path, parse: Callable[[str], Any]) -> Any:
    """A manifest that is missing or malformed says nothing."""
    try:
        return parse(text_at(path))
    except (ValueError, RecursionError, configparser.Error):
        return {}


def below(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_below(value: Any, *keys: str) -> str:
    found = below(value, *keys)
    return found if isinstance(found, str) else ""


def texts_below(value: Any, *keys: str) -> dict[str, str]:
    """The strings of a table."""
    table = below(value, *keys)
    if not isinstance(table, dict):
        return {}
    return {name: text for name, text in table.items() if isinstance(text, str)}
