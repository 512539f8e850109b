"""The summary of a bless counts only the goldens that there are."""

from blessing import bless


def test_an_entry_that_stays_without_a_golden_is_not_pinned(project):
    project.entry("unstable", "echo $$")
    project.entry("crashing", "kill -SEGV $$")
    project.entry("new", "echo hi")
    entries = project.run("--bless").report["entries"]
    assert [entry.get("golden") for entry in entries] == [None] * 3


def test_a_gap_among_other_entries_does_not_fail_their_bless(project):
    gap = '[gap]\nreference = "#7"\nfindings = ["golden-mismatch"]'
    project.entry("gap", "echo wrong", "right\n", toml=gap)
    project.entry("new", "echo hi")
    assert bless(project).exit == 0
    assert project.read("corpus/gap/golden/main.stdout") == b"right\n"
