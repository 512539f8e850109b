"""Configurations: one entry, several results, and goldens that are laid over one another."""

import json
import sys

import pytest

import forks
from blessing import accept_command, bless
from corpus.cases import REFUSAL
from prove import calc
from scaffold import small_mypy
from support import MAIN_STEP, SH, Project, environment, tree


def config(name, *keys):
    return "\n".join([f"[[config]]\nname = '{name}'\nenv.V = '{name}'", *keys, ""])


@pytest.fixture
def two(project):
    project.config(SH + MAIN_STEP + REFUSAL + config("old") + config("new"))
    return project


def goldens(project, name):
    found = tree(project.root / "corpus" / name / "golden")
    return {path: data.decode() for path, data in found.items() if path != "blessed.toml"}


def test_each_entry_runs_once_in_each_and_reports_say_which(two):
    two.entry("a", "echo $V", "old\n", files={"golden/@new/main.stdout": "wrong\n"})
    ran = two.run()
    assert ran.statuses == {"a@new": "failed", "a@old": "passed"}
    assert (ran.entry("a@new")["entry"], ran.entry("a@new")["config"]) == ("a", "new")
    assert ran.findings()[0]["path"] == "corpus/a/golden/@new/main.stdout"
    assert "repeat: conform run a@new" in ran.stdout
    assert two.run("a@new").statuses == two.run("--failed").statuses == {"a@new": "failed"}
    narrowed = two.run("--config", "old")
    assert (narrowed.exit, narrowed.report["partial"]) == (0, True)
    assert two.run("--config", "odl").codes() == ["no-match"]


def test_layers_go_from_shared_to_a_configurations_variant(two):
    layers = {
        "golden/@new/main.stdout": "new \n",
        "golden/@v/main.stdout": "old x\n",
        "golden/@new/@v/main.stdout": "new x\n",
    }
    variant = "variant = [{ name = 'v', extra_args = 'x', outcome = 'different' }]"
    two.entry("a", 'echo "$V $1"', "old \n", toml=variant, files=layers)
    assert two.run().exit == 0
    two.write("corpus/a/golden/@new/@v/main.stdout", "old x\n")
    assert [each["variant"] for each in two.run().findings("a@new")] == ["v"]


def test_one_configuration_may_refuse_what_another_accepts(two):
    script = "[ $V = new ] && echo fine || { echo 'error[E1]'; exit 1; }"
    two.entry("a", script, "fine\n", files={"golden/@old/refuses.txt": "E1"})
    assert two.run().exit == 0
    two.write("corpus/a/golden/@old/refuses.txt", "E2")
    assert two.run().findings()[0]["path"] == "corpus/a/golden/@old/refuses.txt"
    bless(two)
    assert goldens(two, "a") == {"main.stdout": "fine\n", "@old/refuses.txt": "E1"}


def test_arguments_a_subject_and_steps(project):
    project.config(f"""{SH}{MAIN_STEP}
[subjects.cat]
installed = true
command = "cat"
[[config]]
name = "args"
extra_args = "x"
[[config]]
name = "cat"
subject = "cat"
[[config]]
name = "steps"
step = [{{ name = "other", args = "main.sh y" }}]
""")
    files = {"golden/@cat/main.stdout": "echo $1", "golden/other.stdout": "y\n"}
    project.entry("a", "echo $1", "x\n", files=files)
    assert project.run().statuses == dict.fromkeys(["a@args", "a@cat", "a@steps"], "passed")


def test_an_entry_and_a_gap_can_be_narrowed(two):
    two.entry("one", "echo $V", "new\n", toml="configs = 'new'")
    gap = "[gap]\nreference = '#1'\nfindings = ['golden-mismatch']\nconfigs = 'old'"
    two.entry("gap", "echo $V", "new\n", toml=gap, files={"golden/@gap/main.stdout": "old\n"})
    assert two.run().statuses == {"one@new": "passed", "gap@new": "passed", "gap@old": "gap"}


