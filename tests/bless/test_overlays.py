"""A new file that takes the place of an answer is reviewed against that answer."""

import pytest

from blessing import accept_command
from forms import lint
from forms.suites import install
from support import README, Project

CONFIGS = "config = [{ name = 'here' }, { name = 'away', requires = 'env:NOT_SET' }]\n"
VARIANT = "variant = [{ name = 'v', outcome = 'different', env.MORE = '!' }]\n"
QUIET = lint.TOOL.replace("/^say /", '/^say / && $2 != "careful"')
INPUT = "say hi\nsay careful\n"
GOLDEN = "hi\ncareful\n"
PLACES = {
    "folder": {
        "group.toml": CONFIGS,
        "a/README.md": README,
        "a/main.x": INPUT,
        "a/golden/main.stdout": GOLDEN,
    },
    "archive": {
        "group.toml": CONFIGS,
        "a.txtar": f"{README}-- main.x --\n{INPUT}-- golden/main.stdout --\n{GOLDEN}",
    },
    "annotation": {
        "group.toml": CONFIGS,
        "a/README.md": README,
        "a/main.x": "say hi #~ stdout: hi\nsay careful #~ stdout: careful\n",
    },
    "table": {
        "group.toml": '[entries.a]\ngolden."main.stdout" = "hi\\ncareful\\n"\n',
        "a/README.md": README,
        "a/main.x": INPUT,
    },
}


@pytest.fixture(scope="module")
def gone_quiet(tmp_path_factory):
    """The review of a project that passed until its tool lost a line in each place."""
    project = Project(tmp_path_factory.mktemp("overlays"))
    install(project)
    for place, files in PLACES.items():
        for name, text in files.items():
            project.write(f"corpus/{place}/{name}", text.replace("careful", f"careful-{place}"))
    assert project.run().exit == 0
    project.write("tool", QUIET.replace('!= "careful"', "!~ /^careful/"))
    return project.run("--bless").stdout


@pytest.mark.parametrize("place", PLACES)
def test_the_line_that_is_lost_is_shown(gone_quiet, place):
    (change,) = (each for each in gone_quiet.split("change ") if f"   | -careful-{place}\n" in each)
    assert "[pinned]" in change


def test_a_variant_that_leaves_a_pinned_golden_needs_the_label(project):
    install(project)
    project.write("corpus/a/README.md", README)
    project.write("corpus/a/entry.toml", VARIANT)
    project.write("corpus/a/main.x", INPUT + "odd\n")
    project.write("corpus/a/golden/main.stdout", GOLDEN)
    warning = "main.x:3: warning[W1]: an odd line"
    project.write("corpus/a/golden/main.stderr", f"{warning}\n")
    project.write("corpus/a/golden/@v/main.stderr", f"{warning}!\n")
    assert project.run().exit == 0
    project.write(
        "tool", QUIET.replace('&& $2 != "careful"', '&& $2 ENVIRON["MORE"] != "careful!"')
    )
    review = project.run("--bless")
    assert "   | -careful\n" in review.stdout
    assert project.conform(*accept_command(review)).exit == 1
    assert project.conform(*accept_command(review), "--allow", "pinned").exit == 0


def test_equal_overlays_that_replace_different_answers_are_each_shown(project):
    install(project)
    project.write("corpus/g/group.toml", CONFIGS)
    for name in ("one", "two"):
        project.write(f"corpus/g/{name}/README.md", README)
        project.write(f"corpus/g/{name}/main.x", "say hi\n")
        project.write(f"corpus/g/{name}/golden/main.stdout", f"hi\n{name}\n")
    review = project.run("--bless").stdout
    assert "   | -one\n" in review
    assert "   | -two\n" in review
