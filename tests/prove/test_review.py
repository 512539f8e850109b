"""What `conform contract` lists for a reviewer."""

import re
import shutil

import pytest

from blessing import accept_command, recorded
from prove import calc
from support import Project

pytestmark = pytest.mark.needs("git")
GAP = '[gap]\nreference = "{}"\nfindings = ["golden-mismatch"]\n'


@pytest.fixture
def project(tmp_path):
    """A corpus in conformance/, below the top of its repository."""
    project = Project(tmp_path)
    calc.init(project)
    project.root /= "conformance"
    project.root.mkdir()
    (project.root.parent / "conform.toml").rename(project.root / "conform.toml")
    for name in ("blessed", "edited", "group/removed", "gap", "untouched"):
        project.entry(name, "echo old", "old\n")
    project.entry("old-gap", "echo old", "right\n", toml=GAP.format("#1"))
    project.git("add", "-A")
    project.git("commit", "-qm", "Start")
    return project


def test_the_lists(project):
    project.entry("blessed", "echo new")
    run, *rest = accept_command(project.run("--bless", "blessed"), "the wording changed")
    assert project.conform(run, "--allow", "pinned", *rest).exit == 0
    project.entry("edited", "echo new", "new\n")
    project.entry("gap", "echo wrong", toml=GAP.format("#2"))
    project.entry("old-gap", "echo still wrong")
    shutil.rmtree(project.root / "corpus/group")
    ran = project.conform("contract", "--base", "HEAD")
    changes = ran.report["details"]["changes"]
    assert ran.exit == 0
    assert changes["blessed"] == {"blessed/golden/main.stdout": "the wording changed"}
    assert changes["edited"] == ["edited/golden/main.stdout"]
    assert changes["removed"] == ["group/removed"]
    assert changes["gaps"] == {"gap": "#2"}
    for text in ("the wording changed", "edited/golden", "group/removed", "gap  #2"):
        assert text in ran.stdout


def test_removing_every_entry_is_no_success(project):
    shutil.rmtree(project.root / "corpus")
    ran = project.conform("contract", "--base", "HEAD")
    assert (ran.exit, len(ran.report["details"]["changes"]["removed"])) == (2, 6)


def test_in_markdown_hostile_text_stays_text(project):
    hostile = "EVIL ``` ` <img src=x> [a](b) @team | EVIL"
    files = recorded({"main.stdout": "new\n"})
    files["golden/blessed.toml"] = files["golden/blessed.toml"].replace("it was right", hostile)
    project.entry("blessed", "echo new", files=files)
    project.entry("gap", "echo wrong", toml=GAP.format("#2\\n\\n# EVIL"))
    project.entry("` EVIL <b>", "echo '```'; echo EVIL", "right\n")
    project.git("commit", "-q", "--allow-empty", "-m", f"Fix {hostile}")
    ran = project.conform("contract", "--base", "HEAD~1", "--markdown", "-")
    assert ran.exit == 1
    assert ran.stdout.startswith("## conform contract: FAILED\n")
    assert ran.stdout.count(hostile) >= 2
    prose = re.sub(r"(?ms)^(`{3,})text\n.*?^\1`*$", "", ran.stdout)
    prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", prose)
    assert "Goldens blessed (1)" in prose
    assert not re.search("EVIL|[`<@]", prose)
