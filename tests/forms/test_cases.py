"""Cases in place, whole or cut from a file."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blessing import bless
from conform.common import globs
from conform.corpus.cases.cutting import Cutter
from conform.corpus.reading import parse_toml
from conform.model.schema.cases import Cases
from forms import lint
from support import Project, tree

PAIRS = 'match = "**/*.x"\ngolden."main.stdout" = "{stem}.out"\n'
GOOD = {"a.x": "say hi\n", "a.out": "hi\n"}
CUT = r"""match = "*.test"
split = '^\[case (?P<name>\w+)\]$'
main = "main.x"
members = { '^\[file (.+)\]$' = '\1', '^\[out\]$' = 'golden/main.stdout' }
marker = '^\[\w'
comment = '^--'
escape = '^\\(?=\[)|^--(?=--)'
"""


@pytest.mark.parametrize(
    ("table", "files", "code"),
    [
        (PAIRS, {"b.x": "say hi\n"}, "no-golden"),
        (PAIRS, {"d/b.out": "hi\n"}, "orphan-golden"),
        (
            PAIRS.replace('"{stem}', '"out/{file}'),
            {"out/a.x.out": "", "out/b.x.out": ""},
            "orphan-golden",
        ),
        (PAIRS.replace('"**/*.x"', '["*.x", "*.y"]'), {}, "bad-entry"),
        (PAIRS.replace("**/*.x", "*"), {}, "bad-entry"),
        (PAIRS.replace("{stem}", "a"), {"b.x": ""}, "bad-entry"),
        (PAIRS.replace("{stem}", "../{stem}"), {}, "bad-entry"),
        (PAIRS.replace("{stem}", "{name}"), {}, "bad-entry"),
        (PAIRS.replace("main.stdout", "stdout.main"), {}, "bad-entry"),
        (PAIRS.replace("main.", "mian."), {}, "orphan-golden"),
        (PAIRS + 'with = "../tool"', {}, "bad-entry"),
        (PAIRS + 'with = "{stem}.inn"', {}, "unread-setting"),
        (PAIRS + '[entries."b*"]\nexit = 1', {}, "bad-entry"),
        (PAIRS + "marker = 'x'", {}, "bad-entry"),
        ("", {}, "bad-entry"),
    ],
)
def test_what_looks_like_a_check_and_is_none(project, table, files, code):
    lint.suite(project, table, GOOD | files)
    ran = project.conform("check")
    assert code in ran.codes() and ran.exit == 1


def test_an_excluded_name_has_no_orphan(project):
    lint.suite(project, PAIRS + 'exclude = "slow/**"', GOOD | {"slow/b.out": "", "notes.txt": ""})
    assert project.run().statuses == {"g/a.x": "passed"}


def test_the_copy_has_only_the_case_and_what_it_takes_and_steps_start_beside_it(project):
    table = (
        PAIRS
        + """with = ["{stem}.*", "../lib"]
[entries."d/*"]
step = [{ name = "main", shell = "lint {file}; cat; pwd; find .. -type f | sort", stdin = "{stem}.in" }]
"""
    )
    listing = "hi\nin\n[WORK]/d\n../d/a b.in\n../d/a b.x\n../lib/deep/c\n"
    files = {"d/a b.x": "say hi\n", "d/a b.in": "in\n", "d/other": "", "lib/deep/c": ""}
    lint.suite(project, table, files | {"d/a b.out": listing})
    assert project.run().exit == 0


@pytest.mark.parametrize("name", ["a.x", "a.out"])
def test_a_link_must_stay_inside(project, name):
    lint.suite(project, PAIRS, GOOD)
    outside = (project.root / "suite" / name).rename(project.root / "outside")
    (project.root / "suite" / name).symlink_to(outside)
    assert project.run().codes() == ["bad-entry"]


def test_a_later_table_wins_key_by_key_and_may_imply_the_answer(project):
    tables = """
