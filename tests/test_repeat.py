"""`--repeat`, and known failures that come and go."""

import pytest

from support import Project

GAP = '[gap]\nreference = "#7"\nfindings = ["golden-mismatch"]\n'


def by_turns(project, name, *commands, toml=None):
    log = project.root.parent / f"{name}.starts"
    cases = "".join(f"{n}) {each};; " for n, each in enumerate(commands))
    script = f"n=$(cat {log} 2>/dev/null | wc -l); echo >>{log}; case $((n % {len(commands)})) in {cases}esac"
    project.entry(name, script, "right\n", toml=toml)
    return log


VERDICTS = [
    (["echo right"], None, "passed", []),
    (["echo wrong"], None, "failed", ["golden-mismatch"]),
    (["echo right", "echo right", "echo wrong"], None, "failed", ["flaky", "golden-mismatch"]),
    (["echo wrong"], GAP, "gap", ["golden-mismatch"]),
    (["echo wrong", "echo right"], GAP, "failed", ["flaky"]),
    (["echo wrong", "echo right"], GAP + "flaky = true", "gap", ["golden-mismatch"]),
    (["echo right"], GAP + "flaky = true", "gap", []),
    (
        ["echo right", "kill -9 $$"],
        GAP + "flaky = true",
        "failed",
        ["crashed", "flaky", "gap-changed"],
    ),
]
"""What an entry does by turns, its settings, and the status and the codes that it gets."""


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    """The log of each entry's starts, and the run."""
    project = Project(tmp_path_factory.mktemp("repeated"))
    logs = [
        by_turns(project, f"e{number}", *commands, toml=toml)
        for number, (commands, toml, *_) in enumerate(VERDICTS)
    ]
    return logs, project.run("--repeat", "3", "-j1")


@pytest.mark.parametrize("number", range(len(VERDICTS)))
def test_verdict(repeated, number):
    (logs, ran), (*_, status, codes) = repeated, VERDICTS[number]
    assert (ran.statuses[f"e{number}"], ran.codes(f"e{number}")) == (status, codes)
    assert logs[number].read_text() == "\n" * 3


def test_one_lucky_pass_does_not_clear_a_flaky_failure(project):
    by_turns(project, "a", "echo right", "echo wrong")
    assert "repeat: conform run a --repeat 2" in project.run("--repeat", "2", "-j1").stdout
    assert project.run().exit == 0
    assert project.run("--failed").statuses == {"a": "failed"}
