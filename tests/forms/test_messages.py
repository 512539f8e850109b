"""A refusal that is stated by its message, or recorded by a first bless."""

import pytest

from blessing import accept, bless
from support import MAIN_STEP, README, SH, Project

SAY = "echo 'a.x: division by zero' >&2"
REFUSAL = "[refusal]\npattern = '^(?P<level>error|note)\\[(?P<code>E\\d+)\\]: (?P<message>.*)'\n"
REFUSAL += 'levels = "error"\nargs = "main.sh"\n'
REFUSALS = {
    "one": (f"{SAY}; exit 1", []),
    "highest": ("echo division by zero; exit 125", []),
    "accepted": (SAY, ["wrong-exit"]),
    "not-started": (f"{SAY}; exit 127", ["wrong-exit"]),
    "crash": (f"{SAY}; kill -SEGV $$", ["crashed"]),
    "traceback": (f"{SAY}; echo 'Traceback (most recent call last):'; exit 1", ["crashed"]),
    "other": ("echo Division by zero; exit 1", ["missing-code"]),
    "echoed": ("cat $0; exit 1  # division by zero", ["missing-code"]),
    "own-status": (f"{SAY}; exit 1", ["wrong-exit"]),
}
SPELLINGS = {
    b'\xef\xbb\xbf  "no "x", #1"  \r\n': [],
    b'# Why.\n"no " # A remark.\n"#1"': [],
    b'"no"  # It was "yes"\n': [],
    b'"no "x", #2"\n': ["missing-code"],
    b'"no"\n"yes"\n': ["missing-code"],
    b'" "\n': ["bad-entry"],
    b"no x\n": ["bad-entry"],
    b'"no", "x"\n': ["missing-code"],
    "\u201cno x\u201d\n".encode(): ["bad-entry"],
}


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    """The project, and its run."""
    project = Project(tmp_path_factory.mktemp("messages"))
    for name, (script, _) in REFUSALS.items():
        toml = "exit = 2" if name == "own-status" else None
        project.entry(name, script, toml=toml, files={"refuses.txt": '"division by zero"\n'})
    for number, text in enumerate(SPELLINGS):
        project.entry(f"e{number}", """echo 'no "x", #1'; exit 2""", files={"refuses.txt": text})
    return project, project.run()


def test_a_message_needs_its_text_and_a_status_that_refuses(listed):
    project, ran = listed
    assert {name: ran.codes(name) for name in REFUSALS} == {n: c for n, (_, c) in REFUSALS.items()}
    assert "--accept" not in project.run("--bless", *REFUSALS).stdout


def test_the_ways_to_write_a_message(listed):
    _, ran = listed
    assert [ran.codes(f"e{n}") for n in range(len(SPELLINGS))] == list(SPELLINGS.values())


def test_with_a_pattern_a_message_stands_in_a_diagnostic_that_refuses(project):
    project.config(SH + REFUSAL)
    cases = {
        "both": ("error[E1]: too big", 'E1\n"too big"', []),
        "alone": ("error[E1]: too big", '"too big"', []),
        "quoted": ("error[E1]: no\n 1 | too big", '"too big"', ["missing-code"]),
        "in-the-code": ("error[E1]: no", '"E1"', ["missing-code"]),
        "noted": ("error[E1]: no\nnote[E2]: too big", 'E1\n"too big"', ["missing-code"]),
        "code": ("error[E2]: too big", 'E1\n"too big"', ["extra-code", "missing-code"]),
    }
    for name, (printed, listed, _) in cases.items():
        project.entry(name, f"echo '{printed}'; exit 1", files={"refuses.txt": listed})
    ran = project.run()
    assert {name: ran.codes(name) for name in cases} == {n: c[2] for n, c in cases.items()}
    bless(project, "code")
    assert project.read("corpus/code/refuses.txt") == b'E2\n"too big"'


@pytest.mark.parametrize(
    ("config", "words"), [(MAIN_STEP, "too big"), (REFUSAL, "division by zero")]
)
def test_new_refuses_words_that_cannot_be_codes(project, config, words):
    project.config(SH + config)
    ran = project.conform("new", "a", "--refuses", words, report=False)
    assert ran.exit == 2 and "quote a message" in ran.output
    assert not (project.root / "corpus/a").exists()


def test_a_first_bless_offers_only_the_subjects_own_refusal(project):
    project.config(SH + 'misuse = ["^usage"]\n' + MAIN_STEP)
    for name, script in {
        "refused": f"{SAY}; exit 65",
        "silent": "exit 1",
        "not-found": f"{SAY}; exit 127",
        "crash": f"{SAY}; kill -ABRT $$",
        "misused": "echo usage: sh; exit 2",
    }.items():
        project.entry(name, script)
    project.entry("answered", "echo a; exit 1", "a\n")
    project.entry("helper", "echo a", toml=MAIN_STEP + '[[step]]\nname = "diff"\nrun = "false"')
    review = project.run("--bless")
    assert accept(project, review, ("--allow", "new,empty")).codes().count("needs-allow") == 1
    accept(project, review)
    statuses = {path.parts[-3]: path.read_text() for path in project.root.rglob("*.exit")}
    assert statuses == {"refused": "65\n", "silent": "1\n"}
    project.entry("refused", SAY)
    assert bless(project, "refused").exit == 0
    assert project.read("corpus/refused/golden/main.exit") == b"0\n"


def test_a_status_that_no_annotation_implies_is_offered(project):
    pattern = r"'^(?:(?P<path>\S+):(?P<line>\d+): )?fatal: (?P<message>.*)'"
    project.config(f"{SH}{MAIN_STEP}[refusal]\npattern = {pattern}\n[[annotation]]\ncomment = '#'")
    cases = {"placeless": "fatal: too big", "unread": "nothing that the pattern reads"}
    for name, printed in cases.items():
        project.entry(name, f"echo {printed} >&2; exit 1")
    assert bless(project).exit == project.run().exit == 0
    for name in cases:
        assert project.read(f"corpus/{name}/golden/main.exit") == b"1\n"


def test_an_archive_holds_output_with_no_final_newline(project):
    text = f"{README}-- main.sh (no-eol) --\nprintf a; tail -c1 main.sh\n"
    ends = {"lf": "\n", "crlf": "\r\n"}
    for name, end in ends.items():
        project.write(f"corpus/{name}.txtar", text.replace("\n", end).encode())
    assert bless(project).exit == 0
    for name, end in ends.items():
        path = f"corpus/{name}.txtar"
        archive = project.read(path).decode().replace(end, "\n")
        assert archive.startswith(text) and "-- golden/main.stdout (no-eol) --\nah\n" in archive
        project.write(path, archive.replace("main.sh\n", "main.sh; echo\n").encode())
    ran = project.run()
    assert ran.codes() == ran.codes("lf") == ran.codes("crlf") == ["golden-mismatch"]
    assert bless(project).exit == 0
    for name in ends:
        assert b"-- golden/main.stdout --\nao\n" in project.read(f"corpus/{name}.txtar")
    project.conform("unpack", *ends, report=False)
    for name in ends:
        assert project.read(f"corpus/{name}/main.sh").endswith(b"echo")
