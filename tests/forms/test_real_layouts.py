"""Layouts of real suites: answers in headers, marked pairs, and new cases in an adopted suite."""

from itertools import product

import pytest

from blessing import bless
from forms import lint
from forms.suites import codes_in, one_suite, statuses_in, with_suites
from support import MAIN_STEP, SH, Project

HEADERS = """match = '**/*.test'
split = '^#:(?: Okay| (?P<codes>.+))?$'
main = 'main.x'
[refusal]
args = '{file}'
[entries.'**']
golden = { 'main.stdout' = '' }
"""
# A second case's header and text, and its findings.
NUMBERED = {
    "okay": ("Okay", "fine", []),
    "two-codes": ("E1 E1:3", "bad\nfine\nbad", []),
    "a-column": ("E1 E1:3:7", "bad\nfine\nbad", ["bad-entry"]),
    "not-okay": ("Okay", "bad", ["golden-mismatch", "wrong-exit"]),
    "wrong-line": ("E1:2", "bad\nfine", ["extra-code", "missing-code"]),
    "one-more": ("E1", "bad\nbad", ["extra-code"]),
}


RESTS = {"alone": "", "followed": "#: Okay\nfine\n"}
WITH_CASE_0 = {
    f"{text}-{name}.test": f"{text}\n{rest}"
    for text in ("fine", "bad")
    for name, rest in RESTS.items()
}
WITH_HEADERS = {
    f"d/{name}.test": f"#: Okay\nfine\n#: {header}\n{text}\n"
    for name, (header, text, _) in NUMBERED.items()
}
MARKED = "match = '*.in.x'\ngolden.'main.stdout' = '{stem}.out.x'"
PAIRS = {"a.in.x": "say hi\n", "a.out.x": "hi\n", "b.c.out.x": "ho\n"}
SUITES = {
    "numbered": (HEADERS, WITH_HEADERS),
    "case-0": (HEADERS, WITH_CASE_0 | {"b.test": "\n#: Okay\nfine\n"}),
    "marked": (MARKED, PAIRS | {"b.c.in.x": "say hi\n"}),
    "orphan": (MARKED, PAIRS),
    "misspelt": ("match = '*.x'\n[entries.'*']\ngolden.'mian.stdout' = ''", {"a.x": ""}),
}


@pytest.fixture(scope="module")
def suites(tmp_path_factory):
    return with_suites(tmp_path_factory, SUITES)


@pytest.fixture(scope="module")
def ran(suites):
    return suites.run()


@pytest.fixture(scope="module")
def review(suites):
    return suites.run("--bless", "numbered")


@pytest.mark.parametrize("name", NUMBERED)
def test_a_header_states_the_codes_of_a_numbered_case(ran, review, name):
    assert [ran.codes(f"numbered/d/{name}.test/{n}") for n in (1, 2)] == [[], NUMBERED[name][2]]
    assert "needs-review" not in review.codes()


def test_a_stem_lacks_the_whole_ending_that_match_spells(ran):
    assert statuses_in(ran, "marked") == {"a.in.x": "passed", "b.c.in.x": "failed"}
    assert codes_in(ran, "orphan") == ["orphan-golden"]


def test_adopt_finds_marked_pairs_and_a_linters_status(project):
    project.config(SH)
    for name, status in (("a", 0), ("b", 1)):
        project.write(f"suite/{name}_input.sh", f"echo {name}; exit {status}\n")
        project.write(f"suite/{name}_expected.sh", f"{name}\n")
    ran = project.conform("adopt", "suite")
    assert ran.statuses == {"suite/a_input.sh": "passed", "suite/b_input.sh": "passed"}
    assert "1 case exits with 1" in ran.stdout


