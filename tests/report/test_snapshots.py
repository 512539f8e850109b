"""The text of our reports, for a run with every status and for one with every form of entry."""

import json
import re
import shutil

import pytest

from forms import lint
from support import Project

# It shouts each word, gives `odd` the wrong code, and passes over `bad` if LOOSE is set.
FAULTY_TOOL = lint.BUGGY.replace("W1", "W2").replace("/^bad/", '/^bad/ && !ENVIRON["LOOSE"]')
ASSERTIONS = """
[[step]]
name = "main"
args = "main.x"
expect = [{ equals = "hi\\n" }, { lacks = "!" }, { count = 2 }, { file = "out", contains = "hi" }]
"""
FURTHER_ENTRIES = {
    "diagnostics": {"main.x": "odd #~ warning[W1]\nbad\nfine #~ error[E1]: a bad line\n"},
    "refusal": {
        "main.x": "bad\nodd\n",
        "refuses.txt": "E1@main.x:1\nW1@main.x:2\n",
        "entry.toml": "step = [{ name = 'main', args = 'main.x' }]",
    },
    "assertions": {"main.x": "say hi\n", "entry.toml": ASSERTIONS},
    "variant": {
        "main.x": "bad #~ error[E1]\n",
        "entry.toml": "variant = [{ name = 'loose', env.LOOSE = '1' }]",
    },
}


def steady(text):
    text = re.sub(r"/\S*/sh\b", "sh", text)
    text = re.sub(r'/[^\s"`]*/project\b', "[ROOT]", text)
    return re.sub(r'(?<=time=")[\d.]+|(?<=seconds": )[\d.e-]+|(?<= in )[\d.]+(?= s)', "0", text)


def test_console(mixed, snapshot):
    assert steady(mixed.ran.output) == snapshot


def test_junit(mixed, snapshot):
    assert steady((mixed.folder / "report.xml").read_text()) == snapshot


def test_markdown(mixed, snapshot, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(mixed.ran.report))
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    mixed.conform("merge", tmp_path / "run.json", env=env)
    assert steady((tmp_path / "summary.md").read_text()) == snapshot


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    """One failing run with every form of entry. Its reports lie beside the project."""
    project = Project(tmp_path_factory.mktemp("forms"))
    lint.set_up(project, tool=FAULTY_TOOL)
    for form, (_, _, files) in lint.FORMS.items():
        for name, text in files.items():
            name = name.replace("corpus/g/", f"corpus/{form}/").replace("suite/", f"suite/{form}/")
            project.write(name, text.replace("{source}/suite", f"{{source}}/suite/{form}"))
    for name, files in FURTHER_ENTRIES.items():
        project.entry(name, files=files)
    project.ran = project.run("-j1", "--junit", "../report.xml")
    project.folder = project.root.parent
    return project


@pytest.fixture(scope="module")
def on_github(forms):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": forms.folder / "summary.md"}
    return forms.run("-j1", env=env)


def test_every_form_fails(forms):
    failed = {
        name.split("/")[0] for name, status in forms.ran.statuses.items() if status == "failed"
    }
    assert failed == {*lint.FORMS, *FURTHER_ENTRIES}


def test_console_of_every_form(forms, snapshot):
    assert steady(forms.ran.output) == snapshot


def test_json_of_every_form(forms, snapshot):
    assert steady(json.dumps(forms.ran.report, indent=1, ensure_ascii=False)) == snapshot


def test_junit_of_every_form(forms, snapshot):
    assert steady((forms.folder / "report.xml").read_text()) == snapshot


def test_github_annotations_of_every_form(on_github, snapshot):
    assert re.findall(r"^::(?:error|warning) .*", on_github.stdout, re.MULTILINE) == snapshot


def test_markdown_of_every_form(forms, on_github, snapshot):
    assert steady((forms.folder / "summary.md").read_text()) == snapshot


def test_bless_review_of_every_form(forms, snapshot):
    # The history of earlier runs would order the entries by their times.
    shutil.rmtree(forms.root / ".conform")
    review = steady(forms.run("-j1", "--bless").output)
    assert re.sub(r"(?<=--accept )\w+", "DIGEST", review) == snapshot
