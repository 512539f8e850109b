"""The templates that scaffolds are written from."""

import json
from pathlib import Path

import jinja2

FOLDER = Path(__file__).parent


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # JSON's strings and lists of strings are TOML's too, DEL apart.
    environment.filters["toml"] = lambda value: json.dumps(value, ensure_ascii=False).replace(
        "\x7f", "\\u007f"
    )
    return environment.get_template(template).render(values)
