"""Cases in place, whole or cut from a file."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blessing import accept, bless
from conform.common import globs
from conform.corpus.cases.cutting import Cutter
from conform.corpus.reading import parse_toml
from conform.model.schema.cases import Cases
from forms import lint
from forms.suites import codes_in, findings_in, install, one_suite, statuses_in, with_suites
from support import tree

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


# A table, the files beside the good ones, and the finding.
NO_CHECKS = {
    "no-answer": (PAIRS, {"b.x": "say hi\n"}, "no-golden"),
    "no-case": (PAIRS, {"d/b.out": "hi\n"}, "orphan-golden"),
    "no-case-apart": (
        PAIRS.replace('"{stem}', '"out/{file}'),
        {"out/a.x.out": "", "out/b.x.out": ""},
        "orphan-golden",
    ),
    "idle-glob": (PAIRS.replace('"**/*.x"', '["*.x", "*.y"]'), {}, "bad-entry"),
    "golden-as-case": (PAIRS.replace("**/*.x", "*"), {}, "bad-entry"),
    "one-golden": (PAIRS.replace("{stem}", "a"), {"b.x": ""}, "bad-entry"),
    "golden-outside": (PAIRS.replace("{stem}", "../{stem}"), {}, "bad-entry"),
    "placeholder": (PAIRS.replace("{stem}", "{name}"), {}, "bad-entry"),
    "no-stream": (PAIRS.replace("main.stdout", "stdout.main"), {}, "bad-entry"),
    "no-step": (PAIRS.replace("main.", "mian."), {}, "orphan-golden"),
    "with-outside": (PAIRS + 'with = "../tool"', {}, "bad-entry"),
    "with-nothing": (PAIRS + 'with = "{stem}.inn"', {}, "unread-setting"),
    "idle-table": (PAIRS + '[entries."b*"]\nexit = 1', {}, "bad-entry"),
    "idle-marker": (PAIRS + "marker = 'x'", {}, "bad-entry"),
    "no-match": ("", {}, "bad-entry"),
}


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    suites = {name: (table, GOOD | files) for name, (table, files, _) in NO_CHECKS.items()}
    return with_suites(tmp_path_factory, suites).conform("check")


@pytest.mark.parametrize("name", NO_CHECKS)
def test_what_looks_like_a_check_and_is_none(checked, name):
    assert NO_CHECKS[name][2] in codes_in(checked, name) and checked.exit == 1


TAKING = """with = ["{stem}.*", "../lib"]
[entries."d/*"]
step = [{ name = "main", shell = "lint {file}; cat; pwd; find .. -type f | sort", stdin = "{stem}.in" }]
"""
TAKEN = {
    "d/a b.x": "say hi\n",
    "d/a b.in": "in\n",
    "d/a b.out": "hi\nin\n[WORK]/d\n../d/a b.in\n../d/a b.x\n../lib/deep/c\n",
    "d/other": "",
    "lib/deep/c": "",
}
TWO_TABLES = """match = "*.x"
[entries."*.x"]
golden."main.files/out" = "never written"
[entries."a.x"]
golden."main.stdout" = "hi\\n"
"""
PATH_AS_TEXT = """match = "*.x"
golden."main.stdout" = "{stem}.ok"
[entries."a.x"]
golden."main.stdout" = "{stem}.ok2"
"""
LATER_TABLES = """
[entries."*"]
golden = { "main.stdout" = "true\\n" }
exit = 1
[entries."ok*"]
exit = 0
"""
UNDER_TABLES = {
    "ok.x": "say true\n",
    "ok2.x": "say no\n",
    "ok3.x": "say no\n",
    "ok3.out": "no\n",
    "z.x": "say true\n",
}
UNREAD = ["[case a-b]\nsay hi\n", "[outt]\n", "[out]\n", "[file ../x]\n", "[case a]\n"]
SUITES = {
    "unread": (
        CUT,
        {f"{n}.test": "[case a]\nsay hi\n[out]\nhi\n" + text for n, text in enumerate(UNREAD)},
    ),
    "later": (PAIRS + LATER_TABLES, UNDER_TABLES),
    "excluding": (PAIRS + 'exclude = "slow/**"', GOOD | {"slow/b.out": "", "notes.txt": ""}),
    "taking": (PAIRS + TAKING, TAKEN),
    "link-a.x": (PAIRS, GOOD),
    "link-a.out": (PAIRS, GOOD),
    "subject-at": (
        'match = "*.t"\ndialect = "cram"\nsubject_at = "build/tool"',
        {"a.t": "  $ $TESTDIR/build/tool --version\n  lint 1\n"},
    ),
    "two-tables": (TWO_TABLES, {"a.x": "say hi\n"}),
    "path-as-text": (PATH_AS_TEXT, {"a.x": "say hi\n", "a.ok": "hi\n"}),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = with_suites(tmp_path_factory, SUITES)
    for name in GOOD:
        path = project.root / f"suite-link-{name}" / name
        path.symlink_to(path.rename(project.root / f"outside-{name}"))
    return project.run()


def test_an_excluded_name_has_no_orphan(ran):
    assert statuses_in(ran, "excluding") == {"a.x": "passed"}


def test_the_copy_has_only_the_case_and_what_it_takes_and_steps_start_beside_it(ran):
    assert codes_in(ran, "taking") == []


@pytest.mark.parametrize("name", GOOD)
def test_a_link_must_stay_inside(ran, name):
    assert codes_in(ran, f"link-{name}") == ["bad-entry"]


def test_subject_at_puts_the_subject_where_scripts_look(ran):
    assert codes_in(ran, "subject-at") == []


def test_the_goldens_of_two_tables_add_up(ran):
    assert codes_in(ran, "two-tables") == ["golden-mismatch"]


def test_a_path_is_not_taken_for_the_text_of_a_golden(ran):
    assert codes_in(ran, "path-as-text") == ["unread-setting"]


def test_a_later_table_wins_key_by_key(ran):
    codes = [ran.codes(f"later/{name}") for name in statuses_in(ran, "later")]
    assert codes == [[], ["golden-mismatch"], [], ["wrong-exit"]]


def test_an_answer_that_a_table_implies_is_blessed_under_a_label(project):
    one_suite(project, PAIRS + LATER_TABLES, UNDER_TABLES)
    review = project.run("--bless", "g/ok2.x")
    assert "needs-allow" in accept(project, review, allow=()).codes()
    assert accept(project, review).exit == 0 and project.read("suite/ok2.out") == b"no\n"


def test_a_file_among_a_groups_own_cases_is_never_passed_over(project):
    install(project)
    project.write("corpus/g/group.toml", lint.GROUP.replace('from = "{source}/suite"', "") + PAIRS)
    for name, text in (GOOD | {"d/b.x": "say hi\n", "d/b.out": "hi\n", "d/c.xx": ""}).items():
        project.write(f"corpus/g/{name}", text)
    project.entry("g/folder", stdout="hi\n", toml="step = [{ name = 'main', args = 'm.x' }]")
    project.write("corpus/g/folder/m.x", "say hi\n")
    ran = project.run()
    assert ran.codes() == ["loose-file"]
    assert ran.statuses.keys() == {"g/a.x", "g/d/b.x", "g/d/c.xx", "g/folder"}


FIRST_CASE = "[case a]\nsay --x\n-- why\nsay [y]\n"
SECOND_CASE = "\n-- Next.\n[case b]\nsay 1\nsay 3\n[out]\n1\n-- odd\n2\n"
CONFIGS = "[[config]]\nname = 'p'\n[[config]]\nname = 'q'\n"
TO_BLESS = {
    "configs": (PAIRS.replace("{stem}", "{stem}.{config}") + CONFIGS, {"a.x": "say hi\n"}),
    "cut": (CUT, {"all.test": FIRST_CASE + SECOND_CASE}),
}


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """The project after its bless, and what `new` said of the case that it added before that."""
    project = with_suites(tmp_path_factory, TO_BLESS)
    project.write("corpus/g/group.toml", lint.FORMS["annotated"][2]["corpus/g/group.toml"])
    source = project.write("../bug.x", "bad\nsay hi\n")
    about = ("--guards", "#1", "--method", "by the rules", "--from", source)
    made = project.conform("new", "g/b", *about, report=False)
    assert bless(project).exit == project.run().exit == 0
    return project, made


def test_goldens_by_configuration(blessed):
    assert sorted(tree(blessed[0].root / "suite-configs")) == ["a.p.out", "a.q.out", "a.x"]


def test_bless_removes_only_what_it_recorded(project):
    one_suite(project, PAIRS, {"a.x": "say hi\n", "b.x": "say hi\n", "c.out": "mine\n"})
    bless(project)
    (project.root / "suite/b.x").unlink()
    assert bless(project).codes() == ["orphan-golden"]
    assert sorted(tree(project.root / "suite")) == ["a.out", "a.x", "c.out"]
    assert list(tree(project.root / "corpus/g/.blessed")) == ["a.x.toml"]


def test_two_branches_that_bless_different_cases_merge(project):
    cases = "".join(f"[case {name}]\nsay {name}\n[out]\nold\n\n" for name in "ab")
    one_suite(project, CUT, {"all.test": cases})
    project.commit()
    for name in "ab":
        project.git("checkout", "-q", "-b", name, "main")
        bless(project, f"g/all.test/{name}")
        project.commit()
    project.git("merge", "-q", "a")
    assert project.run().exit == 0


def test_editing_one_case_leaves_the_others_cached(project):
    one_suite(project, PAIRS, GOOD | {"b.x": "say hi\n", "b.out": "hi\n"})
    project.commit()
    project.run("--cache")
    project.write("suite/b.x", "say hi\n\n")
    assert [each["cached"] for each in project.run("--cache").report["entries"]] == [True, False]


@pytest.mark.parametrize("number", range(len(UNREAD)))
def test_a_line_that_no_pattern_reads_is_rejected(ran, number):
    places = [(each["path"], each["line"]) for each in findings_in(ran, "unread")]
    assert (f"suite-unread/{number}.test", 5) in places
    assert len(places) == len(UNREAD)


def test_bless_adds_a_member_and_keeps_comments_and_escapes(blessed):
    wanted = FIRST_CASE + "[out]\n----x\n\\[y]\n" + SECOND_CASE.replace("2\n", "3\n")
    assert blessed[0].read("suite-cut/all.test").decode() == wanted


def test_new_makes_a_case_with_its_provenance(blessed):
    project, made = blessed
    assert "conform run g/b.x" in made.stdout
    lines = ["bad  #~ error[E1]: a bad line", "say hi", "#~ guards: #1", "#~ method: by the rules"]
    assert project.read("corpus/g/b.x").decode().splitlines() == [*lines, "#~ stdout: hi"]


LINES = st.sampled_from(["[case a]", "[case b]", "[out]", "[file f]", "-- c", "x", "", "\\[y]"])
OUTPUT = st.lists(st.sampled_from(["x", "", "[out]", "--", "y z"]), max_size=5)
CUTTER = Cutter(parse_toml(CUT, "", Cases, "bad-entry")[0], "main.x", ())


@given(st.lists(LINES, max_size=12), st.sampled_from(["\n", "\r\n"]), OUTPUT)
def test_an_edited_member_is_read_back_and_the_rest_stay(lines, newline, output):
    data = newline.join(["[case a]", *lines]).encode()
    new = "".join(f"{line}\n" for line in [*output, "end"]).encode()

    def read(data):
        sections = CUTTER.sections(data).items()
        return {(case, name): m.data for case, each in sections for name, m in each.members.items()}

    section = CUTTER.sections(data)["a"]
    edited = CUTTER.edited(section, {"golden/main.stdout": new}) + data[len(section.data) :]
    assert read(edited) == read(data) | {("a", "golden/main.stdout"): new}


@given(st.text("ab.[]!-", min_size=1, max_size=4), st.text("ab.*?[]!-", min_size=1, max_size=5))
def test_a_glob_of_one_name_agrees_with_fnmatch(name, glob):
    assert glob == "." or globs.names(name, [glob]) == fnmatchcase(name, glob)


def test_a_path_with_brackets_selects_its_case(project):
    one_suite(project, 'match = "*.x"', {"a[1].x": "#~ clean\n", "a1.x": "#~ clean\n"})
    assert project.run("suite/a[1].x").statuses == {"g/a[1].x": "passed"}
