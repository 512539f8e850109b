"""The cache and a witness share one question: what does this entry depend on?"""

import venv

import pytest

from prove import calc
from support import MAIN_STEP, README, Project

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


def name_of(how):
    return "".join(letter if letter.isalpha() else "-" for letter in how)


def with_own_data(text, how):
    """Each case has its own folder of data, so that none is noticed for the sake of another."""
    return text.replace("data", f"data-{name_of(how)}")


def write_words(project, cases, word, top="."):
    for how in cases:
        project.write(f"{top}/data-{name_of(how)}/word", word)


def result(ran, how):
    entries = ran.report["entries"]
    (entry,) = (each for each in entries if each["id"].startswith(f"g/{name_of(how)}/"))
    return entry


def codes(ran, how):
    return ran.codes(result(ran, how)["id"])


def add_readers(project):
    for how, (keys, files) in READERS.items():
        group = f"g/{name_of(how)}"
        if keys is None:
            text = '  $ "$CONFORM_SUBJECT" double 4; cat "$TOP/data/word"\n  8\n  hi\n'
            settings = TRANSCRIPTS + 'defaults.env.TOP = "{source}"'
            project.write(f"corpus/{group}/group.toml", settings)
            project.write(f"corpus/{group}/a.t", with_own_data(text, how))
        else:
            toml = f'[[step]]\nname = "main"\n{with_own_data(keys, how)}'
            own = {name: with_own_data(text, how) for name, text in files.items()}
            project.entry(f"{group}/reader", stdout="8\nhi\n", toml=toml, files=own)


@pytest.fixture(scope="module")
def cached_readers(tmp_path_factory):
    """A first run, a second, and one after the data changed."""
    project = Project(tmp_path_factory.mktemp("readers"))
    project.write(".gitignore", "data-*\n")
    calc.history(project)
    write_words(project, READERS, "hi\n")
    add_readers(project)
    first, second = project.run("--cache"), project.run("--cache")
    write_words(project, READERS, "wrong\n")
    return first, second, project.run("--cache")


@pytest.mark.parametrize("how", READERS)
def test_the_cache_sees_a_file_that_git_ignores(cached_readers, how):
    first, second, changed = cached_readers
    assert first.exit == 0
    is_known = "cd" not in how and "dirname" not in how
    assert result(second, how)["cached"] == is_known
    assert (changed.exit, result(changed, how)["status"]) == (1, "failed")


OPENER = calc.knowing({"show": 'cat "$DATA$2"'})
CASE = 'provenance = { guards = "#7", method = "by rule" }\ncases = { match = "*.x", golden."main.stdout" = "{stem}.out" }\n'
BY_NAME = {
    "stem": 'shell = "$CONFORM_SUBJECT show {source}/data/{stem}"',
    "stem in a variable": 'args = "show"\nenv.DATA = "{source}/data/{stem}"',
    "value": 'args = "show"\nenv.DATA = "word.x"\n'
    '[[variant]]\nname = "v"\nvalues = ["word"]\nenv.DATA = "{source}/data/{value}"',
    "a folder in a variable": 'args = "show /word"\nenv.DATA = "{source}/data"',
    "the source in a variable": 'args = "show /data/word"\nenv.DATA = "{source}"',
}


WITH_PLACEHOLDERS = ["stem", "stem in a variable", "value"]


def add_cases(project, cases, top="{source}"):
    for how in cases:
        keys = with_own_data(BY_NAME[how], how).replace("{source}", top)
        group = f"corpus/g/{name_of(how)}"
        project.write(f"{group}/group.toml", f'{CASE}[[step]]\nname = "main"\n{keys}')
        for file in ("word.x", "word.out"):
            project.write(f"{group}/{file}", "hi\n")


