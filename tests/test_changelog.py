"""Each change that can turn a corpus red has an upgrade step, and its finding gives the same."""

import pytest

from corpus.cases import planted, step
from corpus.test_formats import FAULTY
from prove import calc
from support import MAIN_STEP, SH, TOP, Project

TRACE = "echo 'Traceback (most recent call last):' >&2"


def upgrade_steps(code):
    lines = (TOP / "docs/changelog.md").read_text().splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
    return [row[-1] for row in rows if f"`{code}`" in row[-2]]


def assert_gives_a_step(findings, code):
    assert {finding["code"] for finding in findings} == {code}
    for finding in findings:
        assert any(text in finding["help"] for text in upgrade_steps(code)), finding["help"]


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return planted(tmp_path_factory, FAULTY, files={"fixtures/lib/data": ""}).run()


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_of_an_entry(ran, name):
    assert_gives_a_step(ran.findings(name), FAULTY[name].codes)


@pytest.fixture(scope="module")
def in_git(tmp_path_factory):
    """A run of faults that need a repository, a second subject or a time-out."""
    project = Project(tmp_path_factory.mktemp("faults"))
    project.config(
        f"{SH}[subjects.other]\ninstalled = true\ncommand = 'env STATUS=1 sh'\n{MAIN_STEP}"
    )
    toml = step("timeout = 1", "dialogue = [{ expect = 'one' }, { expect = '^two' }]")
    project.entry("late", "echo onetwo; read line", toml=toml)
    toml = f"variant = [{{ name = 'v', oracle = 'other' }}]\n{MAIN_STEP}exit = [0, 1]"
    project.entry("status", "echo hi; exit ${STATUS:-0}", "hi\n", toml=toml)
    for code, name in (("ignored-file", "a.log"), ("unread-file", "._a")):
        project.entry(code, "echo hi", "hi\n", files={name: ""})
    project.write(".gitignore", "*.log\n")
    calc.commit(project)
    return project.run()


def test_a_late_anchor_that_is_awaited_in_vain(in_git):
    assert_gives_a_step(in_git.findings("late"), "timed-out")


def test_a_warning_under_strict(project):
    project.entry("a", "echo hi", "hi\n", toml=step("files.'con.txt' = ''"))
    assert_gives_a_step(project.conform("check", "--strict").findings(), "unportable-name")


@pytest.mark.parametrize("code", ["ignored-file", "unread-file"])
def test_a_file_that_git_and_conform_see_differently(in_git, code):
    assert_gives_a_step(in_git.findings(code), code)


def test_a_file_that_shadows_the_subject(project):
    project.write("src/calc.py", "print('hi')")
    project.config("""
        format = 2
        step = [{ name = "main", args = [] }]
        [subject]
        command = "{python} -S -m calc"
        env.PYTHONPATH = "{source}/src"
        origin = ["{python}", "-Sc", "import importlib.util as u; print(u.find_spec('calc').origin)"]
    """)
    project.entry("a", stdout="hi\n", files={"calc.py": "print('hi')"})
    assert_gives_a_step(project.run().findings(), "wrong-origin")


def test_a_status_that_is_not_the_oracles(in_git):
    assert_gives_a_step(in_git.findings("status"), "wrong-exit")


def test_a_shard_in_which_git_fails(project):
    calc.history(project)
    project.write(".git/index", "damaged")
    assert_gives_a_step(project.run("--shard", "1/1").findings(), "git-error")


def test_shards_with_two_ignored_programs(project):
    project.write(".gitignore", "/tool\n")
    calc.history(project, config="build = []\n")
    for number in (1, 2):
        project.write("tool", f"{calc.TOOL}# Build {number}\n")
        project.conform("run", "--shard", f"{number}/2", "--json", f"../{number}", report=False)
    assert_gives_a_step(project.conform("merge", "../1", "../2").findings(), "bad-shards")


def test_an_unproven_fix(project):
    calc.history(project)
    calc.commit_tracked(project, "Fixed negation")
    assert_gives_a_step(project.conform("contract", "--base", "HEAD^").findings(), "unproven-fix")


def test_a_script_that_differs_on_the_base(project):
    project.write("check.sh", '"$CONFORM_SUBJECT" double 3\n')
    calc.history(project, calc.TOOL, calc.VERSION)
    project.write("check.sh", '"$CONFORM_SUBJECT" double 4\n')
    project.entry("double", toml="[[step]]\nname = 'main'\nrun = 'sh {source}/check.sh'")
    witness = project.conform("witness", "double", "--base", "base")
    assert_gives_a_step(witness.findings(), "no-evidence")


def test_a_crash_report_in_an_inventory(project):
    project.entry("a", "echo hi", "hi\n")
    project.write("list.sh", f"echo --loud; {TRACE}")
    project.config(
        f"{SH}{MAIN_STEP}[[inventory]]\nname = 'flags'\nargs = 'list.sh'\npattern = '--.*'"
    )
    assert_gives_a_step(project.conform("inventory").findings(), "bad-inventory")