def test_new_adds_a_case_to_a_suite_that_has_no_built_in_annotations(project):
    project.config(SH)
    project.write("suite/a.sh", "echo a\n")
    project.write("suite/a.out", "a\n")
    project.conform("adopt", "suite")
    project.write("report.sh", "echo $1\n")
    words = ("--from", "report.sh", "--guards", "#12", "--args", "b")
    assert project.conform("new", "suite/[b]", *words, report=False).exit == 0
    project.write("suite/[b].out", "b\n")
    ran = project.run("--guards", "#12")
    assert ran.statuses == {"suite/[b].sh": "passed"}


def test_new_names_the_group_file_that_holds_a_todo(project):
    project.config(SH)
    project.write("corpus/suite/group.toml", "[cases]\nmatch = '*.sh'\n[[step]]\nargs = '{file}'\n")
    project.write("report.sh", "echo a\n")
    made = project.conform("new", "suite/b", "--from", "report.sh", report=False)
    assert "replace each TODO in corpus/suite/group.toml" in made.stdout


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    table = "match = '*.test'\nsplit = '^---$'\nmembers.'^>$' = 'golden/main.stdout'\n"
    files = {"a.test": "say a\n---\nsay b\n>\nb\n"}
    project = with_suites(tmp_path_factory, {"case-0": (table, files)})
    step = "[[step]]\nname = 'main'\nargs = 'main.x'\ncrlf_as_lf = true"
    files = {"main.x": "say new\nsay kept\r .\n"}
    project.entry("crlf", stdout="old\nkept\r\n", toml=step, files=files)
    assert bless(project).exit == 0
    return project


def test_a_golden_with_crlf_keeps_it_in_a_bless(blessed):
    assert blessed.read("corpus/crlf/golden/main.stdout") == b"new\nkept\r\n"


def test_reduce_keeps_the_diagnostic_that_only_the_base_prints(project):
    lint.set_up(project)
    base = project.write("../base", lint.TOOL.replace("/^bad/", "/^ ?bad/"))
    project.entry("big", files={"main.x": "top\n bad\nmid\nbad #~ error[E1]\nend\n"})
    assert project.conform("reduce", "big", "--to", "small", "--base-command", base).exit == 0
    assert project.conform("witness", "small", "--base-command", base).exit == 0


@pytest.mark.parametrize("rest", RESTS)
@pytest.mark.parametrize(("text", "status"), [("fine", "passed"), ("bad", "failed")])
def test_text_before_the_first_numbered_case_is_run(ran, text, status, rest):
    assert ran.statuses[f"case-0/{text}-{rest}.test/0"] == status
    assert "case-0/b.test/0" not in ran.statuses


def test_bless_gives_case_0_its_answer(blessed):
    assert blessed.read("suite-case-0/a.test") == b"say a\n>\na\n---\nsay b\n>\nb\n"


def test_a_later_provenance_keeps_what_an_earlier_one_says(project):
    tables = """match = '*.x'
[entries.'*']
golden.'main.stdout' = ''
provenance = { class = 'words.more', method = 'by a table' }
[entries.'a.x']
provenance = { guards = '#12' }
"""
    one_suite(project, tables, {"a.x": "fine\n"})
    project.write("classes.toml", lint.CLASS + lint.CLASS.replace("kept", "more"))
    assert project.run("--class", "words.more", "--guards", "#12").statuses == {"g/a.x": "passed"}


ENTRIES = {
    "inline": "entries = { 'a.sh' = { extra_args = 'a' } }\n",
    "dotted": "entries.'a.sh'.extra_args = 'a'\n",
    "table": "[entries]\n'a.sh' = { extra_args = 'a' }\n",
    "crlf": "[entries.'a.sh']\r\nextra_args = 'a'\r\n",
}
ARGUMENTS = {"further": "b", "whole": "{file} b"}
KEPT = "# Kept.\ncases = { match = '*.sh', golden.'run.stdout' = '{stem}.out' }\n"


