"""The reference's list of each key, flag and finding, with what in this repository needs it."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from msgspec import inspect

from conform.cli.main import cli
from conform.model.codes import CODES
from conform.model.schema.files import FILES

TOP = Path(__file__).resolve().parent.parent
SCAFFOLD = TOP / "runner/conform/scaffold"
CORPUS = TOP / "conformance/corpus"
BUGS = CORPUS / "bugs"
MOST_USERS = 3
# The corpus names a table after the shortest key that leads to it.
OTHER_NAMES = {"defaults": "step", "subjects": "subject"}


def text_of(path: Path) -> str:
    return path.read_text(errors="replace")


def keys_in(value: Any, kind: inspect.Type, table: str) -> Iterator[str]:
    """Each key in a TOML value of this type, as TABLE.KEY."""
    match kind:
        case inspect.Metadata():
            yield from keys_in(value, kind.type, table)
        case inspect.UnionType():
            yield from (key for each in kind.types for key in keys_in(value, each, table))
        case inspect.VarTupleType() if isinstance(value, list):
            yield from (key for each in value for key in keys_in(each, kind.item_type, table))
        case inspect.DictType() if isinstance(value, dict):
            for each in value.values():
                yield from keys_in(each, kind.value_type, table)
        case inspect.StructType() if isinstance(value, dict):
            for field in (each for each in kind.fields if each.encode_name in value):
                name = field.encode_name
                yield f"{table}.{name}"
                yield from keys_in(value[name], field.type, OTHER_NAMES.get(name, name))


def settings() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each real file of settings: who has it, its kind and its keys."""
    for path in sorted(SCAFFOLD.glob("adopt/styles/*.toml")):
        yield f"style {path.stem}", "group", tomllib.loads(text_of(path))
    for path in sorted(SCAFFOLD.glob("*/*.j2")):
        # A template is no TOML, but each of its keys stands below the name of its table.
        for table, body in re.findall(r"(?m)^\[+(\w+)\]+\n((?:[^[].*\n|\n)*)", text_of(path)):
            keys = dict.fromkeys(re.findall(r"(?m)^(\w+) =", body))
            yield "init", "conform", {table: keys}
            yield "init", "conform", {table: [keys]}
    for path in sorted((TOP / "docs/examples").rglob("*.toml")):
        if path.stem in FILES and ".conform" not in path.parts:
            example = path.relative_to(TOP / "docs/examples").parts[0]
            yield f"example {example}", path.stem, tomllib.loads(text_of(path))
    for page in sorted((TOP / "docs").glob("*.md")):
        for kind, text in re.findall(r"(?s)```toml file=\S*/(\w+)\.toml\n(.*?)```", text_of(page)):
            yield page.name, kind, tomllib.loads(text)
        for text in re.findall(r"(?s)\n-- entry.toml --\n(.*?)\n-- ", text_of(page)):
            yield page.name, "entry", tomllib.loads(text)


def users() -> dict[str, list[str]]:
    found = defaultdict(list)
    for user, kind, keys in settings():
        for key in keys_in(keys, inspect.type_info(FILES[kind]), kind):
            found[key].append(user)
    for path in sorted([*TOP.glob("docs/*.md"), *TOP.glob("docs/ci/*.yml")]):
        if path.name not in ("changelog.md", "speed.md", "architecture.md"):
            text = re.sub(r"--args '.*?'", "--args", text_of(path))
            for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]+", text):
                found[flag].append(path.name)
    return found


def own_flags() -> set[str]:
    context = click.Context(cli, **cli.context_settings)
    commands = [cli, *(cli.get_command(context, name) for name in cli.list_commands(context))]
    options = (option for command in commands if command for option in command.get_params(context))
    return {flag for option in options for flag in (*option.opts, *option.secondary_opts)}


def entries() -> dict[str, str]:
    """For each item, the first entry of conform's own corpus that shows it act."""
    found, flags = dict[str, str](), own_flags()
    for path in sorted(CORPUS.rglob("*"), key=lambda each: (each.is_relative_to(BUGS), each)):
        if path.is_file() and path.name in (f"{path.stem}.txtar", "entry.toml", "refuses.txt"):
            text, is_archive = text_of(path), path.suffix == ".txtar"
            name = (path.with_suffix("") if is_archive else path.parent).relative_to(CORPUS)
            items = re.findall(r'"keys:([^"@]+)', text)
            items += flags.intersection(re.findall(r'"flags:([^"@]+)', text))
            listed = text if path.name == "refuses.txt" else text.partition("\n-- refuses.txt")[2]
            items += CODES.keys() & set(re.findall(r"[a-z-]+", listed))
            for item in items:
                found.setdefault(item, name.as_posix())
    return found


def needs() -> Iterator[tuple[str, str, str]]:
    """Each item, the first of its users, and its entry."""
    using = users()
    for item, entry in sorted(entries().items()):
        yield item, ", ".join(list(dict.fromkeys(using[item]))[:MOST_USERS]), entry
