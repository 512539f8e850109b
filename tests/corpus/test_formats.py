"""Formats 1 and 2 mean the same: whatever could hide a wrong answer is a finding in both."""

import json

import pytest

from corpus.cases import Case, planted, step
from support import MAIN_STEP, README, SH

FORMATS = (1, 2)
TRACE = "echo hi; echo 'Traceback (most recent call last):' >&2"
SERVER = "[[step]]\nname = 'server'\nargs = 'server.sh'\nready = 'up'\n"
RECORD = '[files."main.stderr"]\nsha256 = "0"\nreason = "it was right"\n'


def serving(codes, script, *keys, **rest):
    return Case(
        codes, SERVER + "\n".join([*keys, ""]) + step(), files={"server.sh": script}, **rest
    )


def on_term(action):
    return f"trap '{action}' TERM; echo up; while :; do sleep 0.02; done"


FAULTY = {
    "crash-report": Case("crashed", step("stderr = 'ignore'"), script=TRACE),
    "dies-in-a-script": Case(
        "crashed",
        "[[step]]\nname = 'main'\nrun = 'sh run.sh'\nstderr = 'ignore'",
        script="echo hi; kill -SEGV $$",
        files={"run.sh": '"$CONFORM_SUBJECT" main.sh | cat'},
    ),
    "dies-beside-a-fixture": Case(
        "crashed",
        "fixtures = 'lib'\n[[step]]\nname = 'main'\nshell = '$CONFORM_SUBJECT main.sh | cat || :'",
        script="echo hi; kill -SEGV $$",
    ),
    "no-subject": Case("subject-unused", "[[step]]\nname = 'main'\nrun = 'echo hi'"),
    "deaf-server": serving("not-stopped", on_term(""), "grace = 0.1", "stderr = 'ignore'"),
    "late-anchor": Case(
        "expect-failed",
        step("stdout = 'ignore'", "dialogue = [{ expect = 'one' }, { expect = '^two' }]"),
        script="echo onetwo",
        stdout=None,
    ),
    "failing-server": serving("wrong-exit", on_term("exit 9"), "stderr = 'ignore'"),
    "writing-server": Case(
        "unexpected-file",
        SERVER + "writes = []\n" + step("writes = []"),
        files={"server.sh": "touch litter; echo up; exec sleep 60"},
    ),
    "server-writes-unchecked": serving("unread-setting", "echo up; exec sleep 60", "writes = []"),
    "altered-reference": Case(
        "expect-failed",
        step("expect = [{ file = 'out', same_as = 'right' }]"),
        script="echo hi; echo wrong | tee out >right",
        files={"right": "right\n"},
    ),
    "normalised-binary": Case(
        "golden-mismatch",
        step() + "[[normalize]]\npattern = '\\d'\nreplace = 'N'",
        script="echo hi; printf '\\000 7' >out",
        files={"golden/main.files/out": b"\0 N"},
    ),
    "gap-of-the-entry": Case(
        "vacuous-gap",
        step("stdin = 'gone'") + "[gap]\nreference = '#1'\nfindings = ['not-started']",
    ),
    "recorded-and-gone": Case("stale-record", files={"golden/blessed.toml": RECORD}),
    "golden-beside-it": Case("unread-file", files={"main.stderr": "oops\n"}),
    "settings-misnamed": Case("unread-file", files={"entyr.toml": "requires = 'cc'"}),
    "outside-the-package": Case(
        "unread-file", "package = 'p'", script=None, files={"p/main.sh": "echo hi", "data": ""}
    ),
    "idle-when": Case("unread-setting", step() + step("when = 'tets/*'", name="more")),
    "placeholder-in-args": Case("unread-setting", step(args="main.sh {source}/x")),
    "misspelt-placeholder": Case("unread-setting", step("env = { A = '{sorce}/x' }")),
    "idle-tolerance": Case("unread-setting", step("tolerance = 0.5")),
    "idle-stop": Case("unread-setting", step("stop = 'INT'")),
    "versioned-requirement": Case("unread-setting", "requires = 'sh>=5'"),
    "misspelt-line": Case("unread-setting", readme="feature: x y\nmethod: z w\ngaurds: #3\n"),
    "misspelt-variant-file": Case(
        "unread-setting", "variant = [{ name = 'v', files.'mian.sh' = 'echo hi' }]"
    ),
}
RIGHT = {
    "pinned-report": Case(
        script=TRACE, files={"golden/main.stderr": "Traceback (most recent call last):\n"}
    ),
    "opted-out": Case("", step("stderr = 'ignore'", "crash_reports = false"), script=TRACE),
    "closed-pipe": Case(
        "",
        "[[step]]\nname = 'main'\nrun = 'sh run.sh'",
        script="while :; do echo hi; done",
        files={"run.sh": '"$CONFORM_SUBJECT" main.sh | head -n 1'},
    ),
    "plain-server": serving("", "echo up; exec sleep 60"),
    "own-signal": serving(
        "",
        "trap '' TERM; trap 'exit 4' USR1; echo up; while :; do sleep 0.02; done",
        "stop = 'SIGUSR1'",
        "exit = 4",
        "grace = 60",
        "stderr = 'ignore'",
    ),
    "braces-as-text": Case("", step(args='main.sh "{name}: {line}"')),
    "stray-litter": Case(files={".DS_Store": "x", "golden/.DS_Store": "x"}),
    "prose": Case(readme=README + "\nFeatures: many\nThe class of inputs is small.\n"),
    "new-variant-file": Case("", "variant = [{ name = 'v', files.'notes.txt' = 'x' }]"),
}


