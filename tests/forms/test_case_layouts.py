"""Where a case's steps start, what it is given, and what holds if it states nothing."""

import pytest

from support import SH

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


def plant(project, table, files, config=SH):
    project.config(config)
    project.write("corpus/g/group.toml", ABOUT + table.replace("]\n", ']\nfrom = "{root}/s"\n', 1))
    for name, text in files.items():
        project.write(f"s/{name}", text.encode())


def bless(project):
    digest = project.run("--bless").report["details"]["digest"]
    allowed = "new,pinned,empty"
    return project.run("--bless", "--accept", digest, "--reason", "it is meant", "--allow", allowed)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (". ./lib.sh\n> lib greet.inc\n> out\nhi\n", []),
        ("echo hi\n> out\nhi\n> end\nA remark.\n", []),
        ("echo hi\n> out\nhi\n> end\n#~ exit: 3\n", ["bad-entry"]),
        ("> lib greet.inc\necho ho\n> out\n", ["bad-entry"]),
        ("> lib gone.inc\n> out\n", ["bad-entry"]),
        ("> lib ../conform.toml\n> out\n", ["bad-entry"]),
        ("> lib greet.inc\n> lib greet.inc\n> out\n", ["bad-entry"]),
        ("> lib annotated.inc\n> out\n", ["unread-file"]),
    ],
)
def test_lines_that_include_a_file_or_close_a_member(project, text, codes):
    files = {"a.test": f"= a\n{text}", "greet.inc": "echo hi\n", "annotated.inc": "#~ exit: 3\n"}
    plant(project, CUT + MEMBERS + RULE, files)
    assert project.run().codes("g/a.test/a") == codes


def test_the_cache_notices_a_change_to_an_included_file(project):
    files = {"a.test": "= a\n. ./lib.sh\n> lib greet.inc\n> out\nhi\n", "greet.inc": "echo hi\n"}
    plant(project, CUT + MEMBERS, files)
    assert project.run("--cache").exit == 0
    project.write("s/greet.inc", "echo ho\n")
    assert project.run("--cache").codes() == ["golden-mismatch"]


def test_a_bless_closes_the_member_that_it_adds(project):
    plant(
        project, CUT + MEMBERS, {"a.test": "= a\necho hi\n= b\necho ho\n> out\nhi\n> end\nWhy.\n"}
    )
    assert bless(project).exit == 0
    new = b"= a\necho hi\n> out\nhi\n> end\n= b\necho ho\n> out\nho\n> end\nWhy.\n"
    assert project.read("s/a.test") == new


def test_a_blank_first_line_is_trimmed_and_so_never_blessed(project):
    text = "= a\necho hi\n> out\n\nhi\n= b\necho; echo hi\n> out\nhi\n"
    plant(project, CUT + "trim = true\n" + MEMBERS, {"a.test": text})
    ran = project.run("--bless")
    assert (ran.codes("g/a.test/a"), ran.codes("g/a.test/b")) == ([], ["golden-mismatch"])


def test_a_section_can_be_excluded(project):
    table = CUT + 'exclude = "*/*-skip"\n' + MEMBERS
    plant(project, table, {"a.test": "= a\necho hi\n> out\nhi\n= b-skip\nfalse\n"})
    assert project.run().statuses == {"g/a.test/a": "passed"}


@pytest.mark.parametrize(("cwd", "said"), [(".", "d/a.sh"), ("run", "../d/a.sh"), ("d", "a.sh")])
def test_steps_start_in_cwd_and_goldens_stay_beside_their_case(project, cwd, said):
    table = f"""[cases]
match = "d/*.sh"
cwd = "{cwd}"
with = ["{{stem}}.in", "{{from}}/lib/*"]
golden = {{ "main.stdout" = "{{stem}}.out" }}
[[step]]
name = "main"
args = "{{file}}"
stdin = "{{stem}}.in"
"""
    script = 'echo $0; cat - "$(dirname $0)/../lib/word"\n'
    files = {
        "d/a.sh": script,
        "d/a.in": "one\n",
        "lib/word": "two\n",
        "d/a.out": f"{said}\none\ntwo\n",
    }
    plant(project, table, files)
    assert project.run().statuses == {"g/d/a.sh": "passed"}


@pytest.mark.parametrize(
    ("unstated", "script", "codes"),
    [
        ("rejected", "true", ["no-golden"]),
        ("clean", "true", []),
        ("clean", "echo hi", ["golden-mismatch"]),
        ("clean", "exit 1", ["wrong-exit"]),
        ("unchanged", "cat $0", []),
        ("unchanged", "true", ["golden-mismatch"]),
    ],
)
def test_a_case_that_states_no_answer(project, unstated, script, codes):
    plant(project, f'[cases]\nmatch = "*.sh"\nunstated = "{unstated}"\n', {"a.sh": f"{script}\n"})
    assert project.run().codes() == codes


def test_an_input_that_must_stay_unchanged_holds_no_wildcard(project):
    table = '[cases]\nmatch = "*.sh"\nunstated = "unchanged"\n[defaults]\nstdout = "wildcard"\n'
    plant(project, table, {"a.sh": "cat $0 # v[..]\n"})
    project.write("s/b.sh", "sed '$s/v.*/vx/' $0\n# v[..]\n")
    assert project.run().statuses == {"g/a.sh": "passed", "g/b.sh": "failed"}
