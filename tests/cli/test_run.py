"""`conform run`: exit statuses, what it prints and reports, skips, --keep and odd names."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from corpus.cases import Case, planted, step
from support import tree

ODD = ["a b", "it's", 'say "x"', "$(touch made)", "-dash", "caf\xe9", "*", "x{work}", "a;b"]
CASES = {
    "good": Case(),
    "wrong": Case(script="echo ho"),
    "malformed": Case(readme=None),
    "here": Case(toml=f"requires = ['sh', '{sys.platform}']"),
    "no-tool": Case(toml="requires = ['sh', 'no-such-tool']"),
    "elsewhere": Case(toml=f"requires = '{'darwin' if sys.platform == 'linux' else 'linux'}'"),
    "skipped-malformed": Case(toml="requires = 'no-such-tool'", stdout=None),
    **{
        f"odd/{name}": Case(
            toml=f"[[step]]\nname = {json.dumps(name)}\nargs = 'main.sh'\n"
            f"stdin = {json.dumps(name)}\n",
            script="cat",
            stdout=None,
            files={name: "hi\n", f"golden/{name}.stdout": "hi\n"},
        )
        for name in ODD
    },
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return planted(tmp_path_factory, CASES)


@pytest.fixture(scope="module")
def ran(corpus):
    return corpus.run()


def test_each_entry_has_its_own_status(ran):
    assert ran.exit == 1
    assert ran.statuses == {
        **dict.fromkeys(CASES, "passed"),
        "wrong": "failed",
        "malformed": "rejected",
        "no-tool": "skipped",
        "elsewhere": "skipped",
        "skipped-malformed": "rejected",
    }
    assert "needs no-such-tool" in ran.stdout
    assert "FAILED: 11 passed, 1 failed, 2 rejected, 2 skipped" in ran.stdout


def test_the_json_report_has_the_documented_shape(ran):
    top = {"format": 1, "exit": 1, "error": None, "shard": None, "selected": len(CASES)}
    assert top.items() <= ran.report.items()
    assert {"command": ["sh"], "commit": "", "dirty": False}.items() <= ran.report[
        "subject"
    ].items()
    entry, (finding,) = ran.entry("wrong"), ran.findings("wrong")
    assert (entry["golden"], type(entry["seconds"])) == ("pinned", float)
    place = {
        "path": "corpus/wrong/golden/main.stdout",
        "step": "main",
        "variant": None,
        "seed": None,
    }
    assert {"code": "golden-mismatch", **place}.items() <= finding.items()


def test_a_failure_shows_its_diff_its_purpose_and_how_to_repeat_it(ran):
    shown = ["error[golden-mismatch]: ", "-hi\n", "+ho\n", "planted bug #7", "conform run wrong\n"]
    assert [each for each in shown if each not in ran.stdout] == []
    assert "\x1b" not in ran.output


@pytest.mark.parametrize(
    ("words", "ci", "status", "codes"),
    [
        ("good no-tool", "", 0, []),
        ("good malformed", "", 1, ["no-provenance"]),
        ("no-tool elsewhere", "", 3, ["all-skipped"]),
        ("good elsewhere", "true", 0, []),
        ("good no-tool", "true", 1, ["skipped-in-ci"]),
        ("good no-tool --allow-skips", "true", 0, []),
        ("no-tool", "1", 1, ["all-skipped", "skipped-in-ci"]),
    ],
)
def test_exit_status(corpus, words, ci, status, codes):
    ran = corpus.run(*words.split(), env={"CI": ci})
    assert (ran.exit, ran.codes()) == (status, codes)


@pytest.mark.parametrize(
    "words", ["rnu", "run --nope", "run -j 0", "run --subject-command '", "-C gone run"]
)
def test_bad_usage(corpus, words):
    ran = corpus.conform(*words.split(), report=False)
    assert ran.exit == 2
    assert ran.stderr.startswith("error[bad-usage]: ")


def test_an_empty_corpus_proves_nothing(project):
    project.write("corpus/README.md", "Nothing yet.\n")
    ran = project.run()
    assert (ran.exit, ran.report["error"]["code"]) == (2, "empty-corpus")


def test_an_empty_shard_passes(corpus):
    shards = [corpus.run("good", "--shard", f"{index}/2") for index in (1, 2)]
    assert sorted((each.report["selected"], each.exit) for each in shards) == [(0, 0), (1, 0)]


def test_a_report_on_stdout_has_it_to_itself(corpus):
    ran = corpus.conform("run", "wrong", "--json", "-", report=False)
    assert json.loads(ran.stdout)["exit"] == ran.exit == 1
    assert "error[golden-mismatch]" in ran.stderr


def test_the_command_to_repeat_an_odd_name_selects_just_that(project):
    for name in ("-$(touch made) it's *", "-$(touch made) it's too"):
        project.entry(name, "echo ho", "hi\n")
    command = next(line for line in project.run().stdout.splitlines() if line.endswith("*'"))
    words = shlex.split(command.partition("repeat: conform")[2])
    assert project.conform(*words).statuses == {"-$(touch made) it's *": "failed"}
    assert not list(project.root.parent.rglob("made"))


def test_keep_leaves_the_copy_and_a_command_that_repeats_the_step(project):
    toml = step('env = { A = "it\'s $x" }', "stdin = 'in put'", args='main.sh "a  b"')
    script = 'touch made; echo "$A" "$1" "$TZ"; cat'
    project.entry("a", script, "hi\n", toml=toml, files={"in put": "in\n"})
    ran = project.run("--keep")
    (kept,) = ran.entry("a")["kept"]
    (command,) = kept["commands"]
    assert Path(kept["folder"], "made").is_relative_to(project.temp)
    assert Path(kept["folder"], "made").exists()
    assert command in ran.stdout
    assert subprocess.check_output(["sh", "-c", command]) == b"it's $x a  b UTC\nin\n"


def test_without_keep_nothing_is_left(corpus, ran):
    assert list(corpus.temp.iterdir()) == []


def test_a_malformed_registry_fails_a_run_with_no_report_too(project):
    project.entry("one", "echo hi", "hi\n")
    project.write("classes.toml", "x = 1")
    assert project.conform("run", report=False).exit == 2


@pytest.mark.parametrize("mistake", [["--shard", "0/2"], ["--no-such-flag"]])
def test_bad_usage_leaves_no_earlier_green_report(project, mistake):
    project.entry("one", "echo hi", "hi\n")
    report = project.write("report.json", '{"exit": 0}')
    assert project.conform("run", *mistake, "--json", report, report=False).exit == 2
    assert json.loads(report.read_text())["error"]["code"] == "bad-usage"


@pytest.mark.parametrize("path", ["corpus/one/golden/main.stdout", "conform.toml", "corpus/one"])
def test_a_report_never_overwrites_the_corpus(project, path):
    project.entry("one", "echo hi", "hi\n")
    before = tree(project.root)
    assert project.conform("check", "--json", path, report=False).exit == 2
    assert tree(project.root) == before


def test_an_unreadable_readme_does_not_slip_out_of_a_selection(project):
    project.entry("sound", "echo hi", "hi\n")
    project.entry("latin-1", "echo no", "hi\n", readme=b"guards: bug #7, caf\xe9\nmethod: rules\n")
    assert project.run("--guards", "#7").statuses == {"latin-1": "rejected", "sound": "passed"}


def test_a_relative_folder_on_path_survives_the_first_entry(project):
    project.entry("a", "echo hi", "hi\n", toml='requires = "cat"')
    project.entry("b", "echo hi", "hi\n", toml='requires = "ls"')
    project.entry("c", "echo hi", "hi\n", toml='requires = "{root}/tool"')
    ran = project.run("-j1", env={"PATH": "node_modules/.bin:/usr/bin:/bin"})
    assert ran.statuses == {"a": "passed", "b": "passed", "c": "rejected"}
