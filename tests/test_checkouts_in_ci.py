"""The checkouts, the variables and the limits that CI services have."""

import os

import pytest

import forks
from prove import calc
from support import CONFORM, Project, environment


def test_no_artefact_has_a_name_that_an_upload_refuses(project, tmp_path):
    toml = "[[step]]\nname = 'a*b'\nargs = 'main.sh'\n"
    for name in ('Vec<T>::new|"?', "x:", "x%3A"):
        project.entry(name, "echo new", toml=toml, files={"golden/a*b.stdout": "old\n"})
    project.run("--artifacts", tmp_path / "kept")
    paths = [str(path.relative_to(tmp_path)) for path in (tmp_path / "kept").rglob("offer.json")]
    assert len(paths) == 3
    assert not set('":<>|*?') & set("".join(map(str, (tmp_path / "kept").rglob("*"))))
    assert "3 entries have changes" in project.run("--bless", "--from", tmp_path / "kept").output


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fixed"))
    calc.history(project, config=calc.VERSION + "[contract]\nrequire = 'witness'")
    project.git("config", "uploadpack.allowFilter", "true")
    return project


@pytest.mark.parametrize(
    ("env", "advice"),
    [
        ({"GITHUB_REF": "refs/pull/7/merge"}, "origin pull/7/merge`"),
        (
            {"CI_MERGE_REQUEST_EVENT_TYPE": "merged_result", "CI_MERGE_REQUEST_IID": 7},
            "origin merge-requests/7/merge`",
        ),
        ({"GIT_TEST_ASSUME_DIFFERENT_OWNER": 1}, "safe.directory"),
    ],
)
def test_an_offer_from_another_source_says_how_to_get_that(fixed, tmp_path, env, advice):
    project = calc.copy(fixed, tmp_path)
    project.write("tool", calc.BUGGY)
    project.run("--artifacts", tmp_path / "kept", env=env)
    project.write("tool", calc.TOOL)
    (finding,) = project.run("--bless", "--from", tmp_path / "kept").findings()
    assert finding["code"] == "bad-artifact" and advice in finding["help"]


@pytest.mark.parametrize("kind", ["tree:0", "blob:none"])
def test_nothing_is_fetched_into_a_partial_clone(fixed, tmp_path, kind):
    fixed.git("clone", "-q", f"--filter={kind}", f"file://{fixed.root}", tmp_path / "clone")
    packs = tmp_path / "clone/.git/objects/pack"
    before = sorted(packs.iterdir())
    for words in (("witness", "double"), ("contract", "--base", "HEAD^")):
        ran = fixed.conform("-C", tmp_path / "clone", *words)
        assert ran.exit == 3 and "--filter" in ran.findings()[0]["help"]
    assert sorted(packs.iterdir()) == before


def test_a_read_only_checkout_gives_a_writable_copy(project):
    script = "ls -ld main.sh sub ../lib/data | cut -c3"
    entry = project.entry("a", script, "w\nw\nw\n", toml="fixtures = 'lib'", files={"sub/a": ""})
    paths = [entry / "main.sh", entry / "sub", project.write("fixtures/lib/data", "")]
    for path in paths:
        path.chmod(0o555)
    assert project.run().exit == 0
    paths[1].chmod(0o755)


def test_a_hook_may_name_its_folder_after_the_command(project, tmp_path):
    project.entry("a", "echo a", "a\n")
    for command in ("check", "list", "run"):
        words = [CONFORM, command, "-C", os.path.relpath(project.root, tmp_path)]
        assert forks.run(words, cwd=tmp_path, env=environment()).returncode == 0
