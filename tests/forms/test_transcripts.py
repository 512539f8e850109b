"""Transcripts, by cram's rules."""

import pytest

from blessing import bless
from forms.suites import one_suite
from support import Project

CRAM = 'match = "*.t"\ndialect = "cram"\n'
START = "Prose.\n\n  $ lint --version\n  lint 1\n"
MISMATCH = "golden-mismatch"
CASES = {
    "one-session": ("  $ x=1; mkdir d; cd d\n  $ echo $x ${PWD##*/}\n  1 d\n", ""),
    "empty-folder": ("  $ ls -A; cat; test -p /dev/stdin\n", ""),
    "continued": ("  $ cat <<E\n  > a\n  > E\n  a\n", ""),
    "merged": ("  $ echo 1 >&2; echo 2\n  1\n  2\n", ""),
    "variables": (
        '  $ echo $LC_ALL $TZ $COLUMNS $TESTFILE; cat "$TESTDIR"/data\n  C GMT 80 variables.t\n  d\n',
        "",
    ),
    "status": ("  $ (exit 3)\n  [3]\n", ""),
    "wrong-status": ("  $ (exit 3)\n  [4]\n", "wrong-exit"),
    "unstated-status": ("  $ false\n", "wrong-exit"),
    "re": ("  $ echo a12\n  a\\d+ (re)\n", ""),
    "re-is-whole": ("  $ echo a12b\n  a\\d+ (re)\n", MISMATCH),
    "glob": ("  $ echo 'a*bc'; pwd\n  a\\*?* (glob)\n  */cramtests-*/glob.t (glob)\n", ""),
    "glob-is-one-line": ("  $ echo a; echo b\n  * (glob)\n", MISMATCH),
    "esc": ("  $ printf 'a\\tb\\377\\n'\n  a\\tb\\xff (esc)\n", ""),
    "no-eol": ("  $ printf a\n  a (no-eol)\n", ""),
    "eol": ("  $ printf a\n  a\n", MISMATCH),
    "marker-as-text": ("  $ echo '[ (re)'; echo 'a (esc)'\n  [ (re)\n  a (esc)\n", ""),
    "further-line": ("  $ echo a; echo b\n  a\n", MISMATCH),
    "glob-is-no-status": ("  $ false\n  * (glob)\n", "wrong-exit"),
    "status-pattern": ("  $ false\n  [*] (glob)\n", ""),
    "status-of-exec": ("  $ exec false\n", "wrong-exit"),
    "plain-exit": ("  $ exit 3\n", ""),
    "ends-early": ("  $ exit 0\n  $ false\n", MISMATCH),
    "trap": ("  $ trap 'echo late' EXIT\n", MISMATCH),
    "stray-output": ("\nProse.\n  a\n", "bad-entry"),
    "traceback": ("  $ echo 'Fatal Python error: x'\n  * (glob)\n", "crashed"),
    "wrong-before-a-skip": ("  $ echo 5\n  4\n  $ exit 80\n", MISMATCH),
    "crash-before-a-skip": ("  $ echo 'Fatal Python error: x'; exit 80\n", "crashed"),
    "guard-that-prints": ("  $ echo lacking; exit 80\n  $ echo 1\n  1\n", "skipped-in-ci"),
    "skips": ("  $ exit 80\n", "skipped-in-ci"),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("transcripts"))
    files = {f"{name}.t": START + text for name, (text, _) in CASES.items()}
    others = {"data": "d\n", "prose.t": "No command.\n", "unused.t": "  $ echo 1\n  1\n"}
    one_suite(project, CRAM, files | others)
    return project.run(env={"CI": "1"})


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    assert ran.codes(f"g/{name}.t") == CASES[name][1].split()


def test_a_probe_before_the_subject_may_fail_on_the_way_to_a_skip(project):
    one_suite(project, CRAM, {"a.t": "  $ false\n  $ exit 80\n" + START})
    assert project.run().statuses == {"g/a.t": "skipped"}


def test_it_needs_a_command_and_the_subject(ran):
    assert (ran.codes("g/prose.t"), ran.codes("g/unused.t")) == (["no-golden"], ["subject-unused"])


def test_a_crash_inside_a_pipe_is_seen(project):
    one_suite(project, CRAM, {"a.t": "  $ (lint | cat) 2>/dev/null\n"})
    project.write("tool", '#!/bin/sh\n[ "$1" ] || kill -SEGV $$')
    assert project.run().codes() == ["crashed"]


def test_bless_keeps_the_lines_that_match_and_spells_the_others_safely(project):
    command = "  $ echo 12; echo new; echo '$ x'; echo '[1]'; pwd; printf '\\t'\n"
    one_suite(project, CRAM, {"a.t": START + command + "  \\d+ (re)\n  old\nEnd."})
    assert bless(project).exit == project.run().exit == 0
    lines = [
        "\\d+ (re)",
        "new",
        "\\x24 x (esc)",
        "\\x5b1] (esc)",
        "[WORK]/../cramtests-conform-session/a.t",
        "\\t (no-eol) (esc)",
    ]
    output = "".join(f"  {line}\n" for line in lines)
    assert project.read("suite/a.t").decode() == START + command + output + "End."


def test_a_status_needs_its_label_and_some_are_never_written(project):
    files = {f"{status}.t": f"{START}  $ (exit {status})\n" for status in (1, 80, 127, 139)}
    one_suite(project, CRAM, files)
    offered = project.run("--bless", "g/1.t")
    assert "[exit]" in offered.stdout and offered.report["details"]["digest"]
    never = project.run("--bless", "g/80.t", "g/127.t", "g/139.t")
    assert "[exit]" not in never.stdout and not never.report["details"]["digest"]
