"""The cache and a witness share one question: what does this entry depend on?"""

import subprocess
import sys

import pytest

from prove import calc
from support import MAIN_STEP, README

TRANSCRIPTS = 'provenance = { guards = "#7", method = "by rule" }\ncases = { match = "*.t", dialect = "cram" }\n'
READERS = {
    "a path": ('shell = "$CONFORM_SUBJECT double 4; cat {source}/data/word"', {}),
    "a folder": ('shell = "$CONFORM_SUBJECT double 4; cp -r {source}/data .; cat data/word"', {}),
    "a loop": (
        'shell = "$CONFORM_SUBJECT double 4; for w in word; do cat {source}/data/$w; done"',
        {},
    ),
    "by dirname": (
        'shell = "$CONFORM_SUBJECT double 4; cat $(dirname {source}/calc)/data/word"',
        {},
    ),
    "after cd": ('shell = "$CONFORM_SUBJECT double 4; cd {source} && cat data/word"', {}),
    "a variable": (
        'shell = "$CONFORM_SUBJECT double 4; cat $TOP/data/word"\nenv.TOP = "{source}"',
        {},
    ),
    "a script": (
        'run = "sh go.sh"\nenv.TOP = "{source}"',
        {"go.sh": '"$CONFORM_SUBJECT" double 4; cat "${TOP}/data/word"'},
    ),
    "a script's cd": (
        'run = "sh go.sh"\nenv.TOP = "{source}"',
        {"go.sh": '"$CONFORM_SUBJECT" double 4; cd "$TOP"; cat data/word'},
    ),
    "a transcript": (None, {}),
}


def add_reader(project, how):
    keys, files = READERS[how]
    project.write("data/word", "hi\n")
    if keys is None:
        project.write("corpus/reader/group.toml", TRANSCRIPTS + 'defaults.env.TOP = "{source}"')
        project.write(
            "corpus/reader/a.t",
            '  $ "$CONFORM_SUBJECT" double 4; cat "$TOP/data/word"\n  8\n  hi\n',
        )
    else:
        project.entry(
            "reader", stdout="8\nhi\n", toml=f'[[step]]\nname = "main"\n{keys}', files=files
        )


@pytest.mark.parametrize("how", READERS)
def test_a_file_that_the_base_lacks_makes_no_witness(project, how):
    project.write("data/other", "")
    calc.history(project, calc.TOOL, calc.VERSION)
    add_reader(project, how)
    ran = project.conform("witness", "reader", "--base", "base")
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


@pytest.mark.parametrize("how", READERS)
def test_the_cache_sees_a_file_that_git_ignores(project, how):
    project.write(".gitignore", "data\n")
    calc.history(project)
    add_reader(project, how)
    assert project.run("--cache").exit == 0
    is_known = "cd" not in how and "dirname" not in how
    assert project.run("--cache", "reader").report["entries"][0]["cached"] == is_known
    project.write("data/word", "wrong\n")
    assert project.run("--cache", "reader").exit == 1


OPENER = calc.TOOL.replace("esac", 'show) cat "$DATA$2" ;;\nesac')
CASE = 'provenance = { guards = "#7", method = "by rule" }\ncases = { match = "*.x", golden."main.stdout" = "{stem}.out" }\n'
BY_NAME = {
    "stem": 'shell = "$CONFORM_SUBJECT show {source}/data/{stem}"',
    "stem in a variable": 'args = "show"\nenv.DATA = "{source}/data/{stem}"',
    "value": 'args = "show"\nenv.DATA = "word.x"\n'
    '[[variant]]\nname = "v"\nvalues = ["word"]\nenv.DATA = "{source}/data/{value}"',
    "a folder in a variable": 'args = "show /word"\nenv.DATA = "{source}/data"',
    "the source in a variable": 'args = "show /data/word"\nenv.DATA = "{source}"',
}


def add_case(project, how):
    project.write("corpus/g/group.toml", f'{CASE}[[step]]\nname = "main"\n{BY_NAME[how]}')
    for file in ("data/word", "corpus/g/word.x", "corpus/g/word.out"):
        project.write(file, "hi\n")


