"""Entries as pytest items: in one process, under xdist, and on remote workers."""

import re
import shutil
import sys

import pytest

import forks
from processes import pytest_on_sockets
from support import MAIN_STEP, SH, Project, environment

GAP = '[gap]\nreference = "#1"\nfindings = ["golden-mismatch"]\n'
MISSING = 'requires = ["no-such-program"]\n'
TRAPS = dict.fromkeys(("conftest.py", "test_own.py"), "raise SystemExit('imported')\n")
LEAN = ("-pno:hypothesispytest", "-pno:syrupy", "-pno:cacheprovider", "--assert=plain")
BY_NAME = ("-pconform.pytest.entry_point", "-pno:unraisableexception", "-pno:debugging")
NO_SEARCH = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
"""The search for plugins is slow, so most tests name the ones that they need."""
XDIST = "-pxdist.plugin"
MAIN = "import gc; gc.disable(); import pytest; raise SystemExit(pytest.main())"
IMPORTS = (
    "pytest",
    "_pytest.junitxml",
    "unittest",
    "xdist.dsession",
    "xdist.plugin",
    "xdist.remote",
    "email.parser",
    "execnet.script.socketserver",
    "conform.corpus.selection",
    "conform.forms.table",
    "conform.report.text",
)
"""What each pytest would import, and a fork has already."""


def run_pytest(project, *arguments, cwd=".", env=None, as_a_user=False, main=MAIN):
    """With `as_a_user`, a new Python starts and finds the plugin by its entry point."""
    start = ("-m", "pytest") if as_a_user else ("-c", main, *BY_NAME)
    done = forks.run(
        [sys.executable, *start, "-v", *LEAN, *arguments],
        cwd=project.root / cwd,
        env=environment(**project.env | ({} if as_a_user else NO_SEARCH) | (env or {})),
        imports=IMPORTS,
    )
    done.stdout += done.stderr
    print(done.stdout)
    words = "PASSED|FAILED|SKIPPED|XFAIL|ERROR"
    done.outcomes = dict(re.findall(rf"^\S*::(\S+) (?:<- \S+ )?({words})", done.stdout, re.M))
    done.shared = re.findall(rf"^\[gw\d+\] \[ *\d+%\] ({words}) \S*::(\S+)", done.stdout, re.M)
    return done


def counts_builds(project):
    project.config(SH + 'build = [["sh", "-c", "echo >>../builds"]]\n' + MAIN_STEP)
    return lambda: len(project.read("../builds"))


def test_verdicts_are_those_of_conform_run(project):
    builds = counts_builds(project)
    project.entry("g/passes", "echo a", "a\n", files=TRAPS)
    project.entry("g/fails", "echo '##[error]b'", "a\n")
    project.entry("rejected", "echo a")
    project.entry("gap", "echo b", "a\n", toml=GAP)
    project.entry("gap-closed", "echo a", "a\n", toml=GAP)
    project.entry("skipped", "echo a", "a\n", toml=MISSING)
    project.entry("leaks", "sleep 60 & echo a", "a\n")
    project.entry("variant", "echo a$X", "a\n", toml='[[variant]]\nname = "v"\nenv = {X = "1"}\n')
    project.write("corpus/loose.txt", "")
    project.write("fixtures/shared/conftest.py", TRAPS["conftest.py"])
    done = run_pytest(project, env={"GITHUB_ACTIONS": "true"}, as_a_user=True)
    assert (done.returncode, builds()) == (1, 1)
    words = {"passed": "PASSED", "gap": "XFAIL", "skipped": "SKIPPED"}
    statuses = project.run().statuses
    assert done.outcomes == {name: words.get(each, "FAILED") for name, each in statuses.items()}
    assert len(statuses) == 9
    assert "corpus/g/fails/golden/main.stdout:1" in done.stdout
    assert "##[" not in done.stdout


