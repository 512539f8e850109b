"""Shell completion, through the protocol that click's shell scripts speak."""

import subprocess

import pytest

from support import CONFORM, conform, environment


def complete(folder, line):
    words = line.split(" ")
    env = {"_CONFORM_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": len(words) - 1}
    ran = conform(cwd=folder, env=env, report=False)
    assert (ran.exit, ran.stderr) == (0, "")
    return [each.removeprefix("plain,") for each in ran.stdout.split()]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("conform run ", ["enums/a", "enums/b", "other"]),
        ("conform witness other en", ["enums/a", "enums/b"]),
        ("conform init --preset r", ["ruff", "rustc"]),
        ("conform sch", ["schema"]),
    ],
)
def test_offers(project, line, offered):
    for name in ("enums/a", "enums/b", "other"):
        project.entry(name)
    assert complete(project.root, line) == offered


def test_follows_the_start_folder(project):
    project.entry("other")
    assert complete(project.root.parent, "conform -C project run o") == ["other"]


def test_a_broken_corpus_offers_nothing(project):
    project.entry("g/e")
    project.config("not toml")
    assert complete(project.root, "conform run ") == []


@pytest.mark.needs("bash")
def test_the_documented_line_works_in_bash(project):
    project.entry("other")
    script = f"""eval "$(_CONFORM_COMPLETE=bash_source conform)"
    COMP_WORDS=(conform run o) COMP_CWORD=2
    _conform_completion {CONFORM}; echo "${{COMPREPLY[@]}}" """
    done = subprocess.run(
        ["bash", "-c", script], cwd=project.root, env=environment(), capture_output=True, text=True
    )
    assert done.stdout == "other\n"
