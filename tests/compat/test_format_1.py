"""What was stored with format 1 opens whole. Nothing in format-1/ may ever be edited."""

import json
import shutil
from pathlib import Path

import pytest

from support import conform

FROZEN = Path(__file__).parent / "format-1"
VERDICTS = {
    "imported/steps": ("passed", "pinned"),
    "known-failure": ("gap", "pinned"),
    "pinned": ("passed", "pinned"),
    "recorded": ("passed", "recorded"),
    "refused": ("passed", "pinned"),
}


@pytest.fixture
def corpus(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "corpus")


def verdicts(ran):
    return {each["id"]: (each["status"], each["golden"]) for each in ran.report["entries"]}


def fields(value, path=""):
    """Every path in a JSON value, with the type of what is there."""
    if isinstance(value, dict):
        return {each for key, inner in value.items() for each in fields(inner, f"{path}/{key}")}
    if isinstance(value, list):
        return {(path, list)} | {each for inner in value for each in fields(inner, f"{path}/*")}
    return {(path, type(value))}


def test_the_corpus_and_its_record_give_the_same_verdicts(corpus):
    ran = conform("run", cwd=corpus)
    assert (ran.exit, verdicts(ran)) == (0, VERDICTS)
    assert sum(each["runs"] for each in ran.entry("pinned")["variants"]) == 6
    assert conform("classes", cwd=corpus).exit == conform("inventory", cwd=corpus).exit == 0


def test_its_reports_still_merge(corpus):
    ran = conform("merge", "shard-1.json", "shard-2.json", "shard-3.json", cwd=corpus)
    assert (ran.exit, verdicts(ran)) == (0, VERDICTS)


@pytest.mark.parametrize("shard", [1, 2, 3])
def test_a_shard_has_the_same_entries_and_its_report_every_field(corpus, shard):
    frozen = json.loads((FROZEN / f"shard-{shard}.json").read_text())
    ran = conform("run", "--shard", f"{shard}/3", cwd=corpus)
    assert list(ran.statuses) == [each["id"] for each in frozen["entries"]]
    assert fields(frozen) <= fields(ran.report)