[entries."*"]
golden = { "main.stdout" = "true\\n" }
exit = 1
[entries."ok*"]
exit = 0
"""
    files = {"ok.x": "say true\n", "ok2.x": "say no\n", "ok3.x": "say no\n", "ok3.out": "no\n"}
    lint.suite(project, PAIRS + tables, files | {"z.x": "say true\n"})
    ran = project.run()
    assert [ran.codes(name) for name in ran.statuses] == [
        [],
        ["golden-mismatch"],
        [],
        ["wrong-exit"],
    ]
    assert "needs-allow" in bless(project, "g/ok2.x", allow=()).codes()
    assert bless(project, "g/ok2.x").exit == 0 and project.read("suite/ok2.out") == b"no\n"


def test_a_file_among_a_groups_own_cases_is_never_passed_over(project):
    lint.set_up(project)
    project.write("corpus/g/group.toml", lint.GROUP.replace('from = "{source}/suite"', "") + PAIRS)
    for name, text in (GOOD | {"d/b.x": "say hi\n", "d/b.out": "hi\n", "d/c.xx": ""}).items():
        project.write(f"corpus/g/{name}", text)
    project.entry("g/folder", stdout="hi\n", toml="step = [{ name = 'main', args = 'm.x' }]")
    project.write("corpus/g/folder/m.x", "say hi\n")
    ran = project.run()
    assert ran.codes() == ["loose-file"]
    assert ran.statuses.keys() == {"g/a.x", "g/d/b.x", "g/d/c.xx", "g/folder"}


def test_goldens_by_configuration(project):
    configs = "[[config]]\nname = 'p'\n[[config]]\nname = 'q'\n"
    lint.suite(project, PAIRS.replace("{stem}", "{stem}.{config}"), {"a.x": "say hi\n"}, configs)
    assert bless(project).exit == project.run().exit == 0
    assert sorted(tree(project.root / "suite")) == ["a.p.out", "a.q.out", "a.x"]


def test_bless_removes_only_what_it_recorded(project):
    lint.suite(project, PAIRS, {"a.x": "say hi\n", "b.x": "say hi\n", "c.out": "mine\n"})
    bless(project)
    (project.root / "suite/b.x").unlink()
    assert bless(project).codes() == ["orphan-golden"]
    assert sorted(tree(project.root / "suite")) == ["a.out", "a.x", "c.out"]
    assert list(tree(project.root / "corpus/g/.blessed")) == ["a.x.toml"]


def test_two_branches_that_bless_different_cases_merge(project):
    cases = "".join(f"[case {name}]\nsay {name}\n[out]\nold\n\n" for name in "ab")
    lint.suite(project, CUT, {"all.test": cases})
    project.commit()
    for name in "ab":
        project.git("checkout", "-q", "-b", name, "main")
        bless(project, f"g/all.test/{name}")
        project.commit()
    project.git("merge", "-q", "a")
    assert project.run().exit == 0


def test_editing_one_case_leaves_the_others_cached(project):
    lint.suite(project, PAIRS, GOOD | {"b.x": "say hi\n", "b.out": "hi\n"})
    project.commit()
    project.run("--cache")
    project.write("suite/b.x", "say hi\n\n")
    assert [each["cached"] for each in project.run("--cache").report["entries"]] == [True, False]


def test_subject_at_puts_the_subject_where_scripts_look(project):
    table = 'match = "*.t"\ndialect = "cram"\nsubject_at = "build/tool"'
    lint.suite(project, table, {"a.t": "  $ $TESTDIR/build/tool --version\n  lint 1\n"})
    assert project.run().exit == 0


UNREAD = ["[case a-b]\nsay hi\n", "[outt]\n", "[out]\n", "[file ../x]\n", "[case a]\n"]


@pytest.fixture(scope="module")
def with_unread_lines(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("unread"))
    files = {f"{n}.test": "[case a]\nsay hi\n[out]\nhi\n" + text for n, text in enumerate(UNREAD)}
    lint.suite(project, CUT, files)
    return project.run()


@pytest.mark.parametrize("number", range(len(UNREAD)))
def test_a_line_that_no_pattern_reads_is_rejected(with_unread_lines, number):
    places = [(each["path"], each["line"]) for each in with_unread_lines.findings()]
    assert (f"suite/{number}.test", 5) in places
    assert len(places) == len(UNREAD)


def test_bless_adds_a_member_and_keeps_comments_and_escapes(project):
    first = "[case a]\nsay --x\n-- why\nsay [y]\n"
    second = "\n-- Next.\n[case b]\nsay 1\nsay 3\n[out]\n1\n-- odd\n2\n"
    lint.suite(project, CUT, {"all.test": first + second})
    assert bless(project).exit == project.run().exit == 0
    blessed = first + "[out]\n----x\n\\[y]\n" + second.replace("2\n", "3\n")
    assert project.read("suite/all.test").decode() == blessed


def test_new_makes_a_case_with_its_provenance(project):
    lint.set_up(project)
    project.write("corpus/g/group.toml", lint.FORMS["annotated"][2]["corpus/g/group.toml"])
    source = project.write("../bug.x", "bad\nsay hi\n")
    about = ("--guards", "#1", "--method", "by the rules", "--from", source)
    assert "conform run g/b.x" in project.conform("new", "g/b", *about, report=False).stdout
    assert bless(project).exit == 0
    lines = ["bad  #~ error[E1]: a bad line", "say hi", "#~ guards: #1", "#~ method: by the rules"]
    assert project.read("corpus/g/b.x").decode().splitlines() == [*lines, "#~ stdout: hi"]


LINES = st.sampled_from(["[case a]", "[case b]", "[out]", "[file f]", "-- c", "x", "", "\\[y]"])
OUTPUT = st.lists(st.sampled_from(["x", "", "[out]", "--", "y z"]), max_size=5)


@given(st.lists(LINES, max_size=12), st.sampled_from(["\n", "\r\n"]), OUTPUT)
def test_an_edited_member_is_read_back_and_the_rest_stay(lines, newline, output):
    cutter = Cutter(parse_toml(CUT, "", Cases, "bad-entry")[0], "main.x", ())
    data = newline.join(["[case a]", *lines]).encode()
    new = "".join(f"{line}\n" for line in [*output, "end"]).encode()

    def read(data):
        sections = cutter.sections(data).items()
        return {(case, name): m.data for case, each in sections for name, m in each.members.items()}

    section = cutter.sections(data)["a"]
    edited = cutter.edited(section, {"golden/main.stdout": new}) + data[len(section.data) :]
    assert read(edited) == read(data) | {("a", "golden/main.stdout"): new}


@given(st.text("ab.[]!-", min_size=1, max_size=4), st.text("ab.*?[]!-", min_size=1, max_size=5))
def test_a_glob_of_one_name_agrees_with_fnmatch(name, glob):
    assert glob == "." or globs.names(name, [glob]) == fnmatchcase(name, glob)


def test_a_path_with_brackets_selects_its_case(project):
    lint.suite(project, 'match = "*.x"', {"a[1].x": "#~ clean\n", "a1.x": "#~ clean\n"})
    assert project.run("suite/a[1].x").statuses == {"g/a[1].x": "passed"}


def test_the_goldens_of_two_tables_add_up(project):
    tables = """
        [entries."*.x"]
        golden."main.files/out" = "never written"
        [entries."a.x"]
        golden."main.stdout" = "hi\\n"
    """
    lint.suite(project, f'match = "*.x"{tables}', {"a.x": "say hi\n"})
    assert project.run().codes() == ["golden-mismatch"]


def test_a_path_is_not_taken_for_the_text_of_a_golden(project):
    table = """match = "*.x"
        golden."main.stdout" = "{stem}.ok"
        [entries."a.x"]
        golden."main.stdout" = "{stem}.ok2"
    """
    lint.suite(project, table, {"a.x": "say hi\n", "a.ok": "hi\n"})
    assert project.run().codes() == ["unread-setting"]
