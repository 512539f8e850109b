"""Input past a limit is refused in little memory, and input below it is taken."""

import pytest

from support import CONFORM, MAIN_STEP, SH, Project

CAPPED = ("sh", "-c", 'ulimit -v 500000; exec "$@"', "sh", CONFORM)
TRANSCRIPTS = """
provenance = { feature = "it runs", method = "by definition" }
cases = { from = "{root}/suite", match = "*.t", dialect = "cram" }
"""


DEEP = {
    "key": "a." * 20_000 + "b = 1",
    "table": "[" + "a." * 20_000 + "b]",
    "inline": "a = { " + '"a".' * 20_000 + "b = 1 }",
}


@pytest.fixture(scope="module")
def capped_check(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("deep"))
    for name, toml in DEEP.items():
        project.entry(name, "echo hi", "hi\n", toml=toml)
    project.command = CAPPED
    return project.conform("check")


@pytest.mark.linux
@pytest.mark.parametrize("name", DEEP)
def test_a_deep_dotted_key(capped_check, name):
    assert "nested too deeply" in str(capped_check.findings(name))
    assert "nested too deeply" in capped_check.output


@pytest.mark.parametrize(("commands", "codes"), [(9_000, []), (13_000, ["bad-entry"])])
def test_only_a_transcripts_own_commands_count_towards_its_limit(project, commands, codes):
    project.config(f'{SH}names = "tool"\n')
    project.write("corpus/suite/group.toml", TRANSCRIPTS)
    project.write("suite/long.t", "  $ tool -c :\n" * commands)
    assert project.conform("check").codes() == codes


def test_a_long_comment_in_an_archive_is_no_marker(project):
    project.config(SH + MAIN_STEP)
    comment = "-- " + "word " * 8_000
    members = f"-- main.sh --\ncat <<end\n{comment}\nend\n-- golden/main.stdout --\n{comment}\n"
    project.write("corpus/sql.txtar", f"feature: comments\nmethod: by definition\n{members}")
    assert project.run().statuses == {"sql": "passed"}
