"""Print every key in the subject's JSON Schemas as TABLE.KEY, one a line.

A file's top level is named after its kind, as in `entry.gap`. Any other table is named after the
shortest key that leads to it, so the keys of `[[step]]` and `[defaults]` are both `step.KEY`.
"""

import json
import re

from asking import ask


def tables_in(schema: object) -> list[str]:
    return re.findall(r'"#/\$defs/(\w+)"', json.dumps(schema))


def main() -> None:
    kinds = re.findall(r"\[(\w+(?:\|\w+)+)\]", ask("schema", "--help"))[0].split("|")
    keys: dict[str, list[str]] = {}
    names: dict[str, set[str]] = {}
    for kind in kinds:
        schema = json.loads(ask("schema", kind))
        (top,) = tables_in(schema["$ref"])
        names[top] = {kind}
        for table, definition in schema["$defs"].items():
            keys[table] = list(definition["properties"])
            for key, value in definition["properties"].items():
                for inner in tables_in(value):
                    names.setdefault(inner, set()).add(key)
    name_of = {table: min(sorted(names[table]), key=len) for table in keys}
    if len(set(name_of.values())) < len(name_of):
        raise SystemExit(f"two tables share a name: {name_of}")
    # An [entries] table is entry.toml under another name, so only its further keys are its own.
    table_of = {name: table for table, name in name_of.items()}
    shared = keys[table_of["entry"]]
    keys[table_of["entries"]] = [key for key in keys[table_of["entries"]] if key not in shared]
    print(*(f"{name_of[table]}.{key}" for table in keys for key in keys[table]), sep="\n")


if __name__ == "__main__":
    main()
