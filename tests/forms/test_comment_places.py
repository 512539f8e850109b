"""A comment that bless adds leaves the program as it was. The real languages say whether it has."""

import subprocess
import sys

import pytest

from blessing import bless
from support import README, tree

CONFIG = r"""format = 2
[subject]
command = "{source}/tool"
[refusal]
pattern = '^(?P<path>\S+):(?P<line>\d+): (?P<level>\w+): (?P<message>.*)'
"""
TOOL = """#!/bin/sh
exec awk -v f="$1" '/BAD/ { print f ":" NR ": error: " ENVIRON["SAY"] "no"  ENVIRON["END"]; n = 1 } END { exit n }' "$1"
"""
GROUP = """provenance = { guards = "#7", method = "from the rules" }
step = [{ name = "main", args = "{file}" }]
cases = { from = "{source}/suite", match = "*" }
[[annotation]]
"""
LONG = "a line of a long text\n" * 400
PYTHON = [
    'print("""\nBAD\n""")\n',
    f'print("""\n{LONG}BAD\n""")\n',
    'print(4 // 2, """\nBAD\n""")\n',
    "# it's\nprint('''a\"\nBAD''')\n",
    'print("BAD", 1 + \\\n  2)\n',
    'print(1 + \\\n  2, "BAD")\n',
    'print("a\\\nBAD\\\nb")\n',
    'print("#", """BAD\n""", """\nBAD""")\n',
    'print(r"""\\"""\nBAD\n""")\n',
    'print("BAD")',
    '# BAD\n# coding: latin-1\nprint(len("é"))\n',
    'print("""\r\nBAD\r\n""")\r\n',
]
SHELL = [
    "echo BAD \\\n  more\n",
    "echo a \\\n  BAD \\\n  more\n",
    "cat <<EOF\nBAD\nEOF\n",
    "cat <<'BAD'\nit's\nBAD\necho after\n",
    "cat <<-A; cat <<B\n\tone\n\tA\nBAD\nB\n",
    "echo 'one\nBAD\ntwo'\n",
    'echo $# "one\nBAD"\n',
    "echo `echo one\necho BAD`\n",
    'cat <<"END TEXT"\nBAD\nEND TEXT\n',
    "cat <<!\nBAD\n!\n",
    "cat <<EOF\n  EOF\nBAD\nEOF\n",
    "cat <<EOF\nBAD\n",
    "echo $((1 +\nBAD +\n2))\n",
    "#!/bin/echo BAD\n",
]
C = [
    '#include <stdio.h>\n#define A puts("BAD"); \\\n  puts("b")\nint main(void) { A; }\n',
    '#include <stdio.h>\nint main(void) { puts("a\\\nBAD"); }\n',
    '#include <stdio.h>\nint main(void) { putchar(\'"\');\nputs("BAD");\nputs("b"); }\n',
]
PERL = ["print q{\nBAD\n};\n", "print qw(a\nBAD\n);\n", "print <DATA>;\n__DATA__\nBAD\n"]
MAKE = ['X = BAD\nall:\n\t@echo "[$(X)]"\n\techo BAD\n']
JAVASCRIPT = ["console.log(`a\n${`b\nBAD`}\n`)\n", "console.log(/`/.source, `\nBAD\n`)\n"]
INTERPRETERS = {
    "py": [sys.executable, "-S"],
    "sh": ["sh"],
    "js": ["node"],
    "pl": ["perl"],
    "mk": ["make", "-sf"],
}


def output_of(path, language):
    if language == "c":
        program = path.parent.with_name("program")
        subprocess.run(["cc", "-x", "c", path, "-o", program], check=True)
        return subprocess.check_output([program])
    if path.read_bytes().startswith(b"#!"):
        return subprocess.check_output([path])
    return subprocess.check_output([*INTERPRETERS[language], path])


def suite(project, rule, files):
    project.config(CONFIG)
    project.write("tool", TOOL)
    project.write("corpus/g/group.toml", GROUP + rule)
    return [project.write(f"suite/{name}", text.encode()) for name, text in files.items()]


@pytest.mark.parametrize(
    ("language", "endings", "comment", "programs"),
    [
        ("py", ["py", "x"], "#", PYTHON),
        ("sh", ["sh", "x"], "#", SHELL),
        ("c", ["c", "own"], "//", C),
        pytest.param("pl", ["pl"], "#", PERL, marks=pytest.mark.needs("perl")),
        pytest.param("mk", ["mk"], "#", MAKE, marks=pytest.mark.needs("make")),
        pytest.param("js", ["js"], "//", JAVASCRIPT, marks=pytest.mark.needs("node")),
    ],
)
def test_every_program_is_annotated_and_prints_what_it_did(
    project, language, endings, comment, programs
):
    files = {f"{n}.{ending}": text for n, text in enumerate(programs) for ending in endings}
    paths = suite(project, f'comment = "{comment}"', files)
    before = [output_of(path, language) for path in paths]
    assert bless(project).exit == 0
    assert project.run().exit == 0
    assert [output_of(path, language) for path in paths] == before


