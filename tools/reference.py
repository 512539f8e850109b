"""Write docs/reference/ from the code. A test fails when the pages have drifted from it."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click
import msgspec
from msgspec import inspect

import reference_needs
from conform.cli.main import cli
from conform.model.codes import MALFORMED, OBSERVED, OTHERS
from conform.model.schema import values
from conform.model.schema.files import FILES
from reference_rules import LIMITS, RULES

TOP = Path(__file__).resolve().parent.parent
FOLDER = TOP / "docs" / "reference"
NOTICE = "<!-- Written by tools/reference.py. Change the code, then run it. -->"
VALUE_NAMES = {
    values.Name: "name",
    values.Names: "name or list",
    values.SignalName: "signal",
    values.Text: "string",
    values.InnerPath: "path",
    values.InnerPaths: "path or list",
    values.Texts: "string or list",
    values.Words: "words",
    values.Command: "words",
    values.Statuses: "status or list",
    values.Files: "table of path to text",
    values.Variables: "table of strings",
    re.Pattern: "pattern",
}
PLAIN_NAMES = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.AnyType: "any value",
}


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(*titles: str) -> str:
    return row(*titles) + "\n" + "|---" * len(titles) + "|"


def title(table: type) -> str:
    return table.__name__.removesuffix("Table")


def type_name(kind: inspect.Type, tables: dict[type, inspect.StructType]) -> str:
    """Also notes each table that it meets, to be described in its turn."""
    match kind:
        case inspect.Metadata():
            return type_name(kind.type, tables)
        case inspect.UnionType():
            real = [each for each in kind.types if not isinstance(each, inspect.NoneType)]
            return " or ".join(type_name(each, tables) for each in real)
        case inspect.LiteralType():
            return ", ".join(f"`{json.dumps(each)}`" for each in kind.values)
        case inspect.VarTupleType():
            return f"list of {type_name(kind.item_type, tables)}"
        case inspect.DictType():
            return f"table of {type_name(kind.value_type, tables)}"
        case inspect.StructType():
            tables.setdefault(kind.cls, kind)
            return f"[{title(kind.cls)}](#{title(kind.cls).lower()})"
        case inspect.CustomType():
            return VALUE_NAMES[kind.cls]
    return PLAIN_NAMES[type(kind)]


def field_rows(kind: inspect.StructType, tables: dict[type, inspect.StructType]) -> Iterator[str]:
    yield table("Key", "Type", "Default", "Meaning")
    for field in sorted(kind.fields, key=lambda each: not each.required):
        assert isinstance(field.type, inspect.Metadata) and field.type.extra_json_schema
        made = field.default_factory
        default: Any = field.default if made is msgspec.NODEFAULT else made()
        is_shown = default and not isinstance(default, msgspec.Struct)
        shown = "required" if field.required else f"`{json.dumps(default)}`" if is_shown else ""
        meaning = field.type.extra_json_schema["description"]
        yield row(f"`{field.encode_name}`", type_name(field.type, tables), shown, meaning)


def keys() -> Iterator[str]:
    yield "# Keys\n"
    yield (
        "*Words* are a list, or a string that is split as a shell would split it; no shell runs. A"
        " *path* is relative, with no `..`. A *pattern* is a Python regular expression in"
        " multi-line mode. [The rules](rules.md) say how the keys work together."
    )
    tables: dict[type, inspect.StructType] = {}
    for file in FILES.values():
        kind = inspect.type_info(file)
        assert isinstance(kind, inspect.StructType)
        yield f"\n## {file.__doc__}\n"
        yield from field_rows(kind, tables)
    described: set[type] = set()
    while waiting := [each for each in tables if each not in described]:
        described.add(waiting[0])
        yield f"\n## {title(waiting[0])}\n\n{waiting[0].__doc__}\n"
        yield from field_rows(tables[waiting[0]], tables)


def commands() -> Iterator[str]:
    yield "# Commands"
    top = click.Context(cli, info_name="conform", terminal_width=96, **cli.context_settings)
    contexts = [top]
    for name in cli.list_commands(top):
        command = cli.get_command(top, name)
        assert command is not None
        contexts.append(click.Context(command, top, name))
    for context in contexts:
        yield f"\n## {context.command_path}\n\n```text\n{context.get_help()}\n```"


def findings() -> Iterator[str]:
    yield "# Findings\n"
    yield "Every fault prints as `error[CODE]: ...`. `conform explain CODE` prints its row."
    yield "A warning prints as `warning[CODE]: ...`, and fails the run only under `--strict`."
    for title, codes in (
        ("A malformed entry, which is rejected and not run", MALFORMED),
        ("What a run observed: the codes that a `[gap]` may list", OBSERVED),
        ("Everything else", OTHERS),
    ):
        yield f"\n## {title}\n\n{table('Code', 'Exit', 'Meaning', 'What to do')}"
        for name, code in codes.items():
            status = "warning" if code.is_warning else str(code.exit)
            yield row(f"`{name}`", status, code.meaning, code.help)


def rules() -> Iterator[str]:
    yield "# Rules"
    for chapter, sections in RULES.items():
        yield f"\n## {chapter}"
        for heading, module in sections.items():
            source = (TOP / "runner/conform" / module).read_text(encoding="utf-8")
            text = (ast.get_docstring(ast.parse(source)) or "").partition("\n\n")[2]
            assert text, f"{module} states no rules"
            yield f"\n### {heading}\n\n{text}"


def limits() -> Iterator[str]:
    yield "# Limits\n"
    yield (
        "Input past a limit is refused with a finding, unless its row says otherwise. An equal"
        " golden, and `save` with `same_as`, need not be loaded. A normaliser may take many times"
        " the size of its stream. A pattern that backtracks is stopped after the step's `timeout`,"
        " and a second more for each MiB of output.\n"
    )
    yield table("What", "At most")
    for what, constant in LIMITS:
        value = resolve_name(f"conform.{constant}")
        yield row(what, f"{value:,}" if value % (1 << 20) else f"{value >> 20} Mi")


def needs() -> Iterator[str]:
    yield "# What needs each key, flag and finding\n"
    yield (
        "A user is a style of `adopt`, what `init` writes, an example or a page of the manual."
        " The entry is the one in conform's own corpus that shows the item act.\n"
    )
    yield table("Item", "Its first users", "Entry")
    for item, users, entry in reference_needs.needs():
        yield row(f"`{item}`", users, entry)


PAGES = {
    commands: "each command and its options",
    keys: "each key of the TOML files",
    findings: "each fault that conform reports, and what to do",
    rules: "exactly how it behaves, and the fields of its JSON report",
    limits: "how large its input may be",
    needs: "what each key, flag and finding is for",
}


def index() -> Iterator[str]:
    yield "# Reference\n"
    for page, subject in PAGES.items():
        yield f"- [{page.__name__.title()}]({page.__name__}.md): {subject}"


def pages() -> dict[str, str]:
    named = {"README": index} | {page.__name__: page for page in PAGES}
    return {f"{name}.md": "\n".join([NOTICE, *page(), ""]) for name, page in named.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
