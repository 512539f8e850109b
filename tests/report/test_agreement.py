"""Whatever ends a run, every report says what the exit status says."""

import pytest
from junitparser import JUnitXml

from support import MAIN_STEP, SH

BUILD = 'build = [["sh", "-c", "echo no rule >&2; exit 2"]]\n'
SKIP = 'requires = ["no-such-program"]\n'
STOP = 'build = [["sh", "-c", "kill -TERM $PPID; sleep 60"]]\n'
ENDINGS = {
    "passed": ("", "a\n", None, 0, "ok", None),
    "failed": ("", "b\n", None, 1, "FAILED", "golden-mismatch"),
    "bad config": ("comand = 1\n", "a\n", None, 2, "ERROR", "bad-config"),
    "failed build": (BUILD, "a\n", None, 3, "NO VERDICT", "build-failed"),
    "all skipped": ("", "a\n", SKIP, 3, "NO VERDICT", "all-skipped"),
    "signal": (STOP, "a\n", None, 143, "INTERRUPTED", "interrupted"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_report_agrees(project, ending):
    subject, golden, toml, status, verdict, code = ENDINGS[ending]
    project.config(SH + subject + MAIN_STEP)
    project.entry("a", "echo a", golden, toml=toml)
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": project.root / "out.md"}
    ran = project.run("--junit", "out.xml", "--html", "out.html", env=env)
    codes = [code] if code else []
    assert (ran.exit, ran.codes()) == (status, codes)
    (suite,) = JUnitXml.fromfile(str(project.root / "out.xml"))
    assert [each.type for case in suite for each in case.result if each.type] == codes
    assert suite.failures + suite.errors == len(codes)
    page, summary = project.read("out.html").decode(), project.read("out.md").decode()
    assert f"<title>conform run: {verdict}</title>" in page
    assert summary.startswith(f"## conform run: {verdict}\n")
    assert all(each in page and each in summary for each in codes)
    assert ran.stdout.count("::error ") == len(codes)
