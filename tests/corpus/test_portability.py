"""One corpus for every system: names and line ends."""

import pytest

from conform.common.paths_in_text import with_aliases
from support import MAIN_STEP, SH, Project

CRLF = "printf 'a\\r\\nb\\r\\n'"
NAMES = [
    ["CON"],
    ["sub/nul.txt"],
    ["a:b"],
    ["end."],
    ["why?"],
    ["a.c", "A.c"],
    ["d/x", "D/y"],
    ["\u00e9", "e\u0301"],
]


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    """One check before each entry gets the first of its names, and one after."""
    project = Project(tmp_path_factory.mktemp("names"))
    for number, names in enumerate(NAMES):
        files = dict.fromkeys(["console", "x.con", *names[1:]], "")
        project.entry(f"e{number}", "echo hi", "hi\n", files=files)
    before = project.conform("check")
    for number, names in enumerate(NAMES):
        project.entry(f"e{number}", files={names[0]: ""})
    return before, project.conform("check")


@pytest.mark.linux
@pytest.mark.parametrize("number", range(len(NAMES)))
def test_check_warns_of_a_name_that_another_system_cannot_hold(checks, number):
    before, after = checks
    assert before.warnings() == []
    folder = f"corpus/e{number}"
    codes = {each["code"] for each in after.report["warnings"] if each["path"] == folder}
    assert (after.exit, codes) == (0, {"unportable-name"})


@pytest.mark.linux
@pytest.mark.parametrize("ids", [["g/a", "G/b"], ["aux"]])
def test_ids_count_too(project, ids):
    for name in ids:
        project.entry(name, "echo hi", "hi\n")
    assert project.conform("check").warnings() == ["unportable-name"]


@pytest.mark.linux
def test_only_a_normaliser_hides_a_cr_here(project):
    project.config(SH + "[defaults]\ncrlf_as_lf = true\n" + MAIN_STEP)
    project.entry("golden", CRLF, "a\nb\n")
    project.entry("expect", CRLF, toml=MAIN_STEP + 'expect = [{ equals = "a\\nb\\n" }]')
    ran = project.run()
    for name in ("golden", "expect"):
        assert "[[normalize]]" in ran.findings(name)[0]["help"]
    project.config(SH + "[[normalize]]\npattern = '\\r$'\nreplace = ''\n" + MAIN_STEP)
    assert project.run().exit == 0


@pytest.mark.parametrize(
    ("path", "printed", "read"),
    [
        ("C:/src/ox", r"c:\src\ox\lib\new.c:3: a\b", r"[SOURCE]/lib/new.c:3: a\b"),
        ("C:/src/ox", r'{"at": "C:/src/ox/a\nb"}', r'{"at": "[SOURCE]/a\nb"}'),
        ("C:/src/ox", r"C:\src\oxide", r"C:\src\oxide"),
        ("/src/ox", r"/src/ox\a", r"[SOURCE]\a"),
        ("/private/var/ox", "/var/ox/a /private/var/ox/b", "[SOURCE]/a [SOURCE]/b"),
    ],
)
def test_how_other_systems_spell_a_path(path, printed, read):
    assert with_aliases(printed.encode(), ((path.encode(), b"[SOURCE]"),)).decode() == read
