"""What the quick launcher cannot tell gets its verdict from the exact one."""

import pytest

from support import SH, Project

ONCE = 'if [ ! -e "$MARK" ]; then : >"$MARK"; {}; fi; echo hi'
# No entry may hint at a signal, so the subject's script lies outside the package.
CASES = {
    "a high status": ("exit 139", 'tool "$SCRIPT" || echo $?', "139\n", []),
    "a wrapper's crash": ("exit 139", 'tool "$SCRIPT" | cat; echo 1', "1\n", ["crashed"]),
    "a wrapper's abort": ("exit 134", 'tool "$SCRIPT" || echo failed', "failed\n", ["crashed"]),
    "a status of no crash": ("exit 130", 'tool "$SCRIPT" || echo failed', "failed\n", []),
    "a crash": ("kill -SEGV $$", 'tool "$SCRIPT" 2>&1 | cat; echo 1', "1\n", ["crashed"]),
    "a rare crash": (ONCE.format("kill -SEGV $$"), 'tool "$SCRIPT"; true', "hi\n", ["crashed"]),
    "a rare hang": (ONCE.format("sleep 99"), 'tool "$SCRIPT"', "hi\n", ["timed-out"]),
    "a rare fault beside a high status": (
        ONCE.format("echo wrong") + "; exit 130",
        'tool "$SCRIPT" || true',
        "hi\n",
        ["golden-mismatch"],
    ),
    "a closed input": ("exit 5", 'tool "$SCRIPT" <&- || echo $? # timeout', "5\n", []),
    "a broken pipe": ("while echo y; do :; done", 'tool "$SCRIPT" | head -1; true', "y\n", []),
    "a hidden sender": (
        """[ "$1" ] && { trap 'echo got; exit' TERM; echo >up; while sleep .01; do :; done; }
        tool "$0" inner & until [ -s up ]; do sleep .01; done; kill $!; wait $!""",
        'sh "$SCRIPT"',
        "got\n",
        [],
    ),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("verdicts"))
    project.config(f"{SH}names = ['tool']")
    for number, (script, line, golden, codes) in enumerate(CASES.values()):
        path = project.write(project.root.parent / f"script{number}", script)
        env = f"env = {{ SCRIPT = '{path}', MARK = '{path}.mark' }}"
        seconds = 1 if codes == ["timed-out"] else 30
        step = f"[[step]]\nname = 'main'\nshell = '''{line}'''\ntimeout = {seconds}\n{env}"
        project.entry(f"e{number}", stdout=golden, toml=step)
    return project.run()


@pytest.mark.parametrize(("number", "name"), list(enumerate(CASES)), ids=list(CASES))
def test_the_verdict(ran, number, name):
    assert ran.codes(f"e{number}") == CASES[name][3]


@pytest.mark.needs("ps")
def test_a_plain_script_starts_no_python(project):
    project.config(f"{SH}names = ['tool']")
    line = "tool -c 'ps -o comm= -p $PPID' | grep -c python || true"
    project.entry("a", stdout="0\n", toml=f"[[step]]\nname = 'main'\nshell = \"{line}\"")
    assert project.run().exit == 0


@pytest.mark.parametrize("hint", ["", "# timeout"])
def test_a_script_cannot_take_the_subjects_folders_off_its_search_path(project, hint):
    subject = "command = 'sh'\nnames = ['tool']\nenv.PYTHONPATH = '{source}/a b'"
    project.config(f"format = 2\n[subject]\n{subject}")
    line = f"PYTHONPATH=plugins tool main.sh; tool main.sh {hint}"
    golden = "[SOURCE]/a b:plugins\n[SOURCE]/a b\n"
    project.entry("a", "echo $PYTHONPATH", golden, toml=f"[[step]]\nname='main'\nshell='{line}'")
    assert project.run().exit == 0


@pytest.mark.linux
def test_an_ignored_signal_stays_ignored(project):
    project.config(f"{SH}names = ['tool']")
    toml = """[[step]]\nname = 'main'\nshell = "trap '' PIPE; tool main.sh" """
    project.entry("a", "kill -PIPE $$; echo alive", "alive\n", toml=toml)
    assert project.run().exit == 0


def test_a_crash_shows_behind_a_wrapper_and_by_the_subjects_path(project):
    project.write("tool", '#!/bin/sh\n[ "$1" ] && kill -SEGV $$\necho hi; exit 139\n')
    project.config("format = 2\nsubject.command = '{source}/tool'")
    step = "[[step]]\nname = 'main'\n"
    project.entry("path", stdout="", toml=step + "shell = '{source}/tool now 2>&1 | cat || true'")
    project.entry("wrapper", stdout="hi\n", toml=step + "args = []\nexit = 'nonzero'")
    ran = project.run()
    assert ran.codes("path") == ran.codes("wrapper") == ["crashed"]


def test_a_wrappers_crash_in_a_transcript_passes_only_where_it_is_stated(project):
    project.config(f"{SH}names = ['tool']")
    group = "provenance = { feature = 'f', method = 'm' }\n"
    project.write("corpus/g/group.toml", group + "cases = { match = '*.t', dialect = 'cram' }")
    project.write("corpus/g/piped.t", b"  $ tool -c 'echo a; exit 139' | cat\n  a\n")
    project.write("corpus/g/stated.t", b"  $ tool -c 'echo a; exit 139'\n  a\n  [139]\n")
    ran = project.run()
    assert (ran.codes("g/piped.t"), ran.codes("g/stated.t")) == (["crashed"], [])


def test_crash_reports_false_lets_a_script_drop_a_high_status(project):
    project.config(f"{SH}names = ['tool']")
    step = "[[step]]\nname = 'main'\nshell = 'tool main.sh || true'\ncrash_reports = false"
    project.entry("a", "echo a; exit 134", "a\n", toml=step)
    assert project.run().exit == 0