MISTAKES = [
    ("configs = 'nwe'", {}, "bad-entry"),
    ("configs = []", {}, "bad-entry"),
    ("variant = [{ name = 'new', transform = 'relocate' }]", {}, "bad-entry"),
    ("[gap]\nreference = '#1'\nfindings = ['crashed']\nconfigs = 'x'", {}, "bad-entry"),
    ("configs = 'new'", {"golden/@old/main.stdout": "hi\n"}, "orphan-golden"),
    (None, {"golden/@nwe/main.stdout": "hi\n"}, "orphan-golden"),
    (None, {"golden/@new/mian.stdout": "hi\n"}, "orphan-golden"),
    (None, {"../a@new/main.sh": "", "../a@new/README.md": ""}, "bad-entry"),
]


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("mistakes"))
    project.config(SH + MAIN_STEP + REFUSAL + config("old") + config("new"))
    for number, (toml, files, _) in enumerate(MISTAKES):
        project.entry(f"g{number}/a", "echo hi", "hi\n", toml=toml, files=files)
    return project.conform("check", *(f"g{number}/a" for number in range(len(MISTAKES))))


@pytest.mark.parametrize("number", range(len(MISTAKES)))
def test_what_cannot_be_meant_is_rejected(mistakes, number):
    *_, code = MISTAKES[number]
    own = (name for name in mistakes.statuses if name.startswith(f"g{number}/"))
    assert {each for name in own for each in mistakes.codes(name)} == {code}
    assert mistakes.report["findings"] == []


@pytest.mark.parametrize("name", ["gap", "old", "a@b"])
def test_a_name_that_is_taken(project, name):
    project.config(SH + MAIN_STEP + config("old") + config(name))
    assert project.run().codes() == ["bad-config"]


def test_bless_writes_only_the_overlays_that_differ_and_removes_them_again(two):
    two.entry("same", "echo hi")
    two.entry("differs", "[ $V = old ] && echo hi || echo hello", "hi\n")
    two.entry("first", "echo $V")
    assert bless(two).exit == 0
    assert goldens(two, "same") == {"main.stdout": "hi\n"}
    assert goldens(two, "differs") == {"main.stdout": "hi\n", "@new/main.stdout": "hello\n"}
    assert goldens(two, "first") == {"@old/main.stdout": "old\n", "@new/main.stdout": "new\n"}
    two.entry("differs", "echo hi")
    two.entry("first", "echo both")
    assert bless(two).exit == two.run().exit == 0
    assert goldens(two, "differs") == {"main.stdout": "hi\n"}
    assert goldens(two, "first") == {"main.stdout": "both\n"}


def test_a_bless_of_one_configuration_leaves_the_shared_golden(two):
    two.entry("a", "echo hello", "hi\n")
    review = two.run("--bless", "--config", "new")
    assert "needs-allow" in two.conform(*accept_command(review)).codes()
    bless(two, "--config", "new")
    assert goldens(two, "a") == {"main.stdout": "hi\n", "@new/main.stdout": "hello\n"}


def test_a_crash_in_one_configuration_stays_red_and_keeps_the_shared_golden(two):
    two.entry("a", "echo hello; [ $V = new ] || kill -SEGV $$", "hi\n")
    assert bless(two).statuses == {"a@new": "passed", "a@old": "failed"}
    assert goldens(two, "a")["main.stdout"] == "hi\n"


def test_trees_that_differ_in_their_files(project):
    project.config(SH + MAIN_STEP + "tree = 'out'\n" + config("old") + config("new"))
    project.entry("a", "mkdir out; echo 1 >out/x; echo 2 >out/y")
    bless(project)
    project.entry("a", "mkdir out; echo 1 >out/x; [ $V = new ] || echo 2 >out/y")
    assert bless(project).exit == project.run().exit == 0
    assert set(goldens(project, "a")) == {"main.files/out/x", "@old/main.files/out/y"}


ELSEWHERE = "requires = '%s'" % ("darwin" if sys.platform == "linux" else "linux")


def probe(command, pattern="^2"):
    return f"requires = {{ run = '{command}', matches = '{pattern}' }}"


def test_what_does_not_apply_is_listed_and_gives_no_result(project):
    configs = config("a", ELSEWHERE) + config("b", probe("echo 1")) + config("c", probe("echo 2"))
    project.config(SH + MAIN_STEP + configs)
    project.entry("x", "echo hi", "hi\n")
    ran = project.run(env={"CI": "1"})
    assert (ran.exit, ran.statuses) == (0, {"x@c": "passed"})
    assert set(ran.report["not_applied"]) == {"a", "b"}
    project.entry("x", "echo hello")
    bless(project)
    assert goldens(project, "x") == {"main.stdout": "hi\n", "@c/main.stdout": "hello\n"}


