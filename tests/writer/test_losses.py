"""Files that are shared, linked, ignored, or saved meanwhile."""

import os
import stat
from itertools import cycle

import pytest

from blessing import EVERY_LABEL, accept_command, bless
from forms import side_by_side
from forms.lint import BUGGY, FORMS, PROVENANCE
from forms.suites import findings_in, install, with_suites
from support import Project, tree
from writer.together import together

PAIRS = 'match = "*.x"\ngolden."main.stdout" = "{stem}.out"\n'
ABOUT = ("--guards", "#7", "--method", "from the rules")


def with_form(project, form):
    install(project)
    for name, text in FORMS[form][2].items():
        project.write(name, text)
    return project.root / FORMS[form][1][0]


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """For each form, the path of its answer, with the status and the bytes before a bless."""
    project, answers = Project(tmp_path_factory.mktemp("modes")), {}
    install(project, tool=BUGGY)
    side_by_side.plant(project, side_by_side.FORMS)
    for name, form in side_by_side.FORMS.items():
        path = project.root / form.path
        path.chmod(0o640)
        if os.getuid() == 0:
            os.chown(path, 1234, 4321)
        answers[name] = path, path.stat(), path.read_bytes()
    assert bless(project).exit == 0
    return answers


@pytest.mark.parametrize("form", FORMS)
def test_a_bless_keeps_the_mode_and_the_owner_and_changes_one_word(blessed, form):
    path, before, old = blessed[form]
    assert path.read_bytes() != old
    after = path.stat()
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (
        0o640,
        before.st_uid,
        before.st_gid,
    )
    assert path.read_bytes().replace(b"hi!", b"hi").startswith(old)


@pytest.mark.parametrize("form", FORMS)
def test_a_file_that_is_saved_while_the_entries_run_keeps_what_was_saved(project, form):
    path = with_form(project, form)
    project.write("tool", BUGGY)
    command = accept_command(project.run("--bless"))
    # The subject stands in for an editor.
    save = f"echo >>{path}"
    old = path.read_bytes()
    project.write("tool", BUGGY.replace("awk", f"{save}\nawk"))
    assert project.conform(*command, *EVERY_LABEL).exit == 1
    assert path.read_bytes().rstrip(b"\n") == old.rstrip(b"\n") and path.read_bytes() != old


@pytest.fixture(scope="module")
def blessed_suites(tmp_path_factory):
    session = "  $ echo 'say >' | lint /dev/stdin | sed 's/$/ b/'\n  a\n  > * (glob)\n"
    suites = {
        "linked": (PAIRS, {"a.x": "say new\n", "b.x": "say new\n", "a.out": "old\n"}),
        "cram": ('match = "*.t"\ndialect = "cram"', {"a.t": session}),
    }
    project = with_suites(tmp_path_factory, suites)
    (project.root / "suite-linked/b.out").symlink_to("a.out")
    assert bless(project).exit == 0
    return project


def test_a_golden_of_two_cases_changes_if_both_agree_and_stays_a_link(blessed_suites):
    assert blessed_suites.read("suite-linked/a.out") == b"new\n"
    assert (blessed_suites.root / "suite-linked/b.out").is_symlink()


# The second case, what is selected, and why the change is declined.
DECLINED = {
    "other": ("say other\n", "other", "disagree"),
    "old": ("say old\n", "old", "would not pass"),
    "part": ("say new\n", "part/a.x", "did not run"),
}


@pytest.fixture(scope="module")
def declined(tmp_path_factory):
    suites = {
        group: (PAIRS, {"a.x": "say new\n", "b.x": second, "a.out": "old\n"})
        for group, (second, _, _) in DECLINED.items()
    }
    project = with_suites(tmp_path_factory, suites)
    for group in DECLINED:
        (project.root / f"suite-{group}/b.out").symlink_to("a.out")
    return project.run("--bless", *(selected for _, selected, _ in DECLINED.values()))


@pytest.mark.parametrize("group", DECLINED)
def test_a_golden_of_two_cases_is_declined(declined, group):
    why = DECLINED[group][2]
    assert why in str(findings_in(declined, group))
    assert why in declined.output and "--accept" not in declined.output


@pytest.mark.parametrize(("form", "flag"), list(zip(FORMS, cycle(["--json", "--junit", "--html"]))))
def test_no_report_goes_over_an_answer(project, form, flag):
    path = with_form(project, form)
    before = tree(project.root)
    assert project.conform("run", flag, path, report=False).exit == 2
    assert tree(project.root) == before


def test_new_leaves_out_what_git_ignores(project):
    with_form(project, "archive")
    for name, text in {
        ".gitignore": "*.env\n",
        "bug/main.x": "say it\n",
        "bug/deep/a.env": "made-up\n",
    }.items():
        project.write(name, text)
    project.commit()
    assert "a.env" in project.conform("new", "g/b", "--from", "bug", *ABOUT, report=False).output
    assert project.conform("new", "g/c", "--from", "bug/deep/a.env", *ABOUT, report=False).exit != 0
    assert not any(b"made-up" in data for data in tree(project.root / "corpus").values())


@pytest.mark.parametrize("name", ["desktop.ini", "._notes/today", "golden/.DS_Store"])
def test_pack_deletes_nothing_that_it_would_not_carry_over(project, name):
    with_form(project, "folder")
    project.write(f"corpus/g/a/{name}", "my notes\n")
    before = tree(project.root)
    assert "error[cannot-pack]" in project.conform("pack", "g/a", report=False).output
    assert tree(project.root) == before


def test_packs_at_once_lose_no_entry(project):
    install(project)
    names = [f"e{number}" for number in range(6)]
    for name in names:
        project.entry(
            name,
            stdout=f"{name}\n",
            readme=PROVENANCE,
            files={"main.x": f"say {name}\n", "data": "x\n" * 100_000},
        )
    assert together(project, [["pack", name] for name in names]) == [0] * len(names)
    assert sorted(tree(project.root / "corpus")) == [f"{name}.txtar" for name in names]
    assert all(f"say {name}".encode() in project.read(f"corpus/{name}.txtar") for name in names)
    assert project.run().exit == 0


def test_a_private_file_stays_private_through_pack_and_unpack(project):
    with_form(project, "folder").chmod(0o600)
    project.conform("pack", "g/a", report=False)
    assert stat.S_IMODE((project.root / "corpus/g/a.txtar").stat().st_mode) == 0o600
    project.conform("unpack", "g/a", report=False)
    assert stat.S_IMODE((project.root / FORMS["folder"][1][0]).stat().st_mode) == 0o600


def test_output_never_comes_to_continue_its_command(blessed_suites):
    assert blessed_suites.read("suite-cram/a.t").endswith(b"'\n  \\x3e b (esc)\n")
