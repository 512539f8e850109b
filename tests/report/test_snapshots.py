"""The text reports of one run that has every status."""

import json
import re


def steady(text):
    text = re.sub(r"/\S*/sh\b", "sh", text)
    return re.sub(r'(?<=time=")[\d.]+|(?<= in )[\d.]+(?= s)', "0", text)


def test_console(mixed, snapshot):
    assert steady(mixed.ran.output) == snapshot


def test_junit(mixed, snapshot):
    assert steady((mixed.folder / "report.xml").read_text()) == snapshot


def test_markdown(mixed, snapshot, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(mixed.ran.report))
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    mixed.conform("merge", tmp_path / "run.json", env=env)
    assert steady((tmp_path / "summary.md").read_text()) == snapshot
