"""An installed subject must not run the checkout's code."""

import pytest

from support import MAIN_STEP, SH


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("env.PYTHONPATH = '{source}'", "`PYTHONPATH`"),
        ("env.NODE_PATH = '/lib:{source}/src'", "`NODE_PATH`"),
        ("origin = 'echo {source}'", "`origin`"),
    ],
)
def test_a_line_that_leads_to_the_source_is_refused(project, line, named):
    project.config(f"{SH}{line}\n{MAIN_STEP}")
    ran = project.conform("check")
    assert (ran.exit, ran.codes(), named in ran.output) == (2, ["bad-config"], True)


def test_data_in_the_source_and_a_further_subject_that_runs_it_are_allowed(project):
    other = "[subjects.old]\ninstalled = true\ncommand = 'sh'\nenv.PYTHONPATH = '{source}'\n"
    project.config(f"{SH}env.DATA = '{{source}}/data'\n{other}{MAIN_STEP}")
    project.entry("a", "echo a", "a\n", toml="variant = [{ name = 'old', subject = 'old' }]")
    assert project.run().exit == 0