@pytest.mark.parametrize(
    ("requirement", "name"),
    [(ELSEWHERE, "x"), (probe("no-such-program"), "x@a"), (probe("false"), "x@a")],
)
def test_an_entry_that_runs_nowhere_fails_in_ci(project, requirement, name):
    project.write("corpus/g/group.toml", config("a", requirement))
    project.entry("g/x", "echo hi", "hi\n")
    project.entry("other", "echo hi", "hi\n")
    assert project.run().statuses == {f"g/{name}": "skipped", "other": "passed"}
    assert project.run(env={"CI": "1"}).codes() == ["skipped-in-ci"]


def test_a_probe_of_the_subject_sees_todays_build(project):
    subject = "format = 2\n[subject]\ncommand = '{source}/tool'\nbuild = ['cp new tool']\n"
    project.config(subject + MAIN_STEP + config("a", probe("{source}/tool")))
    project.write("tool", "#!/bin/sh\necho 1")
    project.write("new", "#!/bin/sh\necho 2")
    project.entry("x", stdout="2\n")
    assert project.run().statuses == {"x@a": "passed"}


def test_shards_merge_and_the_cache_count_results(two, tmp_path):
    for name in "abc":
        two.entry(name, "echo hi", "hi\n")
    reports = [tmp_path / f"{number}.json" for number in (1, 2)]
    for number, path in enumerate(reports, 1):
        two.conform("run", "--shard", f"{number}/2", "--json", path, report=False)
    merged = two.conform("merge", *reports)
    assert (merged.exit, len(merged.statuses)) == (0, 6)
    assert merged.entry("b@old")["config"] == "old"
    fuller = max(reports, key=lambda path: path.stat().st_size)
    short = json.loads(fuller.read_text())
    del short["entries"][0]
    fuller.write_text(json.dumps(short | {"selected": len(short["entries"])}))
    assert two.conform("merge", *reports).codes() == ["bad-shards"]
    two.run("--cache", "--config", "old")
    cached = {each["id"] for each in two.run("--cache").report["entries"] if each["cached"]}
    assert cached == {"a@old", "b@old", "c@old"}


def test_pytest_has_an_item_for_each(project):
    project.config(SH + MAIN_STEP + config("old") + config("new") + config("far", ELSEWHERE))
    project.entry("a", "echo $V", "old\n")
    project.entry("b", "echo hi", "hi\n")
    start = [sys.executable, "-c", "import pytest; pytest.main()", "-pconform.pytest.entry_point"]
    env = environment(CI=1, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    done = forks.run([*start, "-v", "--assert=plain", "conform.toml::a"], cwd=project.root, env=env)
    assert "1 failed, 1 passed, 1 skipped" in done.stdout
    assert "FAILED conform.toml::a@new" in done.stdout


def test_a_bug_in_one_configuration_has_one_witness_and_proves_one_fix(project):
    only_new = "$2 * ${#V} / 3 * 2"
    more = calc.VERSION + config("old") + config("longer") + config("longest")
    project.write("tool", calc.TOOL.replace(calc.RIGHT, only_new))
    calc.configure(project, more)
    base = project.commit("Start")
    calc.registered(project, more)
    project.commit("Fix doubling")
    ran = project.conform("witness", "double", "--base", base)
    assert ran.exit == 0 and "1 of 1 entry" in ran.stdout
    assert project.conform("witness", "double@old", "--base", base).codes() == ["not-a-witness"]
    assert project.conform("mutants").exit == project.conform("classes").exit == 0
    calc.commit_tracked(project, "Fix something else")
    ran = project.conform("contract", "--base", base)
    (finding,) = ran.findings()
    assert (finding["code"], "Fix something else" in finding["message"]) == ("unproven-fix", True)
    assert "double  proves" in ran.stdout


def test_real_mypy_under_two_versions(project):
    small_mypy.on_path(project)
    project.config("""
        format = 2
        subject = { installed = true, command = "mypy" }
        step = [{ name = "check", args = "--cache-dir=/dev/null m.py", exit = [0, 1] }]
        defaults.timeout = 600
        config = [
          { name = "py310", extra_args = "--python-version 3.10" },
          { name = "py313", extra_args = "--python-version 3.13" },
        ]
    """)
    success = {"golden/check.stdout": "Success: no issues found in 1 source file\n"}
    project.entry("differs", files={"m.py": "import tomllib\n"} | success)
    assert bless(project).exit == 0
    assert "tomllib" in goldens(project, "differs")["@py310/check.stdout"]
    assert len(goldens(project, "differs")) == 2
