"""Archives, `pack` and `unpack`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blessing import bless, recorded
from conform.common import txtar
from support import MAIN_STEP, README, SH, Project, tree

BODY = "-- main.sh --\necho hi\n-- golden/main.stdout --\nhi\n"


MALFORMED = [
    (BODY, "no-provenance", None),
    (README + "-- main.sh --\necho hi\n", "no-golden", None),
    (README + BODY + "-- ./main.sh --\n", "bad-entry", 7),
    (README + BODY + "-- main.sh/inside --\n", "bad-entry", 7),
    (README + BODY + "-- ../out --\n", "bad-entry", 7),
    (README + BODY + "-- /etc/x --\n", "bad-entry", 7),
    (README + BODY + "-- README.md --\n", "bad-entry", 7),
    (README + BODY + "-- golden/main.stderr -- \noops\n", "bad-entry", 7),
    (README + BODY + "--refuses.txt--\nE1\n", "bad-entry", 7),
    (README + BODY + "-- golden/mian.stderr --\n", "orphan-golden", 7),
    (README + BODY + "-- entry.toml --\n\nexti = 1\n", "bad-entry", 9),
    ((README + BODY).encode("utf-16"), "bad-entry", None),
]


@pytest.fixture(scope="module")
def malformed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("malformed"))
    for number, (text, _, _) in enumerate(MALFORMED):
        project.write(f"corpus/a{number}.txtar", text)
    return project.run()


@pytest.mark.parametrize("number", range(len(MALFORMED)))
def test_a_malformed_one_is_rejected_at_its_line(malformed, number):
    _, code, line = MALFORMED[number]
    (finding,) = malformed.findings(f"a{number}")
    path = f"corpus/a{number}.txtar"
    assert (finding["code"], finding["path"], finding["line"]) == (code, path, line)
    assert len(malformed.findings()) == len(MALFORMED)


def test_elsewhere_a_txtar_file_is_package_data(project):
    project.entry("a", "cat data.txtar", "-- x --\n", files={"data.txtar": "-- x --\n"})
    assert project.run().statuses == {"a": "passed"}


def test_a_folder_and_an_archive_cannot_share_an_id(project):
    project.entry("a", "echo hi", "hi\n")
    project.write("corpus/a.txtar", README + BODY)
    assert project.run().codes() == project.run("a").codes() == ["bad-entry"]


def test_pack_then_unpack_is_the_identity(project):
    files = {"d/e/empty": "", "crlf": "a\r\n\r\n", "dashes": "-- no marker\n"}
    files |= recorded({"main.stdout": "hi\n"})
    project.entry("g/a", "echo hi\n", files=files, toml="locks = 'x'\n")
    before = tree(project.root)
    assert project.conform("pack", "g", report=False).exit == 0
    assert sorted(tree(project.root / "corpus")) == ["g/a.txtar", "g/group.toml"]
    assert project.run().entry("g/a")["golden"] == "recorded"
    assert project.conform("unpack", "corpus/g/a.txtar", report=False).exit == 0
    (project.root / "corpus/g/group.toml").unlink()
    assert tree(project.root) == before


def test_pack_names_each_file_that_it_cannot_hold_and_changes_nothing(project):
    files = {"bin": b"\0\n", "latin": b"\xe9\n", "run": "#!x\n", "mark": "-- a --\n"}
    folder = project.entry("a", "echo hi\n", "hi\n", files=files)
    (folder / "link").symlink_to("run")
    (folder / "hollow").mkdir()
    before = tree(project.root)
    ran = project.conform("pack", "a", report=False)
    assert (ran.exit, tree(project.root)) == (1, before)
    assert all(f"corpus/a/{name}: " in ran.stdout for name in (*files, "link", "hollow"))


@pytest.fixture(scope="module")
def unfit(tmp_path_factory):
    """The project, its files before a review, and that review."""
    project = Project(tmp_path_factory.mktemp("unfit"))
    for name, script in {"marker": "echo '-- a --'", "binary": "printf '\\0\\n'"}.items():
        project.write(f"corpus/{name}.txtar", README + BODY.replace("echo hi", script))
    return project, tree(project.root), project.run("--bless")


@pytest.mark.parametrize("name", ["marker", "binary"])
def test_bless_refuses_what_an_archive_cannot_hold(unfit, name):
    project, before, ran = unfit
    why = "an archive cannot hold golden/main.stdout"
    assert why in str(ran.findings(name)) and why in ran.stdout
    assert (ran.exit, tree(project.root)) == (1, before)


def test_new_makes_one_file_where_that_fits(project):
    project.config(SH + MAIN_STEP)
    about = ("--guards", "#1", "--method", "by the rules", "--from")
    fits, binary = project.write("../bug.sh", "echo hi\n"), project.write("../b.sh", b"\0")
    for name, source in (("g/a", fits), ("g/b/", fits), ("g/c", binary)):
        assert project.conform("new", name, *about, source, report=False).exit == 0
    names = {each.name for each in (project.root / "corpus/g").iterdir()}
    assert names == {"a.txtar", "b", "c", "group.toml"}
    assert bless(project, "g/a").exit == 0


PIECES = [b"-- ", b" --", b"a", b"\n", b"\r\n", b" ", b"\xef\xbb\xbf", b"\xff"]


def texts(pieces):
    picks = st.binary(max_size=pieces)
    return picks.map(lambda numbers: b"".join(PIECES[n % len(PIECES)] for n in numbers))


@given(st.dictionaries(st.sampled_from(["", "a", "b c", "d/--"]), texts(8)))
def test_what_an_archive_can_hold_is_read_back(files):
    files = {"": b""} | {n: data for n, data in files.items() if not txtar.why_not(n, data)}
    archive = txtar.edited(files[""], {name: data for name, data in files.items() if name})
    assert {each.name: each.data for each in txtar.members(archive)} == files


@given(texts(30))
def test_an_edit_of_any_archive_leaves_the_other_members(archive):
    before = [(each.name, each.data) for each in txtar.members(archive)]
    after = [(each.name, each.data) for each in txtar.members(txtar.edited(archive, {"z": b"1\n"}))]
    assert after == [*before, ("z", b"1\n")]


def test_a_member_that_a_folder_would_pass_over_is_not_unpacked(project):
    project.write("corpus/a.txtar", f"{README}{BODY}-- golden/main.files/desktop.ini --\nx\n")
    refused = project.conform("unpack", "a", report=False)
    assert (refused.exit, "desktop.ini" in refused.output) == (1, True)
    assert project.run().codes() == ["golden-mismatch"]


def test_a_member_that_git_would_ignore_is_not_unpacked(project):
    project.write("corpus/a.txtar", f"{README}{BODY}-- main.log --\nx\n")
    project.write(".gitignore", "*.log\n")
    project.commit()
    assert "main.log" in project.conform("unpack", "a", report=False).output
    assert project.run().exit == 0