def test_each_printed_id_runs_just_its_entry(project):
    """The fixture `chosen` asks for `g/a`."""
    for name in ("g/a", "g/a[1]", "x::y", "x%3A%3Ay"):
        project.entry(name, "echo a", "a\n")
    listed = run_pytest(project, "--collect-only", "-qq").stdout
    ids = re.findall(r"^conform.toml::(.*)", listed, re.M)
    assert len(ids) == 4
    others = [each for each in ids if each != "g/a"]
    assert list(run_pytest(project, *(f"conform.toml::{x}" for x in others)).outcomes) == others


@pytest.mark.parametrize(
    ("cwd", "arguments", "entries"),
    [
        (".", ["corpus"], ["g/a", "test-b"]),
        (".", ["-o", "testpaths=corpus/test*"], ["test-b"]),
        (".", ["corpus/g/a/test_own.py", "conform.toml::test-b"], ["g/a", "test-b"]),
        ("corpus/g/a", [], ["g/a"]),
    ],
)
def test_a_path_in_the_corpus_means_its_entries(project, cwd, arguments, entries):
    project.entry("g/a", "echo a", "a\n", files=TRAPS)
    project.entry("test-b", "echo a", "a\n", files=TRAPS)
    done = run_pytest(project, *arguments, cwd=cwd)
    assert (done.returncode, done.outcomes) == (0, dict.fromkeys(entries, "PASSED"))


@pytest.mark.parametrize(
    ("subject", "toml", "arguments", "env", "code"),
    [
        ('build = [["false"]]\n', None, [], {}, "build-failed"),
        ("comand = 1\n", None, [], {}, "bad-config"),
        ("", MISSING, ["--rootdir=../temp", "conform.toml"], {}, "all-skipped"),
        ("", MISSING, [], {"CI": "true"}, "skipped-in-ci"),
        ("", GAP, ["--runxfail"], {}, "known failure"),
    ],
)
def test_what_proves_nothing_is_not_green(project, subject, toml, arguments, env, code):
    project.config(SH + subject + MAIN_STEP)
    project.entry("a", "echo b" if toml == GAP else "echo a", "a\n", toml=toml)
    done = run_pytest(project, *arguments, env=env)
    assert done.returncode in (1, 2)
    assert code in done.stdout


@pytest.fixture(scope="module")
def chosen(tmp_path_factory):
    """One run of three ids, each beside an entry that it must leave alone."""
    project = Project(tmp_path_factory.mktemp("chosen"))
    other = '[subjects.other]\ninstalled = true\ncommand = ["sh"]\nbuild = [["false"]]\n'
    project.config(SH + other + MAIN_STEP)
    for name in ("a", "g/a", "g/a[1]", "pad"):
        project.entry(name, "echo a", "a\n")
    project.entry("b", "echo a", "a\n", toml='[[variant]]\nname = "v"\nsubject = "other"\n')
    project.entry("pad@2", "echo a", "b\n")
    return run_pytest(project, *(f"conform.toml::{name}" for name in ("a", "g/a", "pad")))


def test_only_the_subjects_of_selected_entries_are_built(chosen):
    assert chosen.outcomes == dict.fromkeys(("a", "g/a", "pad"), "PASSED")


def test_an_id_is_no_prefix_of_an_entry_with_a_bracket(chosen):
    assert [name for name in chosen.outcomes if name.startswith("g/")] == ["g/a"]


def test_an_id_is_no_prefix_of_an_entry_with_an_at_sign(chosen):
    assert (chosen.returncode, "pad@2" in chosen.outcomes) == (0, False)


def test_other_projects_import_only_the_plugin(project):
    (project.root / "conform.toml").unlink()
    project.write(
        "corpus/test_modules.py",
        """
        import sys
        def test_modules():
            ours = {name for name in sys.modules if name.startswith(("conform", "msgspec"))}
            assert ours == {
                "conform", "conform.pytest", "conform.pytest.entry_point", "conform.pytest.plugin"
            }
        """,
    )
    assert run_pytest(project, as_a_user=True).outcomes == {"test_modules": "PASSED"}


