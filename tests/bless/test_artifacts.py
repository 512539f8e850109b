"""`--artifacts` on one machine, and `--bless --from` on another."""

import base64
import hashlib
import json
import shutil
from functools import cache

import pytest

from blessing import bless
from forms import lint, side_by_side
from forms.suites import install
from support import MAIN_STEP, Project, tree


def fail_in_ci(project, forms):
    """Returns another checkout, and the artefacts."""
    install(project, tool=lint.BUGGY)
    side_by_side.plant(project, forms)
    project.commit()
    local = Project(project.root.parent / "local")
    shutil.rmtree(local.root)
    project.git("clone", "-q", ".", local.root)
    assert project.run("--artifacts", "out", env={"CI": "1"}).exit == 1
    assert project.git("status", "--porcelain") == "?? out/"
    return local, project.root / "out"


@pytest.fixture(scope="module")
def first_failure(tmp_path_factory):
    @cache
    def of(form):
        project = Project(tmp_path_factory.mktemp("ci"))
        return fail_in_ci(project, {form: side_by_side.in_group("g", form)})

    return of


@pytest.fixture
def failed_in_ci(first_failure, project, tmp_path):
    """Gives this test its own copy of a form's checkout and artefacts."""

    def copy(form="folder"):
        local, out = first_failure(form)
        shutil.copytree(local.root, project.root, dirs_exist_ok=True)
        return project, shutil.copytree(out, tmp_path / "out")

    return copy


def forge(out, change):
    (path,) = out.rglob("offer.json")
    offer = json.loads(path.read_text())
    change(offer)
    text = json.dumps(
        offer | {"sha256": ""}, sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    path.write_text(json.dumps(offer | {"sha256": hashlib.sha256(text.encode()).hexdigest()}))


def file(text):
    return {"data": base64.b64encode(text.encode()).decode(), "executable": False, "labels": []}


@pytest.fixture(scope="module")
def blessed_in_both(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("both"))
    local, out = fail_in_ci(project, side_by_side.FORMS)
    assert bless(local, "--from", out).exit == bless(project).exit == local.run().exit == 0
    for each in (local, project):
        each.git("add", "-A", "--", ":!out")
    return local, project


@pytest.mark.parametrize("form", side_by_side.FORMS)
def test_it_writes_what_a_bless_there_would(blessed_in_both, form):
    local, project = blessed_in_both
    answer = side_by_side.FORMS[form].path
    assert b"hi!" in local.read(answer) == project.read(answer)


def test_it_leaves_the_same_tree_as_a_bless_there(blessed_in_both):
    local, project = blessed_in_both
    assert local.git("write-tree") == project.git("write-tree")


def test_it_keeps_the_whole_output_and_drops_what_passes_later(project):
    project.entry("a", "seq 50000; echo oh >&2; kill -SEGV $$", "1\n")
    project.write("out/notes", "mine")
    project.run("--artifacts", "out")
    kept = tree(project.root / "out/a.failure")
    assert kept.pop("main.stdout").split() == [b"%d" % n for n in range(1, 50001)]
    assert kept == {"main.stderr": b"oh\n", "main.exit": b"-11\n"}
    project.entry("a", "echo 1")
    project.run("--artifacts", "out")
    assert list(tree(project.root / "out")) == ["notes"]


@pytest.mark.parametrize(
    "path", ["tool", "conform.toml", "corpus/g/a/main.x", "corpus/g/a/golden/main.stdout"]
)
def test_another_source_or_entry_is_refused(failed_in_ci, path):
    local, out = failed_in_ci()
    local.write(path, local.read(path) + b"# edited\n")
    assert local.run("--bless", "--from", out).codes() == ["bad-artifact"]


@pytest.mark.parametrize("damage", [lambda t: t[:-9], lambda t: t.replace("aGkh", "aGkk")])
def test_damage_is_refused(failed_in_ci, damage):
    local, out = failed_in_ci()
    (path,) = out.rglob("offer.json")
    path.write_text(damage(path.read_text()))
    assert local.run("--bless", "--from", out).codes() == ["bad-artifact"]


@pytest.mark.parametrize(
    ("form", "name", "text"),
    [
        ("folder", "main.x", "say ho\n"),
        ("folder", "entry.toml", "exit = 1\n"),
        ("folder", "golden/../../../../tool", "x\n"),
        ("folder", "golden/main.files/../../../../../tool", "x\n"),
        ("folder", "golden/blessed.toml", "\n"),
        ("folder", "golden/other.stdout", "x\n"),
        ("annotated", "package/a.x", "say ho #~ stdout: ho\n"),
        ("transcript", "package/a.t", "  $ lint x\n"),
    ],
)
def test_an_offer_can_write_only_to_goldens(failed_in_ci, form, name, text):
    local, out = failed_in_ci(form)
    forge(out, lambda offer: offer["files"].update({name: file(text)}))
    ran = local.run("--bless", "--from", out)
    assert ran.codes() == ["bad-artifact"] and "cannot be taken" in ran.output


def test_an_offer_cannot_drop_its_label(failed_in_ci):
    local, out = failed_in_ci()
    forge(out, lambda offer: offer["files"]["golden/main.stdout"].update(labels=[]))
    assert bless(local, "--from", out, allow=()).codes() == ["needs-allow", "needs-review"]


@pytest.mark.parametrize("name", ["README.md", "entry.toml"])
def test_a_twin_in_the_package_does_not_open_an_entrys_own_file(project, name):
    files = {"pkg/main.sh": "echo new", f"pkg/{name}": "# own\n"}
    project.entry("a", None, "old\n", toml="package = 'pkg'\n", files=files)
    project.run("--artifacts", "out")
    text = project.read(f"corpus/a/{name}").decode() + "# more\n"
    forge(project.root / "out", lambda offer: offer["files"].update({name: file(text)}))
    assert project.run("--bless", "--from", "out").codes() == ["bad-artifact"]


def test_outside_git_any_file_of_the_source_counts(project):
    project.config("format = 2\nsubject.command = ['sh', '{source}/tool']\n" + MAIN_STEP)
    project.write("tool", '. "${0%/*}/lib"')
    project.write("lib", "echo wrong")
    project.entry("a", "", "right\n")
    project.run("--artifacts", "out")
    assert "+wrong" in project.run("--bless", "--from", "out").stdout
    project.write("lib", "echo right")
    assert project.run("--bless", "--from", "out").codes() == ["bad-artifact"]
