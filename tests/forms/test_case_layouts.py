"""Where a case's steps start, what it is given, and what holds if it states nothing."""

import pytest

from forms.suites import codes_in, statuses_in
from support import SH, Project

ABOUT = 'provenance = { guards = "#7", method = "from the rules" }\n'
CUT = """[cases]
match = "*.test"
split = '^= (?P<name>.+)'
main = "main.sh"
include = { '^> lib (.+)' = "lib.sh" }
"""
MEMBERS = """[cases.members]
'^> out$' = "golden/main.stdout"
'^> end$' = ""
"""
RULE = '[[annotation]]\ncomment = "#"\n'


def plant(project, table, files, group="g"):
    project.config(SH)
    table = table.replace("]\n", f']\nfrom = "{{root}}/suite-{group}"\n', 1)
    project.write(f"corpus/{group}/group.toml", ABOUT + table)
    for name, text in files.items():
        project.write(f"suite-{group}/{name}", text.encode())


def bless(project):
    digest = project.run("--bless").report["details"]["digest"]
    allowed = "new,pinned,empty"
    return project.run("--bless", "--accept", digest, "--reason", "it is meant", "--allow", allowed)


SECTIONS = {
    "included": (". ./lib.sh\n> lib greet.inc\n> out\nhi\n", []),
    "closed": ("echo hi\n> out\nhi\n> end\nA remark.\n", []),
    "annotation-after-the-end": ("echo hi\n> out\nhi\n> end\n#~ exit: 3\n", ["bad-entry"]),
    "text-after-an-include": ("> lib greet.inc\necho ho\n> out\n", ["bad-entry"]),
    "gone": ("> lib gone.inc\n> out\n", ["bad-entry"]),
    "outside": ("> lib ../conform.toml\n> out\n", ["bad-entry"]),
    "twice": ("> lib greet.inc\n> lib greet.inc\n> out\n", ["bad-entry"]),
    "annotated": ("> lib annotated.inc\n> out\n", ["unread-file"]),
}
INCLUDED = {"greet.inc": "echo hi\n", "annotated.inc": "#~ exit: 3\n"}
# Where the steps start, and the path that the case then has.
STARTS = {"top": (".", "d/a.sh"), "apart": ("run", "../d/a.sh"), "beside": ("d", "a.sh")}
IN_CWD = """[cases]
match = "d/*.sh"
cwd = "CWD"
with = ["{stem}.in", "{from}/lib/*"]
golden = { "main.stdout" = "{stem}.out" }
[[step]]
name = "main"
args = "{file}"
stdin = "{stem}.in"
"""
UNSTATED = {
    "rejected": ("rejected", "true", ["no-golden"]),
    "clean": ("clean", "true", []),
    "prints": ("clean", "echo hi", ["golden-mismatch"]),
    "fails": ("clean", "exit 1", ["wrong-exit"]),
    "unchanged": ("unchanged", "cat $0", []),
    "changed": ("unchanged", "true", ["golden-mismatch"]),
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("layouts"))
    for group, (text, _) in SECTIONS.items():
        plant(project, CUT + MEMBERS + RULE, {"a.test": f"= a\n{text}", **INCLUDED}, group)
    for group, (cwd, said) in STARTS.items():
        files = {
            "d/a.sh": 'echo $0; cat - "$(dirname $0)/../lib/word"\n',
            "d/a.in": "one\n",
            "lib/word": "two\n",
            "d/a.out": f"{said}\none\ntwo\n",
        }
        plant(project, IN_CWD.replace("CWD", cwd), files, group)
    for group, (unstated, script, _) in UNSTATED.items():
        table = f'[cases]\nmatch = "*.sh"\nunstated = "{unstated}"\n'
        plant(project, table, {"a.sh": f"{script}\n"}, group)
    skipping = {"a.test": "= a\necho hi\n> out\nhi\n= b-skip\nfalse\n"}
    plant(project, CUT + 'exclude = "*/*-skip"\n' + MEMBERS, skipping, "excluding")
    table = '[cases]\nmatch = "*.sh"\nunstated = "unchanged"\n[defaults]\nstdout = "wildcard"\n'
    files = {"a.sh": "cat $0 # v[..]\n", "b.sh": "sed '$s/v.*/vx/' $0\n# v[..]\n"}
    plant(project, table, files, "wildcard")
    return project.run()


@pytest.mark.parametrize("group", SECTIONS)
def test_lines_that_include_a_file_or_close_a_member(ran, group):
    assert ran.codes(f"{group}/a.test/a") == SECTIONS[group][1]


@pytest.mark.parametrize("group", STARTS)
def test_steps_start_in_cwd_and_goldens_stay_beside_their_case(ran, group):
    assert statuses_in(ran, group) == {"d/a.sh": "passed"}


@pytest.mark.parametrize("group", UNSTATED)
def test_a_case_that_states_no_answer(ran, group):
    assert codes_in(ran, group) == UNSTATED[group][2]


def test_the_cache_notices_a_change_to_an_included_file(project):
    files = {"a.test": "= a\n. ./lib.sh\n> lib greet.inc\n> out\nhi\n", "greet.inc": "echo hi\n"}
    plant(project, CUT + MEMBERS, files)
    assert project.run("--cache").exit == 0
    project.write("suite-g/greet.inc", "echo ho\n")
    assert project.run("--cache").codes() == ["golden-mismatch"]


def test_a_bless_closes_the_member_that_it_adds(project):
    plant(
        project, CUT + MEMBERS, {"a.test": "= a\necho hi\n= b\necho ho\n> out\nhi\n> end\nWhy.\n"}
    )
    assert bless(project).exit == 0
    new = b"= a\necho hi\n> out\nhi\n> end\n= b\necho ho\n> out\nho\n> end\nWhy.\n"
    assert project.read("suite-g/a.test") == new


def test_a_blank_first_line_is_trimmed_and_so_never_blessed(project):
    text = "= a\necho hi\n> out\n\nhi\n= b\necho; echo hi\n> out\nhi\n"
    plant(project, CUT + "trim = true\n" + MEMBERS, {"a.test": text})
    ran = project.run("--bless")
    assert (ran.codes("g/a.test/a"), ran.codes("g/a.test/b")) == ([], ["golden-mismatch"])


def test_a_section_can_be_excluded(ran):
    assert statuses_in(ran, "excluding") == {"a.test/a": "passed"}


def test_an_input_that_must_stay_unchanged_holds_no_wildcard(ran):
    assert statuses_in(ran, "wildcard") == {"a.sh": "passed", "b.sh": "failed"}
