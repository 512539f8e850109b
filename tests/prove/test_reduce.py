"""`conform reduce`."""

import signal
import subprocess
import time

import pytest

from forms import lint
from prove import calc, every_form
from support import CONFORM, README, Project, environment, tree

TOOL = r"""#!/bin/sh
printf x >>LOG
set -- $(cat *)
words=" $* "
has() { case $words in *" $1 "*) ;; *) false ;; esac; }
crash() {
    printf 'Traceback (most recent call last):\n  File "tool.py", line %s, in %s\n' "$@"
    echo "KeyError: 'one'"
    exit 1
} >&2
has alpha && has beta && has gamma && crash 4 one
has alpha && crash 5 other
! has hang || exec sleep 60
"""
"""Its two crashes look like Python's, and differ only in their place."""


def filler(size, **lines):
    return "".join(f"{lines.get(f'at{n}', f'word{n}')}\n" for n in range(size))


@pytest.fixture
def crashing(project):
    project.log = project.root.parent / "starts"
    project.write("tool", TOOL.replace("LOG", str(project.log)))
    project.config(
        'format = 2\nsubject.command = "{source}/tool"\n[[step]]\nname = "main"\nargs = []\n'
    )
    text = filler(2000, at17="alpha", at900="beta", at1603="gamma")
    project.entry("big", stdout="", files={"a.txt": text, "b.txt": filler(50)})
    return project


def package(project, name):
    files = tree(project.root / "corpus" / name)
    return {k: v.decode() for k, v in files.items() if k != "README.md" and "golden" not in k}


@pytest.mark.parametrize("jobs", ["1", "8"])
def test_it_keeps_to_the_same_crash_within_250_starts(crashing, jobs):
    before = tree(crashing.root / "corpus/big")
    assert crashing.conform("reduce", "big", "--to", "small", "-j", jobs).exit == 0
    assert package(crashing, "small") == {"a.txt": "alpha\nbeta\ngamma\n"}
    assert len(crashing.log.read_text()) <= 250
    assert tree(crashing.root / "corpus/big") == before
    assert crashing.run("small").codes() == ["crashed"]


def test_it_goes_on_to_blocks_and_pieces_of_lines(crashing):
    text = "if x {\n  f(1, alpha , g(2))\n  beta and gamma\n}\n"
    crashing.entry("big", files={"a.txt": text, "b.txt": ""})
    crashing.conform("reduce", "big", "--to", "small")
    assert package(crashing, "small") == {"a.txt": "alpha\nbeta gamma\n"}


def test_a_hang_in_an_entry_that_has_no_golden_yet(crashing):
    crashing.entry("slow", readme=None, files={"a.txt": filler(3, at1="hang")})
    assert crashing.conform("reduce", "slow", "--to", "s", "--timeout-scale", "0.03").exit == 0
    assert package(crashing, "s") == {"a.txt": "hang\n"}


def test_an_interrupt_leaves_the_smallest_so_far(crashing):
    # The twentieth start waits for the interrupt.
    pause = f"[ $(wc -c <{crashing.log}) -eq 20 ] && exec sleep 60\nset --"
    crashing.write("tool", crashing.read("tool").decode().replace("set --", pause))
    command = [CONFORM, "reduce", "big", "--to", "small", "-j1"]
    with subprocess.Popen(command, cwd=crashing.root, env=environment(**crashing.env)) as process:
        while not crashing.log.exists() or len(crashing.log.read_text()) < 20:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert package(crashing, "small")["a.txt"].count("\n") < 2000
    assert crashing.run("small").codes() == ["crashed"] and not list(crashing.temp.iterdir())


def test_the_script_tests_the_files_in_its_folder(crashing, tmp_path):
    assert crashing.conform("reduce", "big", "--script", "test.sh").exit == 0
    statuses = []
    for text in (None, "gamma beta alpha", "alpha"):
        if text:
            (tmp_path / "a.txt").write_text(f"{text}\n")
        statuses.append(subprocess.call([crashing.root / "test.sh"], cwd=tmp_path))
    assert statuses == [1, 0, 1]


def test_a_wrong_answer_needs_a_base(project):
    lint.set_up(project, tool=lint.TOOL.replace("print $2 }", 'print $2 ($2 == "x" ? "!" : "") }'))
    right = project.write("../right", lint.TOOL)
    project.entry(
        "big", stdout="", files={"main.x": filler(12, at3="say y", at9="say x", at11="odd")}
    )
    assert project.conform("reduce", "big", "--to", "small").codes() == ["cannot-reduce"]
    assert not (project.root / "corpus/small").exists()
    assert project.conform("reduce", "big", "--to", "small", "--base-command", right).exit == 0
    assert package(project, "small") == {"main.x": "say x\n"}


