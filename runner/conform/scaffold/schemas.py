"""JSON Schemas for the TOML files, generated from their types."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from conform.model.edits import FileChange
from conform.model.schema.files import FILES
from conform.model.schema.values import value_schema
from conform.writer.writer import Writer

FOLDER = ".schemas"


@cache
def schema_text(kind: str) -> str:
    schema = _without_nulls(msgspec.json.schema(FILES[kind], schema_hook=value_schema))
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2) + "\n"


def _without_nulls(schema: Any) -> Any:
    """TOML has no null, so an editor should not offer one."""
    if isinstance(schema, list):
        return [_without_nulls(each) for each in schema if each != {"type": "null"}]
    if isinstance(schema, dict):
        return {key: _without_nulls(each) for key, each in schema.items() if each is not None}
    return schema


def schema_changes(writer: Writer) -> list[FileChange]:
    changes = []
    for kind in FILES:
        path = writer.real(f"{FOLDER}/{kind}.json")
        old = Path(path).read_bytes() if os.path.exists(path) else None
        changes.append(FileChange(path, old, schema_text(kind).encode()))
    return changes
