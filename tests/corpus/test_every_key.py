"""Walks the schema: wherever a placeholder can be typed, it is filled in or reported.

Our own corpus has the other half, a probe for each key that shows it act.
"""

import json
import re
from functools import cache

import pytest
import tomli_w

from support import README, TOP, Project, conform

PATH = "{source}/marker"
# Text that is compared, shown or typed, and so may hold any brace.
FREE_TEXT = {
    "Expect": {"equals", "contains", "matches", "lacks_match"},
    "Turn": {"expect", "send"},
    "StepTable": {"ready", "asserts", "ran", "input"},
    "Normalizer": {"pattern", "replace"},
    "Refusal": {"pattern"},
    "Gap": {"reference"},
    "EntryFile": {"locks"},
    "SubjectSpec": {"crash", "misuse"},
    "Variant": {"values", "refuses", "covers", "spelled"},
}
FILLED = {
    "SubjectSpec": {"command", "env", "build", "origin"},
    "StepTable": {"run", "shell", "env"},
    "Variant": {"rewrite", "env"},
    "Config": {"env"},
}
STEP = {"name": "main", "args": "main.sh"}
VARIANT = {"name": "v", "transform": "relocate"}
SUBJECT = {"installed": True, "command": "sh"}
PLACES = {
    "SubjectSpec": lambda table: ({"subject": SUBJECT | table}, {}),
    "Refusal": lambda table: ({"refusal": {"pattern": "^E1"} | table}, {}),
    "Config": lambda table: ({"config": [{"name": "c"} | table]}, {}),
    "EntryFile": lambda table: ({}, table),
    "StepTable": lambda table: ({}, {"step": [STEP | table]}),
    "Expect": lambda table: ({}, {"step": [STEP | {"expect": [{"contains": "hi"} | table]}]}),
    "Turn": lambda table: ({}, {"step": [STEP | {"dialogue": [table]}]}),
    "Variant": lambda table: ({}, {"variant": [VARIANT | table]}),
    "Gap": lambda table: ({}, {"gap": {"reference": "#1", "findings": ["crashed"]} | table}),
    "Normalizer": lambda table: ({}, {"normalize": [{"pattern": "a", "replace": "b"} | table]}),
}


@cache
def tables():
    found = {}
    for kind in ("conform", "group", "entry"):
        found |= json.loads(conform("schema", kind, cwd=TOP, report=False).stdout)["$defs"]
    return found


def with_a_path(schema):
    """A value of this type that holds the placeholder, or None if it can hold no text."""
    if "anyOf" in schema:
        return next(filter(None, map(with_a_path, schema["anyOf"])), None)
    if schema.get("type") == "array":
        return (item := with_a_path(schema["items"])) and [item]
    if schema.get("type") == "object":
        return (item := with_a_path(schema["additionalProperties"])) and {"NAME": item}
    return PATH if schema.get("type") == "string" and "enum" not in schema else None


def pytest_generate_tests(metafunc):
    if "table" in metafunc.fixturenames:
        metafunc.parametrize("table", PLACES)


def settings_with_a_path(table):
    """For each key that is not exempt, what conform.toml and entry.toml then hold."""
    exempt = FREE_TEXT.get(table, set()) | FILLED.get(table, set())
    for key, schema in tables()[table]["properties"].items():
        if key not in exempt and (value := with_a_path(schema)):
            yield key, *PLACES[table]({key: {PATH: "text"} if key == "files" else value})


def check(folder, config, entries):
    project = Project(folder)
    project.config(tomli_w.dumps({"format": 2, "subject": SUBJECT, "step": [STEP]} | config))
    for name, entry in entries.items():
        project.entry(name, "echo hi", "hi\n", toml=tomli_w.dumps(entry), readme=README)
    return project.conform("check")


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """One check of an entry for each key that stands in entry.toml."""
    entries = {
        f"{table}/{key}": entry
        for table in PLACES
        for key, config, entry in settings_with_a_path(table)
        if not config
    }
    ran = check(tmp_path_factory.mktemp("keys"), {}, entries | {"sound": {}})
    assert (ran.exit, ran.codes("sound")) == (1, [])
    return ran


def test_a_placeholder_is_never_taken_for_text_in_silence(tmp_path, checked, table):
    silent = []
    for key, config, entry in settings_with_a_path(table):
        if config:
            silent += [key] * (check(tmp_path / key, config, {"a": entry}).exit == 0)
        else:
            silent += [key] * (not checked.findings(f"{table}/{key}"))
    assert silent == []


def test_every_key_of_every_table_has_a_probe_in_our_own_corpus():
    ran = conform("inventory", "--no-run", cwd=TOP)
    statuses = {each["item"]: each["status"] for each in ran.report["details"]["items"]}
    probed = {re.sub(r".*\.", "", item) for item in statuses if item.startswith("keys:")}
    assert {key for each in tables().values() for key in each["properties"]} <= probed
    assert set(statuses.values()) == {"covered"}


def test_where_it_is_exempt_it_is_filled_in(project):
    keys = {"run": f"run = 'echo {PATH}'", "env": f"args = 'main.sh'\nenv.A = '{PATH}'"}
    for key, value in keys.items():
        toml = f"[[step]]\nname = 'start'\nargs = '-c true'\n[[step]]\nname = 'main'\n{value}"
        project.entry(key, "echo $A", "[SOURCE]/marker\n", toml=toml)
    ran = project.run()
    assert (ran.exit, ran.statuses) == (0, dict.fromkeys(keys, "passed"))
