"""Configurations: one entry, several results, and goldens that are laid over one another."""

import json
import sys

import pytest

import forks
from blessing import accept, accept_command, bless
from corpus.cases import REFUSAL
from prove import calc
from scaffold import small_mypy
from support import MAIN_STEP, SH, Project, environment, tree


def config(name, *keys):
    return "\n".join([f"[[config]]\nname = '{name}'\nenv.V = '{name}'", *keys, ""])


def with_two(project):
    project.config(SH + MAIN_STEP + REFUSAL + config("old") + config("new"))
    return project


@pytest.fixture
def two(project):
    return with_two(project)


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


def refusing_in_old(project, name, code):
    script = "[ $V = new ] && echo fine || { echo 'error[E1]'; exit 1; }"
    project.entry(name, script, "fine\n", files={"golden/@old/refuses.txt": code})


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    """One run of entries whose answers differ between the two."""
    two = with_two(Project(tmp_path_factory.mktemp("layered")))
    variant = "variant = [{ name = 'v', extra_args = 'x', outcome = 'different' }]"
    for name, innermost in (("layers", "new x\n"), ("wrong-layer", "old x\n")):
        layers = {
            "golden/@new/main.stdout": "new \n",
            "golden/@v/main.stdout": "old x\n",
            "golden/@new/@v/main.stdout": innermost,
        }
        two.entry(name, 'echo "$V $1"', "old \n", toml=variant, files=layers)
    refusing_in_old(two, "refused", "E1")
    refusing_in_old(two, "wrong-code", "E2")
    two.entry("one", "echo $V", "new\n", toml="configs = 'new'")
    gap = "[gap]\nreference = '#1'\nfindings = ['golden-mismatch']\nconfigs = 'old'"
    two.entry("gap", "echo $V", "new\n", toml=gap, files={"golden/@gap/main.stdout": "old\n"})
    return two.run()


def by_config(ran, name):
    results = (each for each in ran.report["entries"] if each["entry"] == name)
    return {each["config"]: each["status"] for each in results}


BOTH_PASS = {"old": "passed", "new": "passed"}


def test_layers_go_from_shared_to_a_configurations_variant(layered):
    assert by_config(layered, "layers") == BOTH_PASS
    assert [each["variant"] for each in layered.findings("wrong-layer@new")] == ["v"]


def test_one_configuration_may_refuse_what_another_accepts(layered):
    assert by_config(layered, "refused") == BOTH_PASS
    path = layered.findings("wrong-code@old")[0]["path"]
    assert path == "corpus/wrong-code/golden/@old/refuses.txt"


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


def test_an_entry_and_a_gap_can_be_narrowed(layered):
    assert by_config(layered, "one") == {"new": "passed"}
    assert by_config(layered, "gap") == {"new": "passed", "old": "gap"}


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
    project = with_two(Project(tmp_path_factory.mktemp("mistakes")))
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


@pytest.fixture(scope="module")
def blessed_twice(tmp_path_factory):
    """Each entry's goldens after one bless, and after another that follows some edits."""
    two = with_two(Project(tmp_path_factory.mktemp("blessed")))
    names = ("same", "differs", "first", "refused", "trees")
    two.entry("same", "echo hi")
    two.entry("differs", "[ $V = old ] && echo hi || echo hello", "hi\n")
    two.entry("first", "echo $V")
    refusing_in_old(two, "refused", "E2")
    two.entry("trees", "mkdir out; echo 1 >out/x; echo 2 >out/y", toml=MAIN_STEP + "tree = 'out'")
    assert bless(two).exit == 0
    first = {name: goldens(two, name) for name in names}
    two.entry("differs", "echo hi")
    two.entry("first", "echo both")
    two.entry("trees", "mkdir out; echo 1 >out/x; [ $V = new ] || echo 2 >out/y")
    assert bless(two).exit == two.run().exit == 0
    return first, {name: goldens(two, name) for name in names}


def test_bless_writes_only_the_overlays_that_differ_and_removes_them_again(blessed_twice):
    first, second = blessed_twice
    assert first["same"] == {"main.stdout": "hi\n"}
    assert first["differs"] == {"main.stdout": "hi\n", "@new/main.stdout": "hello\n"}
    assert first["first"] == {"@old/main.stdout": "old\n", "@new/main.stdout": "new\n"}
    assert second["differs"] == {"main.stdout": "hi\n"}
    assert second["first"] == {"main.stdout": "both\n"}


def test_bless_mends_the_refusal_of_one_configuration(blessed_twice):
    first, _ = blessed_twice
    assert first["refused"] == {"main.stdout": "fine\n", "@old/refuses.txt": "E1"}


def test_trees_that_differ_in_their_files(blessed_twice):
    _, second = blessed_twice
    assert set(second["trees"]) == {"main.files/out/x", "@old/main.files/out/y"}


def test_a_bless_of_one_configuration_leaves_the_shared_golden(two):
    two.entry("a", "echo hello", "hi\n")
    review = two.run("--bless", "--config", "new")
    assert "needs-allow" in two.conform(*accept_command(review)).codes()
    accept(two, review)
    assert goldens(two, "a") == {"main.stdout": "hi\n", "@new/main.stdout": "hello\n"}


def test_a_crash_in_one_configuration_stays_red_and_keeps_the_shared_golden(two):
    two.entry("a", "echo hello; [ $V = new ] || kill -SEGV $$", "hi\n")
    assert bless(two).statuses == {"a@new": "passed", "a@old": "failed"}
    assert goldens(two, "a")["main.stdout"] == "hi\n"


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


UNMET = {
    "elsewhere/x": ELSEWHERE,
    "lacking/x@a": probe("no-such-program"),
    "failing/x@a": probe("false"),
}
"""The id that an entry gets, if its only configuration has this requirement."""


@pytest.fixture(scope="module")
def running_nowhere(tmp_path_factory):
    """A run outside CI, and one in it."""
    project = Project(tmp_path_factory.mktemp("nowhere"))
    for name, requirement in UNMET.items():
        group = name.partition("/")[0]
        project.write(f"corpus/{group}/group.toml", config("a", requirement))
        project.entry(f"{group}/x", "echo hi", "hi\n")
    project.entry("other", "echo hi", "hi\n")
    return project.run(), project.run(env={"CI": "1"})


@pytest.mark.parametrize("name", UNMET)
def test_an_entry_that_runs_nowhere_fails_in_ci(running_nowhere, name):
    local, in_ci = running_nowhere
    assert local.statuses == dict.fromkeys(UNMET, "skipped") | {"other": "passed"}
    assert in_ci.codes() == in_ci.codes(name) == ["skipped-in-ci"]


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
    main = "import gc; gc.disable(); import pytest; pytest.main()"
    start = [sys.executable, "-c", main, "-pconform.pytest.entry_point", "-pno:unraisableexception"]
    env = environment(CI=1, PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    done = forks.run([*start, "-v", "--assert=plain", "conform.toml::a"], cwd=project.root, env=env)
    assert "1 failed, 1 passed, 1 skipped" in done.stdout
    assert "FAILED conform.toml::a@new" in done.stdout


def test_a_bug_in_one_configuration_has_one_witness_and_proves_one_fix(project):
    only_new = "$2 * ${#V} / 3 * 2"
    more = calc.VERSION + config("old") + config("longer") + config("longest")
    project.write("tool", calc.TOOL.replace(calc.RIGHT, only_new))
    calc.configure(project, more)
    calc.commit(project, "Start")
    base = project.git("rev-parse", "HEAD")
    calc.registered(project, more)
    calc.commit(project, "Fix doubling")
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
