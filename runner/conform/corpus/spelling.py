"""Settings as the TOML that a person would type."""

import re
from collections.abc import Callable, Mapping
from glob import escape
from typing import Any

import msgspec
import tomli_w
import tomlkit
from msgspec.structs import replace
from tomlkit.items import InlineTable

from conform.common.environment import expand
from conform.common.lines import Lines
from conform.common.text import clip, text_of_file, with_text
from conform.model.entry import Case
from conform.model.findings import fault
from conform.model.layout import GROUP_FILE
from conform.model.schema.steps import ARGS, StepTable
from conform.model.schema.values import Command, Table, Text, Variables, Words
from conform.model.step import Step

_BARE_WORD = re.compile(r"[\w@%+=:,./{}-]+")
"""A word that needs no quotes in a command."""


def toml_text(document: Mapping[str, Any]) -> str:
    """New TOML. A list of tables has a header for each, so that a person can add another."""
    values, tables = {}, []
    for key, value in document.items():
        if isinstance(value, dict):
            tables.append(_dumps({key: value}))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            bodies = (_dumps({key: table}).removeprefix(f"[{key}]\n") for table in value)
            tables += (f"[[{key}]]\n{body}" for body in bodies)
        else:
            values[key] = value
    return "\n".join(filter(None, [_dumps(values), *tables]))


def _dumps(document: dict[str, Any]) -> str:
    # Strings stay on one line, since tomli-w turns CRLF into LF in those of several.
    text = tomli_w.dumps(document, multiline_strings=False)
    if line := re.search("^.*[\udc80-\udcff].*", text, re.MULTILINE):
        raise fault("bad-usage", f"TOML holds only UTF-8 text, and not `{clip(line[0].strip())}`")
    return text


def edited_toml(data: bytes, edit: Callable[[Any], object]) -> bytes:
    """A file that a person wrote, after `edit` has changed its document. The layout stays."""
    document = tomlkit.parse(text_of_file(data))
    edit(document)
    return with_text(data, tomlkit.dumps(document))


def with_entries_table(group_file: bytes, case: str, keys: Mapping[str, Any]) -> bytes:
    """A group's file that gives one case these keys. They come last, so that they win."""
    glob = escape(case)
    table = toml_text({"entries": {glob: keys}})
    entries = tomlkit.parse(text_of_file(group_file)).get("entries", {})
    if glob in entries:
        raise fault("already-exists", f"{GROUP_FILE} has [entries] for `{case}` already")
    if isinstance(entries, InlineTable):
        # TOML lets no later header add to an inline table.
        inline = tomlkit.inline_table()
        inline.update(keys)
        return edited_toml(group_file, lambda document: document["entries"].append(glob, inline))
    lines = Lines(group_file)
    lines.add_after(len(lines.texts), "", *table.split("\n")[:-1])
    return lines.edited()


def keys_of(table: Table, case: Case | None = None) -> dict[str, Any]:
    """The keys that differ from their defaults. A case's name is filled in."""
    if isinstance(table, Step):
        table = _filled_in(table, case.in_steps.placeholders if case else {})
    found = {}
    for field in msgspec.structs.fields(StepTable if isinstance(table, Step) else table):
        has_factory = field.default_factory is not msgspec.NODEFAULT
        default = field.default_factory() if has_factory else field.default
        if (value := getattr(table, field.name)) != default:
            found[field.encode_name] = plain(value)
    return found


def _filled_in(step: Step, values: Mapping[str, str]) -> Step:
    """The step with these placeholders and its added arguments spelt out in its command."""
    env = Variables({name: expand(text, values) for name, text in step.env.items()})
    if step.is_subject:
        return replace(step, env=env)
    added, run, shell = step.args or (), step.run, step.shell
    if run:
        words: list[str] = []
        for word in run:
            words += added if word == ARGS else [expand(word, values)]
        run = Command(words)
    if shell:
        from conform.common.shell import shell_script

        shell = Text(
            shell_script(
                shell, {name: [text] for name, text in values.items()} | {"args": list(added)}
            )
        )
    return replace(step, env=env, args=None, run=run, shell=shell)


def plain(value: Any) -> Any:
    """A value of the schema, as TOML can hold it."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, Table):
        return keys_of(value)
    if isinstance(value, Words) and value and all(map(_BARE_WORD.fullmatch, value)):
        return " ".join(value)
    if isinstance(value, tuple | list):
        return list(map(plain, value))
    return value.pattern if isinstance(value, re.Pattern) else value
