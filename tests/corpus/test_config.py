"""Finding conform.toml, and what is wrong with one."""

import pytest

from support import MAIN_STEP, SH, conform


@pytest.mark.parametrize("start", [".", "src/deep", "conformance/corpus/a"])
def test_it_is_found_from_below_and_beside(project, start):
    project.entry("a", "echo hi", "hi\n")
    top = project.root.parent
    project.root.rename(top / "conformance")
    (top / "src/deep").mkdir(parents=True)
    assert conform("list", cwd=top / start, report=False).stdout == "a\n"


def test_the_nearest_wins_and_then_the_plain_one(project):
    for folder, entry in (("", "outer"), ("sub/", "plain"), ("sub/conformance/", "nested")):
        project.write(f"{folder}conform.toml", SH)
        project.write(f"{folder}corpus/{entry}/file", "")
    assert project.conform("-C", "sub", "list").stdout == "plain\n"


def test_places_and_commands_work_from_where_the_user_stands(project):
    project.entry("a", "echo no", "hi\n")
    ran = conform("-C", "project", "run", cwd=project.root.parent)
    assert "--> project/corpus/a/golden/main.stdout" in ran.stdout
    assert "repeat: conform -C project run a\n" in ran.stdout


def test_none_is_bad_usage(tmp_path):
    ran = conform("run", cwd=tmp_path)
    assert (ran.exit, ran.report["error"]["code"]) == (2, "bad-config")
    assert "conform init" in ran.stderr


def test_a_byte_order_mark_and_crlf_change_nothing(project):
    project.config(("\ufeff" + SH + MAIN_STEP).replace("\n", "\r\n"))
    project.entry("a", "echo hi", "hi\n")
    assert project.run().exit == 0


BAD = {
    "empty": ("", ["`format` is missing", "`subject` is missing"]),
    "syntax": (SH + "[[step]\n", ["not valid TOML", "conform.toml:5"]),
    "utf-16": (SH.encode("utf-16"), ["not UTF-8", "save it as UTF-8"]),
    "large": (SH + "#" * (1 << 20), ["1 MiB"]),
    "later-format": (SH.replace("2", "3") + "novel = 1\n", ["upgrade conform"]),
    "huge-format": (SH.replace("2", "0x" + "f" * 5000), ["too large"]),
    "no-source": (SH + "source = 'gone'\n", ["gone is not a folder"]),
    "values": (
        SH + "crash = ['(']\n[sandbox]\nnetwork = 'off'\n[subjects.b]\ncommand = []\n",
        ["not a regular expression", "allow, deny, proxy", "names no program"],
    ),
    "all-at-once": (
        "format = 2\n[subject]\ncommand = 'sh'\nbiuld = []\n[subjects.b]\ncommand = 'sh'\n"
        "[[step]]\nname = 'a'\n[refusal]\npattern = '(?P<cod>E)'\n[defaults]\nname = 'x'\n",
        ["`build`?", "[subject] mentions", "[subjects.b]", "either `args`", "`cod`", "a `name`"],
    ),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_one_stops_the_run_with_all_its_faults(project, name):
    text, said = BAD[name]
    project.config(text)
    project.entry("a", "echo hi", "hi\n")
    ran = project.run()
    assert (ran.exit, ran.codes(), ran.statuses) == (2, ["bad-config"], {})
    assert [each for each in said if each not in ran.stderr] == []


def test_a_guess_at_a_misspelt_key_adds_no_second_fault(project):
    project.entry("e", "echo hi", "hi\n", toml=MAIN_STEP + 'time = "soon"')
    (finding,) = project.run().findings()
    assert "unknown key `time`" in finding["message"]