@pytest.fixture(scope="module")
def added_to(tmp_path_factory):
    """The project with a new case in each group, and its run."""
    project = Project(tmp_path_factory.mktemp("entries"))
    project.config(SH)
    project.write("report.sh", "echo $*\n")
    rest = "[[step]]\nname = 'run'\nargs = '{file}'\n[provenance]\nmethod = 'sh'\nfeature = 'sh'"
    for way, args in product(ENTRIES, ARGUMENTS):
        group = f"{way}-{args}"
        project.write(f"corpus/{group}/group.toml", KEPT + ENTRIES[way] + rest)
        project.write(f"corpus/{group}/a.sh", "echo $*\n")
        words = ("--from", "report.sh", "--guards", "#12", "--args", ARGUMENTS[args])
        assert project.conform("new", f"{group}/b", *words, report=False).exit == 0
        for name in "ab":
            project.write(f"corpus/{group}/{name}.out", f"{name}\n")
    return project, project.run()


@pytest.mark.parametrize("way", ENTRIES)
@pytest.mark.parametrize("args", ARGUMENTS)
def test_new_adds_to_entries_however_they_are_written(added_to, way, args):
    project, ran = added_to
    assert statuses_in(ran, f"{way}-{args}") == {"a.sh": "passed", "b.sh": "passed"}
    assert project.read(f"corpus/{way}-{args}/group.toml").startswith(KEPT.encode())


@pytest.mark.parametrize(
    "tables",
    [
        "entries.'a.x'.exit = 0\nlocks = 'all'\n",
        "[entries.'a.x']\nexit = 0\n[defaults]\ntimeout = 9\n[entries.'*']\nextra_args = 'old'\n",
    ],
)
@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_new_only_appends_to_a_group_file(project, tables, bom, newline):
    project.config(SH)
    text = f"{bom}cases.match = '*.x'\nstep = [{{ name = 'a', args = '{{file}}' }}]\n{tables}"
    group = project.write("corpus/g/group.toml", text.replace("\n", newline).encode())
    project.write("corpus/g/a.x", "")
    words = ("--from", "corpus/g/a.x", "--guards", "#12", "--method", "sh", "--args", "new")
    assert project.conform("new", "g/b", *words, report=False).exit == 0
    text += '\n[entries."b.x"]\nextra_args = "new"\n'
    text += '\n[entries."b.x".provenance]\nguards = "#12"\nmethod = "sh"\n'
    assert group.read_bytes() == text.replace("\n", newline).encode()


def test_an_archive_among_cut_files_gets_their_steps(project):
    project.config(SH)
    project.write(
        "corpus/g/group.toml",
        """cases = { match = '*.test', split = '^---$' }
step = [{ name = 'parse', args = '-n {file}' }, { name = 'check', args = '{file}' }]
entries.'**'.golden.'check.stdout' = "hi\\n"
""",
    )
    project.write("corpus/g/a.test", "---\necho hi\n")
    project.write("report.sh", "echo hi\n")
    words = ("--from", "report.sh", "--guards", "#1", "--method", "by sh")
    new = {"g/plain": (), "g/whole": ("--args", "-e {file}"), "g/further": ("--args", "more")}
    for name, args in new.items():
        assert project.conform("new", name, *words, *args, report=False).exit == 0
    assert project.run(*new).statuses == dict.fromkeys(new, "passed")


def test_new_gives_a_case_the_whole_ending(tmp_path_factory):
    globs = {"star": "*.in.x", "one": "?.in.x", "set": "[ab].in.x"}
    golden, files = (
        "golden.'main.stdout' = '{stem}.out.x'",
        {"a.in.x": "say hi\n", "a.out.x": "hi\n"},
    )
    suites = {group: (f"match = '{glob}'\n{golden}", files) for group, glob in globs.items()}
    project = with_suites(tmp_path_factory, suites)
    project.write("report.x", "say ho\n")
    for group in globs:
        assert project.conform("new", f"{group}/b", "--from", "report.x", report=False).exit == 0
        project.write(f"suite-{group}/b.out.x", "ho\n")
    names = [f"{group}/{stem}.in.x" for group in globs for stem in "ab"]
    assert project.run().statuses == dict.fromkeys(names, "passed")


