"""The summary of a bless counts only the goldens that there are."""


def test_an_entry_that_stays_without_a_golden_is_not_pinned(project):
    project.entry("unstable", "echo $$")
    project.entry("crashing", "kill -SEGV $$")
    project.entry("new", "echo hi")
    entries = project.run("--bless").report["entries"]
    assert [entry.get("golden") for entry in entries] == [None] * 3