def test_an_unmet_annotation_keeps_its_line_and_gains_no_other_fault(project):
    text = filler(30, at4="bad #~ error", at9="fine thing", at10="#~^ error[E2]")
    lint.suite(project, 'match = "*.x"', {"big.x": text})
    assert project.conform("reduce", "g/big.x", "--to", "g/small").exit == 0
    assert project.read("suite/small.x") == b"fine thing\n#~^ error[E2]\n"


@pytest.fixture(scope="module")
def reduced_forms(tmp_path_factory):
    """For each form the new entry's name and its reduction, and then one run of them all."""
    project = Project(tmp_path_factory.mktemp("forms"))
    crash = 'grep -q hi "$1" && echo "Fatal Python error: hi" >&2 && exit 1'
    lint.set_up(project, tool=lint.TOOL.replace("awk", f"{crash}\nawk"))
    every_form.write(project)
    names = {form: f"new-{form}" for form in lint.FORMS} | {"transcript": "transcript/new.t"}
    reductions = {
        form: project.conform("reduce", every_form.entry_of(form), "--to", name)
        for form, name in names.items()
    }
    return names, reductions, project.run(*names.values())


@pytest.mark.parametrize("form", lint.FORMS)
def test_every_form(reduced_forms, form):
    names, reductions, ran = reduced_forms
    assert (reductions[form].exit, ran.codes(names[form])) == (0, ["crashed"])


def test_a_name_that_is_taken_is_refused(crashing):
    crashing.write("corpus/small/README.md", README)
    assert crashing.conform("reduce", "big", "--to", "small").codes() == ["already-exists"]


def test_a_last_line_end_is_a_disagreement(project):
    project.config(
        "format = 2\nsubject.command = ['sh', '{source}/tool']\n[[step]]\nname = 'main'\nargs = []"
    )
    project.write("tool", "cat in")
    project.entry("big", stdout="x\ny\n", files={"in": "x\ny\n"})
    calc.commit(project)
    project.write("tool", 'printf %s "$(cat in)"')
    assert project.conform("reduce", "big", "--to", "small", "--base", "HEAD").exit == 0
    assert package(project, "small")["in"].count("\n") == 1


def with_tool(project, text, step='args = "in.txt"'):
    project.write("tool", f"#!/bin/sh\n{text}\n")
    subject = 'subject = { command = "{source}/tool", names = "tool" }'
    project.config(f'format = 2\n{subject}\n[[step]]\nname = "main"\n{step}\n')
    project.entry("big", stdout="ok\n", files={"in.txt": "odd\ntwo\n"})


@pytest.mark.parametrize("line", ["tool in.txt | sort", "cat in.txt | tool in.txt | cat; true"])
def test_what_a_shell_says_of_a_dead_command_is_no_part_of_the_crash(project, line):
    with_tool(project, "grep -q odd $1 && kill -SEGV $$; echo ok", f'shell = "{line}"')
    assert project.conform("reduce", "big", "--to", "small").exit == 0
    assert package(project, "small")["in.txt"].strip() == "odd"


@pytest.mark.parametrize(
    "fault", ["grep -q odd $1 && echo wrong", "grep -q odd $1 && trap 'exit 4' EXIT"]
)
@pytest.mark.parametrize("banner", ["All done", "$(wc -l <$1) lines"])
def test_a_line_that_differs_on_every_input_is_not_the_fault(project, fault, banner):
    with_tool(project, f"{fault}; echo {banner}")
    assert project.conform("reduce", "big", "--to", "small", "--base-command", "true").exit == 0
    assert package(project, "small")["in.txt"].strip() == "odd"


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    """The project, and the run that wrote its script. Only that run has the subject on PATH."""
    project = Project(tmp_path_factory.mktemp("scripted"))
    subject = "subject = { installed = true, command = 'tool' }"
    project.config(f"format = 2\n{subject}\n[[step]]\nname = 'main'\nargs = 'in.txt'\n")
    project.write("../bin/tool", "#!/bin/sh\ngrep -q odd $1 && kill -SEGV $$; echo ok\n")
    project.entry("big", stdout="ok\n", files={"in.txt": "odd\ntwo\n"})
    env = {"PATH": f"{project.root.parent}/bin:/usr/bin:/bin"}
    return project, project.conform("reduce", "big", "--script", "../test.sh", env=env)


def test_a_crash_with_no_trace_is_noted(scripted):
    _, ran = scripted
    assert ran.exit == 0 and "with no stack trace" in ran.report["notes"][0]


def test_the_script_keeps_its_path_and_judges_the_file_that_it_is_given(scripted):
    project, _ = scripted
    for name, text in {"in.txt": "odd", "in-1f.txt": "even", "in-2e.txt": "odd"}.items():
        project.write(f"../r/{name}", text)
    statuses = [
        subprocess.call(["../test.sh", name], cwd=project.root / "../r", env=environment())
        for name in ("in-1f.txt", "in-2e.txt", "gone.txt")
    ]
    assert statuses == [1, 0, 1]