@pytest.mark.parametrize("how", BY_NAME)
def test_data_that_only_the_subject_opens_makes_no_witness(project, how):
    project.write("data/other", "")
    calc.history(project, OPENER, calc.VERSION)
    project.write("tool", OPENER + "# A comment.\n")
    add_case(project, how)
    assert project.run("g").exit == 0
    ran = project.conform("witness", "g", "--base", "base")
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


@pytest.mark.parametrize("how", ["stem", "stem in a variable", "value"])
def test_the_cache_sees_a_file_whose_path_has_a_placeholder(project, how):
    calc.history(project)
    project.write("tool", OPENER)
    add_case(project, how)
    group = project.root / "corpus/g/group.toml"
    group.write_text(group.read_text().replace("{source}/data", "{source}/../data"))
    project.write("../data/word", "hi\n")
    project.run("--cache", "g")
    project.write("../data/word", "wrong\n")
    assert project.run("--cache", "g").exit == 1


@pytest.mark.parametrize("as_script", [False, True])
def test_the_cache_sees_a_changed_package_of_a_python_subject(project, tmp_path, as_script):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "words.py").write_text("WORD = 'hi'")
    python = tmp_path / "env/bin/python"
    project.write("tool", f"#!{python}\nimport words; print(words.WORD)")
    command = "{source}/tool" if as_script else f"{python} {{source}}/tool"
    project.config(f'format = 2\n[subject]\ncommand = "{command}"\n{MAIN_STEP}')
    project.entry("a", stdout="hi\n")
    project.run("--cache")
    assert project.run("--cache").entry("a")["cached"]
    (packages / "words.py").write_text("WORD = 'wrong'")
    assert project.run("--cache").exit == 1


@pytest.mark.parametrize("change", ["CFLAGS", "cc"])
def test_a_kept_build_is_for_one_set_of_variables_and_compilers(project, change):
    line, builds = calc.counted_build(project)
    project.write(".gitignore", "built\n")
    calc.history(project, config=calc.VERSION + line)
    compiler = project.write("../bin/cc", "#!/bin/sh\n")
    env = {"PATH": f"{compiler.parent}:/usr/bin:/bin"}

    def builds_after_a_witness():
        assert project.conform("witness", "double", "--base", "base", env=env).exit == 0
        return builds()

    first = builds_after_a_witness()
    env["SSH_TTY"] = "/dev/pts/9"
    assert builds_after_a_witness() == first
    if change == "cc":
        compiler.write_text("#!/bin/sh\n# Another release.\n")
    else:
        env[change] = "-O0"
    assert builds_after_a_witness() == 2 * first


def test_shards_that_ran_two_states_of_another_subject_do_not_merge(project, tmp_path):
    other = project.write("../other/tool", calc.TOOL).parent
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        project.git(*words, cwd=other)
    calc.history(
        project, config='[subjects.other]\nsource = "../other"\ncommand = "{source}/tool"\n'
    )
    project.entry(
        "by-other",
        stdout="8\n",
        readme=README,
        toml='step = [{ name = "main", args = "double 4", subject = "other" }]',
    )
    for number in (1, 2):
        project.conform(
            "run", "--shard", f"{number}/2", "--json", tmp_path / str(number), report=False
        )
        project.write("../other/tool", calc.TOOL + "# Edited.\n")
    assert project.conform("merge", tmp_path / "1", tmp_path / "2").codes() == ["bad-shards"]


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("{python} -B {source}/t/check.py", "t/words/__init__.py"),
        ("for w in word; do cat {source}/data/$w.txt; done", "data/word.txt"),
        ("cat {source}/dat?/word.txt", "data/word.txt"),
    ],
)
def test_a_change_to_what_a_script_finds_by_itself_makes_no_witness(project, line, file):
    project.write("t/check.py", "import words\n")
    project.write(file, "print('old')\n")
    calc.history(project, calc.TOOL, calc.VERSION)
    project.write(file, "print('new')\n")
    step = f'[[step]]\nname = "main"\nshell = "$CONFORM_SUBJECT double 4; {line}"\n'
    project.entry("reader", toml=step + 'expect = [{ contains = "new" }]', stdout=None)
    assert project.run("reader").exit == 0
    ran = project.conform("witness", "reader", "--base", "base")
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])
