"""A variant whose tree lacks a file of the entry's."""

from blessing import bless
from support import MAIN_STEP, tree

TOML = f"{MAIN_STEP}tree = 'out'\n[[variant]]\nname = 'v'\nenv.LESS = '1'\noutcome = 'different'"
SCRIPT = 'mkdir out; echo a >out/a; [ "$LESS" ] || echo b >out/.b'
GOLDENS = {"golden/main.files/out/a": "a\n", "golden/main.files/out/.b": "b\n"}
MARK = "golden/@v/main.absent/out/.b"


def test_a_bless_marks_the_file_and_takes_the_mark_back(project):
    entry = project.entry("a", SCRIPT, toml=TOML, files=GOLDENS)
    assert bless(project).exit == 0
    assert [name for name in tree(entry) if "@v" in name] == [MARK]
    project.entry("a", "mkdir out; echo a >out/a; echo b$LESS >out/.b")
    assert project.run().codes() == ["golden-mismatch"]
    assert bless(project).exit == 0
    assert [name for name in tree(entry) if "@v" in name] == ["golden/@v/main.files/out/.b"]


def test_a_mark_that_takes_nothing_away_is_an_orphan(project):
    marks = {"own": "golden/main.absent/out/a", "unknown": "golden/@v/main.absent/out/c"}
    for name, mark in marks.items():
        project.entry(name, SCRIPT, toml=TOML, files=GOLDENS | {MARK: "", mark: ""})
    ran = project.run()
    assert ran.codes() == ran.codes("own") == ran.codes("unknown") == ["orphan-golden"]