def test_a_yaml_block_is_a_string(project):
    suite(project, 'comment = "#"', {"a.yaml": "a: |\n  one\n  BAD\nb: 1\n"})
    assert bless(project).exit == 0
    assert b"a: |\n  one\n  BAD\n" in project.read("suite/a.yaml")


def test_a_backslash_in_a_message_does_not_swallow_the_next_line(project):
    (path,) = suite(project, 'comment = "//"', {"a.own": C[2]})
    project.config(CONFIG.replace("[refusal]", "env = { END = ' \\' }\n[refusal]"))
    assert bless(project).exit == 0
    assert output_of(path, "c") == b'"BAD\nb\n'


@pytest.mark.parametrize("program", [C[2], C[2].replace('BAD");', 'BAD"); /* E: old */')])
def test_a_message_that_would_close_its_comment_is_declined(project, program):
    suite(
        project,
        "pattern = '/\\* E: (?P<message>.*) \\*/'\nwrite = '/* E: {message} */'",
        {"a.c": program},
    )
    project.config(CONFIG.replace("[refusal]", "env = { SAY = '*/ ' }\n[refusal]"))
    before = tree(project.root)
    assert "a comment would change the program" in project.run("--bless").output
    assert tree(project.root) == before


@pytest.mark.parametrize("name", ["a.py", "a.x"])
def test_an_annotation_inside_a_string_is_not_removed(project, name):
    suite(project, 'comment = "#"', {name: 'print("a #~ error: b")\n#~ stdout: x\n'})
    assert "a comment would change the program" in project.run("--bless").output


def test_a_removed_annotation_leaves_its_neighbours_apart(project):
    rule = "pattern = '/\\* E: (?P<message>.*?) \\*/'\nwrite = '/* E: {message} */'"
    suite(project, rule, {"a.c": "int/* E: q */x;\n  /* E: q */ int y;\nint BAD; /* E: no */\n"})
    assert bless(project).exit == 0
    assert project.read("suite/a.c") == b"int x;\n  int y;\nint BAD; /* E: no */\n"


@pytest.mark.parametrize("program", ["cat <<EOF\nx\n", "echo a\\\n", "echo a"])
def test_new_leaves_a_reproducer_with_an_open_end_as_it_is(project, program):
    suite(project, 'comment = "#"', {"a.sh": "#~ clean\n"})
    project.write("bug.sh", program)
    assert (
        project.conform("new", "g/b.sh", "--from", "bug.sh", "--guards", "#1", report=False).exit
        == 0
    )
    assert project.read("suite/b.sh") == program.encode()


OWN = "pattern = '# E(?P<up>\\^*): (?P<message>[^\\\\]*)'\n"


def test_a_syntax_that_can_point_up_goes_below_the_string(project):
    suite(project, OWN + "write = '# E{up}: {message}'", {"a.x": PYTHON[0]})
    assert bless(project).exit == 0
    assert project.read("suite/a.x") == b'print("""\nBAD\n""")\n# E^^: no\n'


@pytest.mark.parametrize("program", [PYTHON[0], SHELL[0], SHELL[2], SHELL[-1]])
def test_a_syntax_that_can_stand_only_on_its_line_is_declined(project, program):
    suite(project, OWN + "write = '# E: {message}'", {"a.x": program})
    review = project.run("--bless")
    assert "could change the program" in review.output
    assert "--accept" not in review.output


@pytest.mark.parametrize("form", ["folder", "golden", "member"])
def test_an_input_with_no_annotation_gets_goldens_where_there_is_room_for_them(project, form):
    suite(project, 'comment = "#"', {"a.x": "BAD\n"})
    if form == "folder":
        project.write(
            "corpus/g/group.toml",
            'annotation = [{ comment = "#" }]\nstep = [{ name = "main", args = "a.x" }]',
        )
        project.entry("g/a", readme=README, files={"a.x": "BAD\n"})
    else:
        keys = {
            "golden": 'golden = { "main.stdout" = "{stem}.out", "main.exit" = "{stem}.exit" }',
            "member": "members = { '^== out' = 'golden/main.stdout', '^== exit' = 'golden/main.exit' }, main = 'a.x'",
        }
        project.write(
            "corpus/g/group.toml", GROUP.replace('"*"', f'"*.x", {keys[form]}') + 'comment = "#"'
        )
    assert bless(project).exit == 0
    assert project.run().exit == 0
    assert not any(b"#~" in data for data in tree(project.root).values())
