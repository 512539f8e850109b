"""Differences that the subject did not make prove nothing."""

import pytest

from support import MAIN_STEP, SH

FROM_SOURCE = 'format = 2\n[subject]\ncommand = ["{source}/tool"]\n'


def test_a_program_that_prints_its_own_path_is_no_witness_against_its_copy(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    for name in ("tool", "../old/copy"):
        project.write(name, '#!/bin/sh\necho "$0: error"\n')
    project.entry("e", "", "[SOURCE]/tool: error\n")
    assert project.conform("witness", "e", "--base-command", "../old/copy").codes() == [
        "not-a-witness"
    ]


@pytest.mark.needs("git")
def test_a_file_that_came_with_the_entry_makes_no_witness(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    project.write("tool", '#!/bin/sh\ncat "$DATA"\n')
    base = project.commit()
    project.write("data.txt", "hi\n")
    project.entry("e", "", "hi\n", toml=MAIN_STEP + 'env = { DATA = "{source}/data.txt" }')
    ran = project.conform("witness", "e", "--base", base)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def test_a_skip_in_ci_does_not_catch_the_null_subject(project):
    project.config(
        f'{SH}[subjects.absent]\ninstalled = true\ncommand = "no-such-program"\n{MAIN_STEP}'
    )
    project.entry("e", "true", "", toml='[[variant]]\nname = "v"\nsubject = "absent"')
    assert project.conform("mutants", "--null", env={"CI": "true"}).codes() == ["null-survivor"]


def test_shards_of_a_built_and_a_replaced_subject_do_not_merge(project):
    project.config(FROM_SOURCE + MAIN_STEP)
    for name in ("tool", "../old/tool"):
        project.write(name, "#!/bin/sh\necho hi\n")
    project.entry("e", "", "hi\n")
    project.conform("run", "--shard", "1/2", "--json", "../1.json", report=False)
    replaced = ("--subject-command", "../old/tool")
    project.conform("run", "--shard", "2/2", "--json", "../2.json", *replaced, report=False)
    assert "kinds of subject" in project.conform("merge", "../1.json", "../2.json").stdout
