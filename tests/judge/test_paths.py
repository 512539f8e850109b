"""Known paths in output, and the place of the scratch copy."""

import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conform.common.paths_in_text import with_aliases
from corpus.cases import step
from support import SH, git

NAMES = st.text("ab é-_1", min_size=1, max_size=6).map(lambda name: f"x{name}y")
PATHS = st.lists(NAMES, min_size=1, max_size=3).map(lambda names: "/" + "/".join(names))


def replaced(text, path):
    return with_aliases(text.encode(), ((path.encode(), b"[SOURCE]"),)).decode()


@given(PATHS)
def test_a_path_is_replaced_in_each_spelling(path):
    assert replaced(f"at {path}/f:1", path) == "at [SOURCE]/f:1"
    assert replaced(f"-I{path}", path) == "-I[SOURCE]"
    assert replaced(f"cc -isystem{path}/f", path) == "cc -isystem[SOURCE]/f"
    assert replaced(f"file://{quote(path)}/f", path) == "file://[SOURCE]/f"
    assert replaced(json.dumps([f"{path}/f"]), path) == '["[SOURCE]/f"]'


@given(PATHS, st.sampled_from(["/usr{}", "{}z", "lib{}", "{}.old", "~{}", "http:/{}"]))
def test_part_of_another_path_is_left_alone(path, around):
    assert replaced(around.format(path), path) == around.format(path)


def test_a_kept_build_is_replaced_whatever_comes_before_it():
    """Else two revisions would seem to print different things."""
    assert replaced("in/c/conform/builds/1f/f", "/c/conform/builds/1f") == "in[SOURCE]/f"


def test_scratch_paths_have_one_length_and_leave_room_for_a_socket(project):
    project.config(SH + step("stdout = 'ignore'", "expect = [{ stream = 'stderr', count = 0 }]"))
    for name in ("a", "much/longer/name", *map(str, range(40))):
        project.entry(name, f'echo ${{#PWD}} ${{#TMPDIR}} >>"{project.root}/lengths"', toml=step())
        project.write(f"corpus/{name}/golden/main.stdout", "")
    assert project.run().exit == 0
    (lengths,) = set(project.read("lengths").splitlines())
    assert int(lengths.split()[1]) <= len(str(project.temp)) + 16


def test_a_temporary_folder_inside_a_repository_is_named(project):
    project.entry("a", "echo 1", "1\n")
    git(project.temp, "init", "-q")
    assert any("inside the repository" in note for note in project.run().report["notes"])


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("C:\\Tmp\\w\\ is made", "[SOURCE]/ is made"),
        (r"\\?\C:\Tmp\w\a\b", "[SOURCE]/a/b"),
        (r"c:\tmp\w\a", "[SOURCE]/a"),
        (r"[info] C:/Tmp/w\a\b", "[info] [SOURCE]/a/b"),
        (r"C:\Tmp\w\a,\d+", r"[SOURCE]/a,\d+"),
        (json.dumps(["C:\\Tmp\\w\\é\\b"]), json.dumps(["[SOURCE]/é/b"])),
        (json.dumps(["\\\\?\\C:\\Tmp\\w\\"]), '["[SOURCE]/"]'),
        (json.dumps({"p": "C:/Tmp/w/a\nb"}), json.dumps({"p": "[SOURCE]/a\nb"})),
    ],
)
def test_a_windows_path_reads_as_it_does_elsewhere(printed, read):
    assert replaced(printed, "C:/Tmp/w") == read