def test_reduce_follows_an_assertion_and_keeps_the_settings_of_a_case(project):
    tables = """match = '*.x'
[entries.'big.x']
provenance = { guards = '#12' }
step = [{ name = 'main', args = '{file}', stdout = 'ignore', expect = [{ equals = "hi\\n" }] }]
"""
    one_suite(project, tables, {"big.x": "top\nsay hi\nend\n"})
    base = project.write("../base", lint.TOOL)
    project.write("tool", lint.BUGGY)
    ran = project.conform("reduce", "g/big.x", "--to", "g/small", "--base-command", base)
    assert ran.exit == 0
    assert project.read("suite/small.x").split() == [b"say", b"hi"]
    assert project.run("--guards", "#12").statuses == {"g/big.x": "failed", "g/small.x": "failed"}


def test_new_adds_a_refusal_beside_headers(project):
    one_suite(project, HEADERS, {"a.test": "#: Okay\nfine\n"})
    project.write("report.x", "bad\n")
    words = ("--from", "report.x", "--refuses", "E1")
    assert project.conform("new", "g/b", *words, report=False).exit == 0
    assert project.run().statuses == {"g/a.test/1": "passed", "g/b": "passed"}


def test_an_implied_golden_that_no_step_reads_is_named(ran):
    assert "no step reads the `mian.stdout` that [entries] gives" in ran.stdout


def test_outside_a_group_of_cases_a_new_step_is_named_main(project):
    project.config(f"{SH}[[step]]\nname = 'check'\nargs = 'main.sh'\n")
    assert project.conform("new", "a/", "--args", "-c true", report=False).exit == 0
    assert b'name = "main"' in project.read("corpus/a/entry.toml")


@pytest.mark.parametrize(
    "entries", ["[entries.'b.x']\nexit = 1\n", "entries = { 'b.x' = { exit = 1 } }\n"]
)
def test_new_leaves_a_table_that_already_has_the_name(project, entries):
    project.config(SH)
    text = f"cases.match = '*.x'\nstep = [{{ name = 'a', args = '{{file}}' }}]\n{entries}"
    group = project.write("corpus/g/group.toml", text)
    project.write("corpus/g/a.x", "")
    words = ("--from", "corpus/g/a.x", "--guards", "#12", "--method", "sh")
    made = project.conform("new", "g/b", *words, report=False)
    assert "error[already-exists]" in made.stdout + made.stderr
    assert made.exit == 2
    assert group.read_text() == text
    assert not group.with_name("b.x").exists()


@pytest.mark.parametrize("step", [MAIN_STEP, ""])
def test_an_entry_with_codes_is_told_when_a_step_is_not_inherited(project, step):
    project.config(f"{SH}{step}\n[refusal]\npattern = '^(?P<code>E1)'\n")
    project.entry("a", files={"main.sh": "echo E1 >&2; exit 1\n", "refuses.txt": "E1\n"})
    ran = project.run()
    assert ran.codes() == ["bad-entry"]
    assert ("inherits no [[step]]" if step else '`args = "{file}"`') in ran.stdout
    project.config(f"{SH}{step}\n[refusal]\npattern = '^(?P<code>E1)'\nargs = '{{file}}'\n")
    assert project.run().exit == 0


def test_reduce_says_when_a_step_spells_the_name_of_its_case(project):
    tables = """match = '*.x'
[entries.'big.x']
step = [{ name = 'main', args = 'big.x' }]
golden.'main.stdout' = "hi\\n"
"""
    one_suite(project, tables, {"big.x": "top\nsay hi\nend\n"})
    before = project.read("corpus/g/group.toml")
    base = project.write("../base", lint.TOOL)
    project.write("tool", lint.BUGGY)
    ran = project.conform("reduce", "g/big.x", "--to", "g/small", "--base-command", base)
    assert ran.codes() == ["cannot-reduce"]
    assert "write `{file}` there" in ran.stdout + ran.stderr
    assert project.read("corpus/g/group.toml") == before
    assert not (project.root / "suite/small.x").exists()
