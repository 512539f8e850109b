"""No limit decides a verdict in silence, and large output stays within memory."""

import json

import pytest

from corpus.cases import REFUSAL, step
from processes import peak_mebibytes
from support import SH, Ran


def test_the_last_of_very_many_diagnostics_counts(project):
    project.config(SH + REFUSAL + 'repeats = "ignore"\n')
    script = "yes 'error[E1]' | head -n 120000; echo 'error[E2]'; exit 1"
    project.entry("a", script, files={"refuses.txt": "E1"})
    assert project.run().codes() == ["extra-code"]


def test_more_diagnostics_than_the_limit_are_refused(project):
    project.config(SH + REFUSAL + 'repeats = "ignore"\n')
    project.entry("a", "yes 'error[E1]' | head -n 500001; exit 1", files={"refuses.txt": "E1"})
    assert project.run().codes() == ["too-much-output"]


@pytest.mark.parametrize(
    "rule",
    [
        "expect = [{ matches = '^(a+)+b' }]",
        "[[normalize]]\npattern = '^(a+)+b'\nreplace = 'b'",
        "ready = '^(a+)+b'",
    ],
)
def test_a_pattern_that_backtracks_ends_with_the_time_out(project, rule):
    project.entry("a", f"echo {'a' * 60}", "a\n", toml=step("timeout = 0.3", rule))
    assert project.run().codes() == ["timed-out"]


def test_json_past_the_limit_is_refused_in_little_memory(project):
    script = "printf '['; yes '{\"a\":1},' | head -c 36000000; echo '1]'"
    project.entry("a", script, "[]\n", toml=step("stdout = 'json'"))
    status, peak = peak_mebibytes(project, "run", "--json", "../report.json")
    ran = Ran(status, "", "", json.loads(project.read("../report.json")))
    assert (ran.exit, ran.codes()) == (1, ["too-much-output"])
    assert peak < 400


def test_a_large_wildcard_comparison_takes_little_memory(project):
    golden = "first [..]\n...\nlast\n"
    script = "echo first line; yes xxxxx | head -c 63000000; echo last"
    project.entry("a", script, golden, toml=step("stdout = 'wildcard'"))
    status, peak = peak_mebibytes(project, "run")
    assert status == 0 and peak < 400