@pytest.fixture(scope="module")
def changed_cases(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cases"))
    calc.history(project)
    project.write("tool", OPENER)
    add_cases(project, WITH_PLACEHOLDERS, "{source}/..")
    write_words(project, WITH_PLACEHOLDERS, "hi\n", "..")
    assert project.run("--cache").exit == 0
    write_words(project, WITH_PLACEHOLDERS, "wrong\n", "..")
    return project.run("--cache")


@pytest.mark.parametrize("how", WITH_PLACEHOLDERS)
def test_the_cache_sees_a_file_whose_path_has_a_placeholder(changed_cases, how):
    assert (changed_cases.exit, result(changed_cases, how)["status"]) == (1, "failed")
    assert changed_cases.entry("double")["cached"]


@pytest.mark.parametrize("as_script", [False, True])
def test_the_cache_sees_a_changed_package_of_a_python_subject(project, tmp_path, as_script):
    venv.create(tmp_path / "env", symlinks=True)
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


def test_a_kept_build_is_for_one_set_of_variables_and_compilers(project):
    line, builds = calc.counted_build(project)
    project.write(".gitignore", "built\n")
    calc.history(project, calc.TOOL, calc.VERSION + line)
    compiler = project.write("../bin/cc", "#!/bin/sh\n")
    env = {"PATH": f"{compiler.parent}:/usr/bin:/bin"}

    def builds_after_a_witness():
        ran = project.conform("witness", "double", "--base", "base", env=env)
        assert ran.codes() == ["not-a-witness"]
        return builds()

    first = builds_after_a_witness()
    env["SSH_TTY"] = "/dev/pts/9"
    assert builds_after_a_witness() == first
    compiler.write_text("#!/bin/sh\n# Another release.\n")
    assert builds_after_a_witness() == 2 * first
    env["CFLAGS"] = "-O0"
    assert builds_after_a_witness() == 3 * first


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


FINDERS = {
    "an import": ("{python} -B {source}/data/check.py", "data/words/__init__.py"),
    "a loop and a suffix": ("for w in word; do cat {source}/data/$w.txt; done", "data/word.txt"),
    "a glob": ("cat {source}/globbe?/word.txt", "globbed/word.txt"),
}
"""A line of shell, and the file that it finds."""


def write_found_files(project, text):
    for how, (_, file) in FINDERS.items():
        project.write(with_own_data(file, how), text)


@pytest.fixture(scope="module")
def witnessed(tmp_path_factory):
    """All these entries pass here. Only their data differs on the base, and not the subject."""
    project = Project(tmp_path_factory.mktemp("witnessed"))
    for how in (*READERS, *BY_NAME):
        project.write(f"data-{name_of(how)}/other", "")
    project.write(with_own_data("data/check.py", "an import"), "import words\n")
    write_found_files(project, "print('old')\n")
    calc.history(project, OPENER, calc.VERSION, new=OPENER + "# A comment.\n")
    write_words(project, [*READERS, *BY_NAME], "hi\n")
    write_found_files(project, "print('new')\n")
    add_readers(project)
    add_cases(project, BY_NAME)
    for how, (line, _) in FINDERS.items():
        keys = f'shell = "$CONFORM_SUBJECT double 4; {with_own_data(line, how)}"'
        toml = f'[[step]]\nname = "main"\n{keys}\nexpect = [{{ contains = "new" }}]'
        project.entry(f"g/{name_of(how)}/finder", toml=toml)
    ran = project.conform("witness", "g", "--base", "base")
    assert {each["here"]["status"] for each in ran.report["details"]["witnesses"]} == {"passed"}
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])
    return ran


@pytest.mark.parametrize("how", READERS)
def test_a_file_that_the_base_lacks_makes_no_witness(witnessed, how):
    assert codes(witnessed, how) == ["no-evidence"]


@pytest.mark.parametrize("how", BY_NAME)
def test_data_that_only_the_subject_opens_makes_no_witness(witnessed, how):
    assert codes(witnessed, how) == ["no-evidence"]


@pytest.mark.parametrize("how", FINDERS)
def test_a_change_to_what_a_script_finds_by_itself_makes_no_witness(witnessed, how):
    assert codes(witnessed, how) == ["no-evidence"]
