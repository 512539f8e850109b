"""The JSON Schemas, judged by the jsonschema library."""

import json
import tomllib
from functools import cache

import pytest
from jsonschema import Draft202012Validator

from conform.model.schema.files import FILES
from conform.scaffold.init import init, presets
from conform.scaffold.schemas import schema_text
from scaffold.starting import without_corpus
from support import TOP, conform


@cache
def validator(kind):
    return Draft202012Validator(json.loads(schema_text(kind)))


def errors(kind, text):
    return [error.message for error in validator(kind).iter_errors(tomllib.loads(text))]


@pytest.mark.parametrize("kind", FILES)
def test_is_a_schema_without_nulls(kind):
    Draft202012Validator.check_schema(validator(kind).schema)
    assert "null" not in schema_text(kind)


def test_accepts_the_examples():
    paths = [path for kind in FILES for path in (TOP / "docs/examples").rglob(f"{kind}.toml")]
    assert {"conform", "entry"} <= {path.stem for path in paths}
    assert {path: found for path in paths if (found := errors(path.stem, path.read_text()))} == {}


@pytest.mark.parametrize("preset", presets())
def test_accepts_a_preset(project, preset):
    without_corpus(project)
    init(project.root, preset, print)
    assert errors("conform", project.read("conformance/conform.toml").decode()) == []


@pytest.mark.parametrize(
    ("kind", "text", "right", "wrong"),
    [
        ("conform", "format = 2\n[subject]\ncommand = 'a'\ncrash = ['b']", "crash", "crush"),
        ("group", "[refusal]\npattern = 'a'", "pattern", "patern"),
        ("group", "[provenance]\nclass = 'a.b'", "class", "classes"),
        ("entry", "[[step]]\nexpect = [{ contains = 'a' }]", "contains", "contain"),
        ("entry", "[[step]]\nstdout = 'json'", "json", "jsno"),
        ("entry", "[[step]]\nexit = [0, 255]", "255", "256"),
        ("classes", "[[class]]\ninvariant = 'a'", "invariant", "invarient"),
        ("exemptions", "[[exempt]]\nitem = 'a'\nreason = 'b'", "reason", "why"),
    ],
)
def test_rejects_a_slip(kind, text, right, wrong):
    assert not errors(kind, text)
    assert errors(kind, text.replace(right, wrong))


def test_written_files_point_at_their_schemas(tmp_path):
    init(tmp_path, "generic", print)
    conform("new", "g/e", "--args", "x", cwd=tmp_path, report=False)
    for name in ("conform.toml", "corpus/g/e/entry.toml"):
        path = tmp_path / "conformance" / name
        link = path.read_text().splitlines()[0].removeprefix("#:schema ")
        assert (path.parent / link).read_text() == schema_text(path.stem)


def test_the_command_prints_and_refreshes(project):
    printed = project.conform("schema", "entry", report=False).stdout
    assert "extra_args" in json.loads(printed)["$defs"]["EntryFile"]["properties"]
    project.write(".schemas/entry.json", "stale")
    assert project.conform("schema", "--write", report=False).exit == 0
    assert project.read(".schemas/entry.json").decode() == printed
