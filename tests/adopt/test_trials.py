"""What `adopt` learns by trial, where it has no runner to watch."""

import pytest

from adopt.test_styles import plant

SAY = {"a.x": "say a\n", "b.x": "say b\n"}
OUT = {"a.out": "a\n", "b.out": "b\n"}
CUT = 'cut -c5- "$@"'
# The subject, and its suite.
LESSONS = {
    "a-dash": ('[ "$1" = - ] && cut -c5-', SAY | OUT),
    "stderr": (f"{CUT} >&2", SAY | OUT),
    "both-streams": (f"{CUT} | tee /dev/stderr", SAY | {"a.out": "a\na\n", "b.out": "b\nb\n"}),
    "chatter": (f'[ "$1" = -q ] && shift || echo done >&2; {CUT}', SAY | OUT),
    "a-file": (f'{CUT} >"${{1%.x}}.y"', SAY | OUT),
    "a-program": (f'(echo "#!/bin/sh"; printf "echo "; {CUT}) >a.exe; chmod +x a.exe', SAY | OUT),
    "a-helper": (
        'cut -c5- "$(cat "$1")"',
        {"a.x": "p/a.inc", "b.x": "p/b.inc", "p/a.inc": "say a\n", "p/b.inc": "say b\n"} | OUT,
    ),
    "a-helper-above": (
        'cut -c5- "$(cat "$1")"',
        {"a.x": "../lib/a.inc", "../lib/a.inc": "say a\n", "a.out": "a\n"},
    ),
    "unnamed-settings": (f"test -f .lintrc && {CUT}", SAY | OUT | {".lintrc": ""}),
    "own-settings": (
        'echo $2 | cut -d= -f2 | xargs -r cat; cut -c5- "$1"',
        SAY | {"a.out": "a\n", "b.rc": "wide\n", "b.out": "wide\nb\n"},
    ),
    "unnamed-answers": (CUT, SAY | {"a.html": "a\n", "b.html": "b\n"}),
    "a-parallel-folder": (CUT, SAY | {"../want/a.css": "a\n", "../want/b.css": "b\n"}),
    "inputs-and-answers": (
        CUT,
        {"in/a.x": "say a\n", "in/b.x": "say b\n", "want/a.y": "a\n", "want/b.y": "b\n"},
    ),
    "a-path-from-the-top": (
        f'printf "$1: "; {CUT}',
        SAY | {"a.out": "suite/a.x: a\n", "b.out": "suite/b.x: b\n"},
    ),
    "a-word-for-the-folder": (
        f'printf "$PWD/$1: "; {CUT}',
        SAY | {"a.out": "$DIR/a.x: a\n", "b.out": "$DIR/b.x: b\n"},
    ),
    "sections": (
        'sed "s/^say //" "$1" | cut -c1-',
        {"a.x": "say a\n# output\n\na\n", "b.x": "# flags: -x\nsay b\n# output\nb\n", "c.x": "c\n"},
    ),
}


@pytest.mark.parametrize("name", LESSONS)
def test_one_command_gives_a_group_that_passes_and_catches_a_bug(project, name):
    tool, files = LESSONS[name]
    plant(project, f"#!/bin/sh\n{tool}\n", files)
    assert project.conform("adopt", "suite").exit == 0
    project.write("lint", f"#!/bin/sh\n{tool}\n".replace("-c5-", "-c3-").replace("-c1-", "-c2-"))
    assert set(project.run().statuses.values()) == {"failed"}


def test_each_status_is_kept_as_it_is_today(project):
    plant(project, f"#!/bin/sh\n{CUT}; ! grep -q b $1\n", SAY | OUT)
    assert project.conform("adopt", "suite").exit == 0
    project.write("lint", f"#!/bin/sh\n{CUT}; grep -q b $1\n")
    ran = project.run()
    assert (ran.codes("suite/a.x"), ran.codes("suite/b.x")) == (["wrong-exit"], ["wrong-exit"])


def test_no_status_is_learnt_from_a_subject_that_prints_no_answer(project):
    plant(project, "#!/bin/sh\nexit 2\n", SAY | {"a.out": "a\n", "b.out": ""})
    assert set(project.conform("adopt", "suite").statuses.values()) == {"failed"}


@pytest.mark.parametrize(
    ("tool", "line"),
    [
        (f"{CUT}; echo done >&2", '[[step]] stderr = "ignore"'),
        (f"{CUT} | sed 's/$/ /'", '[[step]] stdout = "spaces"'),
    ],
)
def test_a_looser_check_is_named_and_never_written(project, tool, line):
    plant(project, f"#!/bin/sh\n{tool}\n", SAY | OUT)
    ran = project.conform("adopt", "suite")
    assert set(ran.statuses.values()) == {"failed"}
    assert f"{line}  # 2 more cases pass" in ran.stdout


def test_the_summary_of_many_failures_fits_a_screen(project):
    # There are more than the screen has lines, and more than the 24 that trials sample.
    files = {f"{n}.{end}": f"say {n}\n" for n in range(26) for end in ("x", "out")}
    plant(project, "#!/bin/sh\necho wrong\n", files)
    ran = project.conform("adopt", "suite")
    assert "26 cases, golden-mismatch" in ran.stdout and len(ran.stdout.splitlines()) < 25


def test_a_status_that_most_cases_have_goes_to_the_glob_that_fits_them(project):
    names = [*(f"error.{number}" for number in range(5)), "add", "mul"]
    files = {f"{name}.x": f"say {name}\n" for name in names}
    files |= {f"{name}.out": f"{name}\n" for name in names}
    plant(project, f"#!/bin/sh\n{CUT}; ! grep -q error $1", files)
    assert project.conform("adopt", "suite").exit == 0
    project.write("suite/new.x", "say error\n")
    project.write("suite/new.out", "error\n")
    assert project.run().codes() == ["wrong-exit"]


def test_a_helper_that_the_subject_copies_is_no_golden(project):
    files = {"a.x": "say a\n", "a.out": "a\n", "data/same.txt": "kept\n"}
    plant(project, f"#!/bin/sh\necho kept >copy.txt; {CUT}\n", files)
    assert project.conform("adopt", "suite").exit == 0
    assert b"same.txt" not in project.read("corpus/suite/group.toml")