def on_sockets(project, roots, *arguments):
    """Runs pytest with a worker in each of some checkouts."""
    return run_pytest(project, *arguments, main=pytest_on_sockets(roots))


@pytest.mark.parametrize("writable", [True, False])
def test_xdist_builds_once_a_run_even_with_a_fixed_run_id_or_no_state(project, writable):
    builds, names = counts_builds(project), [f"e{n}" for n in range(6)]
    for name in names:
        project.entry(name, "echo a", "a\n")

    def check(done, runs):
        assert (done.returncode, builds()) == (0, runs)
        assert sorted(done.shared) == [("PASSED", name) for name in names]

    if writable:
        check(run_pytest(project, XDIST, "-n2", "--testrunuid=fixed"), 1)
    else:
        project.write(".conform", "in the way")
    check(on_sockets(project, [project.root] * 2, "--testrunuid=fixed"), 2 if writable else 1)


@pytest.fixture
def remote(project):
    """Runs pytest on two workers, each in a checkout of its own."""

    def remote(*arguments, second=lambda root: None):
        roots = [project.root.parent / f"machine{number}/project" for number in (0, 1)]
        for root in roots:
            shutil.copytree(project.root, root)
        second(roots[1])
        return on_sockets(project, roots, *arguments)

    return remote


@pytest.fixture
def names(project):
    project.config(SH + '[sandbox]\npass_env = ["WORKER"]\n' + MAIN_STEP)
    for number in range(8):
        project.entry(f"e{number}", "echo a", "a\n")
    return [f"e{number}" for number in range(8)]


def test_remote_workers_run_each_entry_once(remote, names):
    done = remote()
    assert (done.returncode, sorted(done.shared)) == (0, [("PASSED", name) for name in names])
    assert "[gw0] [" in done.stdout and "[gw1] [" in done.stdout


def test_remote_workers_with_different_files_are_not_green(remote, names):
    done = remote(second=lambda root: (root / "corpus/e0/main.sh").write_text("echo  a"))
    assert (done.returncode, len(done.shared)) == (1, 8)
    assert "error[bad-shards]" in done.stdout


@pytest.mark.parametrize("options", [[], ["--max-worker-restart=0"]])
def test_a_remote_worker_that_dies_is_not_green(project, remote, names, options):
    project.entry("e2", 'kill -9 "$WORKER"; echo a')
    done = remote(*options)
    assert done.returncode != 0
    assert ("FAILED", "e2") in done.shared


def test_an_entry_lost_with_no_failure_is_noticed(project, names):
    project.write(
        "conftest.py",
        """
        def pytest_handlecrashitem(report):
            report.outcome = "passed"
        def pytest_runtest_call(item):
            if item.name == "e0":
                __import__("os")._exit(1)
        """,
    )
    done = on_sockets(project, [project.root], "--max-worker-restart=0")
    assert done.returncode == 1
    assert "never ran" in done.stdout


IGNORES = {
    "--ignore=corpus/group": ("group/b", False),
    "--ignore=corpus/entry/b": ("entry/b", False),
    "--ignore-glob=corpus/gl*": ("glob/b", False),
    "--ignore=corpus/slo": ("slow/a", True),
    "--ignore=corpus": ("fast/a", True),
    "--ignore-glob=*/b": ("python/b", True),
}
"""For each option, an entry that it may seem to name, and whether that still runs."""


@pytest.fixture(scope="module")
def ignoring(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ignoring"))
    for name, is_run in IGNORES.values():
        project.entry(name, "echo a", "a\n" if is_run else "b\n")
    return run_pytest(project, *IGNORES)


@pytest.mark.parametrize("option", IGNORES)
def test_ignore_leaves_out_only_a_named_group_or_entry(ignoring, option):
    name, is_run = IGNORES[option]
    assert (ignoring.returncode, ignoring.outcomes.get(name)) == (0, "PASSED" if is_run else None)