def in_format(number):
    return SH.replace("format = 2", f"format = {number}") + MAIN_STEP


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = planted(tmp_path_factory, FAULTY | RIGHT, files={"fixtures/lib/data": ""})
    # The group's own step overrides the default, which is wrong only for the refusal step.
    group = "refusal.args = 'main.sh'\ndefaults.asserts = 'x'\n"
    project.write("corpus/g/group.toml", group + step("when = '*.sh'", "stop = 'INT'"))
    project.entry("g/a", "echo hi", "hi\n")
    by_format = {}
    for number in FORMATS:
        project.config(in_format(number))
        by_format[number] = project.run()
    return by_format


@pytest.fixture(params=FORMATS)
def either(request, project):
    """An empty project, in each format in turn."""
    project.head = in_format(request.param)
    project.config(project.head)
    return project


@pytest.mark.parametrize("number", FORMATS)
@pytest.mark.parametrize("name", FAULTY | RIGHT)
def test_verdict(runs, name, number):
    (FAULTY | RIGHT)[name].check(runs[number], name)


@pytest.mark.parametrize("number", FORMATS)
def test_the_report_names_the_format_and_has_no_warning(runs, number):
    ran = runs[number]
    assert (ran.exit, ran.report["corpus_format"], ran.report["warnings"]) == (1, number, [])
    assert "warning[" not in ran.output


def test_a_file_that_git_ignores_and_litter_that_it_tracks_are_reported(either):
    either.entry("ignored", "cat data.log", "hi\n", files={"data.log": "hi\n"})
    either.entry("litter", "echo hi", "hi\n", files={"._meant": "x"})
    either.write(".gitignore", "*.log\n")
    either.commit()
    ran = either.run()
    assert (ran.exit, ran.report["findings"]) == (1, [])
    assert (ran.codes("ignored"), ran.codes("litter")) == (["ignored-file"], ["unread-file"])
    either.git("add", "-f", "corpus/ignored/data.log")
    either.git("rm", "-q", "corpus/litter/._meant")
    assert either.run().exit == 0


# Settings, each under a word of its finding. The first stops conform before it sees the others.
IDLE = [
    {"A,B": "[sandbox]\npass_env = 'A,B'"},
    {
        "`tolerance`": "[defaults]\ntolerance = 1",
        "`when`": "[[step]]\nname = 'more'\nargs = 'x'\nwhen = 'nothing/*'",
    },
]


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("settings", IDLE)
def test_a_shared_setting_that_reaches_nothing_is_reported(either, settings, command):
    either.config(either.head + "\n".join(settings.values()))
    either.entry("a", "echo hi", "hi\n")
    ran = either.conform(command)
    assert (ran.exit, ran.codes()) == (1, ["unread-setting"])
    messages = "\n".join(each["message"] for each in ran.findings())
    assert [word for word in settings if word not in messages] == []


@pytest.mark.parametrize(
    ("keys", "status", "code"),
    [
        ("stop = 'INT'", 1, "unread-setting"),
        ("run = 'true'", 2, "bad-config"),
        ("stop = 'INT'\nrun = 'true'", 2, "bad-config"),
    ],
)
def test_a_malformed_conform_toml_is_told_from_one_with_an_unread_key(either, keys, status, code):
    either.config(either.head + keys)
    either.entry("a", "echo hi", "hi\n")
    ran = either.run()
    assert (ran.exit, ran.codes()) == (status, [code])


@pytest.mark.parametrize("number", FORMATS)
def test_an_unread_key_does_not_hide_a_malformed_refusal_step(runs, number):
    assert runs[number].codes("g/a") == ["bad-entry", "unread-setting"]


def test_a_script_cannot_reach_files_beside_the_subject_through_the_launcher(either):
    either.write("bin/tool", "#!/bin/sh\n")
    either.write("bin/helper", "#!/bin/sh\necho hi")
    either.config(either.head.partition("\n")[0] + "\nsubject.command = '{source}/bin/tool'")
    toml = "[[step]]\nname = 'main'\nrun = 'sh main.sh'\nenv.BIN = '{source}/bin'"
    either.entry("beside", '"$(dirname "$CONFORM_SUBJECT")/helper"', "hi\n", toml=toml)
    either.entry("by-source", '"$CONFORM_SUBJECT"; "$BIN/helper"', "hi\n", toml=toml)
    assert either.run().statuses == {"beside": "failed", "by-source": "passed"}


@pytest.fixture
def unportable(either):
    either.entry("a", "echo hi", "hi\n", toml=step("files.'con.txt' = ''"))
    return either


def test_an_unportable_name_is_a_warning_in_every_report(unportable, tmp_path):
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}
    ran = unportable.conform("check", env=env)
    assert (ran.exit, ran.codes(), ran.warnings()) == (0, [], ["unportable-name"])
    assert "entry" in ran.report["warnings"][0]
    assert "warning[unportable-name]" in ran.stdout
    assert "::warning file=" in ran.stdout
    assert "unportable-name" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize(("flags", "env"), [(["--strict"], {}), ([], {"CONFORM_STRICT": "1"})])
def test_strict_fails_a_warning(unportable, flags, env):
    ran = unportable.conform("check", *flags, env=env)
    assert (ran.exit, ran.codes(), ran.warnings()) == (1, ["unportable-name"], [])


def test_a_warning_in_a_report_of_release_1_fails_the_merge(project):
    project.entry("a", "echo hi", "hi\n")
    report = project.run("--shard", "1/1").report
    warning = {"code": "subject-unused", "message": "no step started the subject", "entry": "a"}
    project.write("1.json", json.dumps(report | {"corpus_format": 1, "warnings": [warning]}))
    merged = project.conform("merge", "1.json")
    assert (merged.exit, merged.codes(), merged.warnings()) == (1, ["subject-unused"], [])
    assert merged.report["corpus_format"] == 1
