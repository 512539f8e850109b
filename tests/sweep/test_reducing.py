"""`conform sweep --reduce`."""

import shlex

import pytest

from blessing import bless
from support import Project, tree
from sweeping import beside_base, many, plant

FILLER = "".join(f"word {n}\n" for n in range(3))


def reduced(project, ran, text, to="new/small"):
    """Run the command that the console gives for a cause."""
    cause = next(each["id"] for each in ran.report["details"]["causes"] if text in each["text"])
    line = next(line for line in ran.stdout.splitlines() if f"--reduce {cause}" in line)
    ran = project.conform(*shlex.split(line.partition("reduce: conform ")[2])[:-1], to)
    assert ran.exit == 0
    return ran, {name: data.decode() for name, data in tree(project.root / "corpus" / to).items()}


@pytest.mark.parametrize(
    "step", [{"args": "{files}"}, {"args": "{file}"}, [{"shell": '"$CONFORM_SUBJECT" {files}'}]]
)
def test_the_entry_keeps_that_one_cause_and_names_its_origin(project, step):
    files = many(2) | {"p/in/-a.x": f"{FILLER}odd\n{FILLER}other\n"}
    other = 'holds other && echo "$f:1: error: new"; echo banner'
    plant(project, files, here=other, word="strange", step=step)
    ran, entry = reduced(project, beside_base(project), "strange")
    assert entry.keys() == {"README.md", "entry.toml", "in/-a.x"} and entry["in/-a.x"] == "odd\n"
    assert "p/in/-a.x" in entry["README.md"]
    assert ran.stdout.index("warning: odd") < ran.stdout.index("warning: strange")
    assert project.run().codes() == ["no-golden"]
    assert bless(project).exit == 0
    assert project.run("--subject-command", project.root / "old").exit == 1


def test_a_file_that_the_crash_needs_stays_even_with_a_name_of_ours(project):
    files = many(3) | {"p/a.x": f"{FILLER}boom\n", "p/README.md": f"{FILLER}strict\n"}
    plant(project, files, here="grep -qs strict README.md && holds boom && kill -SEGV $$")
    _, entry = reduced(project, project.conform("sweep"), "SIGSEGV")
    assert (entry["package/README.md"], entry["package/a.x"]) == ("strict\n", "boom\n")


def test_a_set_of_files_is_reduced_to_those_that_it_needs(project):
    plant(project, many(8), here='case "$*" in *f01*f06*) kill -SEGV $$;; esac')
    _, entry = reduced(project, project.conform("sweep"), "SIGSEGV")
    assert entry.keys() == {"README.md", "entry.toml", "f01.x", "f06.x"}


def test_a_rewritten_file_is_held_by_the_entry(project):
    plant(project, {"p/a.x": f"{FILLER}keep this\n"}, here='sed -i s/keep/lose/ "$f"')
    reduced(project, beside_base(project), "lose")
    bless(project)
    assert b"lose" in project.read("corpus/new/small/golden/s0.files/a.x")


def test_a_cause_from_another_machine_is_found_again_and_an_unknown_one_is_not(project):
    plant(project, {"p/a.x": "odd\n"}, word="strange")
    cause = beside_base(project).report["details"]["causes"][0]["id"]
    (project.root / ".conform/sweep.json").write_text("[1")
    assert beside_base(project, "--reduce", "ffff", "--to", "a").codes() == ["no-match"]
    (project.root / ".conform/sweep.json").unlink()
    assert beside_base(project, "--reduce", cause[:6], "--to", "a").exit == 0
    assert beside_base(project, "--reduce", cause, "--to", "a").codes() == ["already-exists"]


# Each file holds a word that gives it a cause of its own.
NAMES = {"a b.x": "space", "{args}.x": "braces", "\udcff.x": "bytes", "it's.x": "quote"}
STEPS = [{"shell": '"$CONFORM_SUBJECT" "{file}"'}, {"run": "$CONFORM_SUBJECT {files}"}]


@pytest.fixture(scope="module", params=STEPS)
def oddly_named(request, tmp_path_factory):
    """A project with one reduced and blessed entry for each of the names."""
    project = Project(tmp_path_factory.mktemp("names"))
    # A cause leaves out the words that stand in the file, so each gets a letter in front.
    files = {f"p/{name}": f"x{word}\n" for name, word in NAMES.items()}
    says = 'read -r word <"$f" && echo "$f:1: error[${word#x}]: strange"'
    plant(project, files, here=says, step=[request.param])
    ran = beside_base(project)
    for word in NAMES.values():
        reduced(project, ran, word, to=f"new/{word}")
    assert bless(project).exit == 0
    return project


@pytest.mark.parametrize("name", NAMES)
def test_the_entry_runs_whatever_its_file_is_called(oddly_named, name):
    golden = oddly_named.read(f"corpus/new/{NAMES[name]}/golden/s0.stdout")
    assert f"[{NAMES[name]}]: strange".encode() in golden


def test_a_link_that_the_crash_needs_stays(project):
    plant(project, {"p/a.x": "", "p/c/real": "boom\n"}, here="grep -qs boom cfg && kill -SEGV $$")
    for name in ("cfg", "idle"):
        (project.root / "../code/p" / name).symlink_to("c/real")
    reduced(project, project.conform("sweep"), "SIGSEGV")
    entry = project.root / "corpus/new/small"
    assert (entry / "cfg").is_symlink() and not (entry / "idle").exists()


@pytest.mark.parametrize("side", ["here", "base"])
def test_a_status_that_the_sweep_allows_is_held_by_the_entry(project, side):
    plant(project, {"p/a.x": "bad\n"}, step={"exit": [0, 1]}, **{side: "trap 'exit 1' EXIT"})
    reduced(project, beside_base(project), "exits with")
    assert bless(project).exit == 0
    assert project.run("--subject-command", project.root / "old").codes() == ["wrong-exit"]


def test_a_base_that_fails_on_every_file_is_named(project):
    plant(project, many(3), base="exit 9")
    ran = beside_base(project)
    assert (ran.exit, "the base fails on every file" in ran.stdout) == (3, True)
