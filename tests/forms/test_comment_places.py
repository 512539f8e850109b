"""A comment that bless adds leaves the program as it was. The real languages say whether it has."""

import subprocess
import sys
from functools import cache

import pytest

from blessing import bless
from forms.suites import findings_in, statuses_in
from support import Project, tree

CONFIG = r"""format = 2
[subject]
command = "{source}/tool"
[refusal]
pattern = '^(?P<path>\S+):(?P<line>\d+): (?P<level>\w+): (?P<message>.*)'
"""
TOOL = """#!/bin/sh
exec awk '/BAD/ { print FILENAME ":" FNR ": error: " ENVIRON["SAY"] "no"  ENVIRON["END"]; n = 1 } END { exit n }' "$@"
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
OWN = "pattern = '# E(?P<up>\\^*): (?P<message>[^\\\\]*)'\n"
HASH, SLASHES = 'comment = "#"', 'comment = "//"'
BLOCK = "pattern = '/\\* E: (?P<message>.*) \\*/'\nwrite = '/* E: {message} */'"
# Each language's endings, its comments and its programs.
LANGUAGES = {
    "py": (["py", "x"], HASH, PYTHON),
    "sh": (["sh", "x"], HASH, SHELL),
    "c": (["c", "own"], SLASHES, C),
    "pl": (["pl"], HASH, PERL),
    "mk": (["mk"], HASH, MAKE),
    "js": (["js"], SLASHES, JAVASCRIPT),
}
PROGRAMS = {
    language: {f"{n}.{ending}": text for n, text in enumerate(programs) for ending in endings}
    for language, (endings, _, programs) in LANGUAGES.items()
}
ROOM_FOR_GOLDENS = {
    "golden": 'golden = { "main.stdout" = "{stem}.out", "main.exit" = "{stem}.exit" }',
    "member": "members = { '^== out' = 'golden/main.stdout', '^== exit' = 'golden/main.exit' }, main = 'a.x'",
}


@pytest.fixture(scope="module")
def output_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")

    @cache
    def run(source, language):
        path = folder / "source"
        path.write_bytes(source)
        path.chmod(0o755)
        if language == "c":
            subprocess.run(["cc", "-x", "c", path, "-o", folder / "program"], check=True)
            return subprocess.check_output([folder / "program"])
        if source.startswith(b"#!"):
            return subprocess.check_output([path])
        return subprocess.check_output([*INTERPRETERS[language], path])

    return run


def suite(project, group, rule, files, start=GROUP):
    project.config(CONFIG)
    project.write("tool", TOOL)
    project.write(f"corpus/{group}/group.toml", start.replace("suite", f"suite-{group}") + rule)
    for name, text in files.items():
        project.write(f"suite-{group}/{name}", text.encode())


def with_variable(setting):
    return GROUP.replace('"{file}"', f'"{{file}}", env.{setting}')


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """The project after its bless, and the run that follows."""
    project = Project(tmp_path_factory.mktemp("blessed"))
    for language, (_, rule, _) in LANGUAGES.items():
        # A language's programs are one case, which is a folder.
        start = GROUP.replace('"{file}"', str(list(PROGRAMS[language]))).replace('"*"', '"*/"')
        files = {f"all/{name}": text for name, text in PROGRAMS[language].items()}
        suite(project, language, f'{rule}\npaths = "*"', files, start)
    suite(project, "yaml", HASH, {"a.yaml": "a: |\n  one\n  BAD\nb: 1\n"})
    suite(project, "backslash", SLASHES, {"a.own": C[2]}, with_variable("END = ' \\'"))
    neighbours = "int/* E: q */x;\n  /* E: q */ int y;\nint BAD; /* E: no */\n"
    suite(project, "neighbours", BLOCK.replace(".*", ".*?"), {"a.c": neighbours})
    suite(project, "up", OWN + "write = '# E{up}: {message}'", {"a.x": PYTHON[0]})
    for form, keys in ROOM_FOR_GOLDENS.items():
        suite(project, form, HASH, {"a.x": "BAD\n"}, GROUP.replace('"*"', f'"*.x", {keys}'))
    project.write(
        "corpus/folder/group.toml",
        'annotation = [{ comment = "#" }]\nstep = [{ name = "main", args = "a.x" }]',
    )
    project.entry("folder/a", files={"a.x": "BAD\n"})
    assert bless(project).exit == 0
    return project, project.run()


@pytest.mark.parametrize(
    "language",
    [
        "py",
        "sh",
        "c",
        pytest.param("pl", marks=pytest.mark.needs("perl")),
        pytest.param("mk", marks=pytest.mark.needs("make")),
        pytest.param("js", marks=pytest.mark.needs("node")),
    ],
)
def test_every_program_is_annotated_and_prints_what_it_did(blessed, output_of, language):
    project, ran = blessed
    assert (ran.exit, statuses_in(ran, language)) == (0, {"all": "passed"})
    for name, text in PROGRAMS[language].items():
        annotated = project.read(f"suite-{language}/all/{name}")
        assert b" error: no" in annotated, name
        assert output_of(annotated, language) == output_of(text.encode(), language), name


def test_a_yaml_block_is_a_string(blessed):
    assert b"a: |\n  one\n  BAD\n" in blessed[0].read("suite-yaml/a.yaml")


def test_a_backslash_in_a_message_does_not_swallow_the_next_line(blessed, output_of):
    assert output_of(blessed[0].read("suite-backslash/a.own"), "c") == b'"BAD\nb\n'


def test_a_removed_annotation_leaves_its_neighbours_apart(blessed):
    assert blessed[0].read("suite-neighbours/a.c") == b"int x;\n  int y;\nint BAD; /* E: no */\n"


def test_a_syntax_that_can_point_up_goes_below_the_string(blessed):
    assert blessed[0].read("suite-up/a.x") == b'print("""\nBAD\n""")\n# E^^: no\n'


@pytest.mark.parametrize("form", ["folder", *ROOM_FOR_GOLDENS])
def test_an_input_with_no_annotation_gets_goldens_where_there_is_room_for_them(blessed, form):
    project, ran = blessed
    assert list(statuses_in(ran, form).values()) == ["passed"]
    for folder in (f"corpus/{form}", f"suite-{form}"):
        assert not any(b"#~" in data for data in tree(project.root / folder).values())


CLOSING = {"new": C[2], "reworded": C[2].replace('BAD");', 'BAD"); /* E: old */')}
IN_A_STRING = {"python": "a.py", "unknown": "a.x"}
ONLY_ON_ITS_LINE = {
    "string": PYTHON[0],
    "continued": SHELL[0],
    "here-document": SHELL[2],
    "shebang": SHELL[-1],
}


@pytest.fixture(scope="module")
def declined(tmp_path_factory):
    """A review that offers nothing and writes nothing."""
    project = Project(tmp_path_factory.mktemp("declined"))
    for group, program in CLOSING.items():
        suite(project, group, BLOCK, {"a.c": program}, with_variable("SAY = '*/ '"))
    for group, name in IN_A_STRING.items():
        suite(project, group, HASH, {name: 'print("a #~ error: b")\n#~ stdout: x\n'})
    for group, program in ONLY_ON_ITS_LINE.items():
        suite(project, group, OWN + "write = '# E: {message}'", {"a.x": program})
    before = tree(project.root)
    review = project.run("--bless")
    assert "--accept" not in review.output
    assert tree(project.root) == before
    return review


def says(review, group, reason):
    return reason in str(findings_in(review, group)) and reason in review.output


@pytest.mark.parametrize("group", CLOSING)
def test_a_message_that_would_close_its_comment_is_declined(declined, group):
    assert says(declined, group, "a comment would change the program")


@pytest.mark.parametrize("group", IN_A_STRING)
def test_an_annotation_inside_a_string_is_not_removed(declined, group):
    assert says(declined, group, "a comment would change the program")


@pytest.mark.parametrize("group", ONLY_ON_ITS_LINE)
def test_a_syntax_that_can_stand_only_on_its_line_is_declined(declined, group):
    assert says(declined, group, "could change the program")


@pytest.mark.parametrize("program", ["cat <<EOF\nx\n", "echo a\\\n", "echo a"])
def test_new_leaves_a_reproducer_with_an_open_end_as_it_is(project, program):
    suite(project, "g", HASH, {"a.sh": "#~ clean\n"})
    project.write("bug.sh", program)
    assert (
        project.conform("new", "g/b.sh", "--from", "bug.sh", "--guards", "#1", report=False).exit
        == 0
    )
    assert project.read("suite-g/b.sh") == program.encode()
