"""The mypy and ruff examples, against the tools in this environment."""

import shutil
import subprocess
import sys

import pytest

from support import TOP, conform

WRONG = "refused/wrong-line"


def copy(tool, folder):
    state = shutil.ignore_patterns(".conform")
    return shutil.copytree(TOP / "docs/examples" / tool, folder / tool, ignore=state)


@pytest.fixture(scope="module")
def mypy(tmp_path_factory):
    """A run of the example with one more entry, which expects its code on another line."""
    example = copy("mypy", tmp_path_factory.mktemp("mypy"))
    wrong = shutil.copytree(example / "corpus/refused/enum-custom-bool", example / "corpus" / WRONG)
    (wrong / "refuses.txt").write_text("return-value@main.py:14")
    return conform("run", cwd=example)


def test_mypy_passes(mypy):
    assert mypy.report["findings"] == []
    assert [status for name, status in mypy.statuses.items() if name != WRONG] == ["passed"] * 5


def test_ruff_passes(tmp_path):
    ran = conform("run", cwd=copy("ruff", tmp_path))
    assert ran.exit == 0
    assert list(ran.statuses.values()) == ["passed"] * 3


def test_mypys_code_on_another_line_is_caught(mypy):
    assert (mypy.exit, mypy.codes(WRONG)) == (1, ["extra-code", "missing-code"])
    assert "return-value@main.py:15" in mypy.output


@pytest.mark.parametrize(
    ("tool", "entry"), [("mypy", "refused/enum-custom-bool"), ("ruff", "lint/pie796-auto-tuple")]
)
def test_an_unknown_flag_is_a_misuse_and_no_refusal(tmp_path, tool, entry):
    command, config = f"{tool} --no-such-flag", copy(tool, tmp_path) / "conform.toml"
    # Or mypy would meet the flag in its fixture, before the entry.
    config.write_text(config.read_text().replace('fixtures = ["mypy-cache"]', ""))
    ran = conform("run", entry, "--subject-command", command, cwd=config.parent)
    assert (ran.exit, ran.codes()) == (1, ["misused"])


@pytest.mark.parametrize(
    ("golden", "text", "step"),
    [
        ("fix.files/main.py", 'hosts = ("alpha")\nprint(len(hosts), hosts)\n', "fix"),
        ("run.stdout", "5 alpha\n", "run"),
    ],
)
def test_a_fix_is_held_to_its_file_and_to_what_it_prints(tmp_path, golden, text, step):
    example = copy("ruff", tmp_path)
    (example / "corpus/fixes/c409-singleton-tuple/golden" / golden).write_text(text)
    ran = conform("run", cwd=example)
    assert ran.exit == 1
    assert [(each["code"], each["step"]) for each in ran.findings()] == [("golden-mismatch", step)]


def test_a_rule_that_never_fires_is_caught_by_the_variant(tmp_path):
    example = copy("ruff", tmp_path)
    steps = example / "corpus/lint/pie796-auto-tuple/entry.toml"
    steps.write_text(steps.read_text().replace("--select PIE796", "--select PIE790"))
    ran = conform("run", "lint", cwd=example)
    assert ran.exit == 1
    assert {each["variant"] for each in ran.findings()} == {"true-duplicate"}


def test_the_table_of_releases_must_name_exactly_the_entries(tmp_path):
    (tmp_path / "tools").mkdir()
    script = shutil.copy(TOP / "tools/witness_releases.py", tmp_path / "tools")
    copy("mypy", tmp_path / "docs/examples")
    lint = copy("ruff", tmp_path / "docs/examples") / "corpus/lint"
    (lint / "pie796-auto-tuple").rename(lint / "renamed")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "error: ruff: lint/pie796-auto-tuple is no entry",
        "error: ruff: lint/renamed has no row in the table",
    ]
