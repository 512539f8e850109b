"""What a step starts is the subject, as the user's shell would find it in the checkout."""

import os
import subprocess
import sys

import pytest

from support import README, Project, environment

TOOL = """#!/bin/sh
[ $# = 0 ] || { printf "<%s>" "$@"; cat; exit 7; }
echo from the source
eval "$ENDING"
"""
SCRIPT = "[[step]]\nname = 'main'\nrun = 'sh main.sh'\nstderr = 'ignore'\n"


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    """A run of scripts that call the subject `calc`, with another of that name on PATH."""
    project = Project(tmp_path_factory.mktemp("named"))
    project.write("tool", TOOL)
    project.config(f"format = 2\n[subject]\ncommand = '{{source}}/tool'\nnames = 'calc'\n{SCRIPT}")
    scripts = {
        "plain": "calc",
        "unused": "false && calc; echo from the source",
        "signal": "ENDING='kill -ABRT $$' calc | cat",
        "status": "ENDING='exit 135' calc | cat",
    }
    for name, script in scripts.items():
        project.entry(name, script, "from the source\n")
    project.entry("through", "echo in | calc '' 'a b' '$x'; echo $?", "<><a b><$x>in\n7\n")
    stale = project.write("../bin/calc", "#!/bin/sh\necho stale\n")
    return project.run(env={"PATH": f"{stale.parent}:{os.environ['PATH']}"})


def test_a_name_comes_before_an_installed_copy(named):
    assert (named.statuses["plain"], named.report["findings"]) == ("passed", [])


def test_a_script_that_does_not_start_it_is_caught(named):
    assert named.codes("unused") == ["subject-unused"]


def test_a_signal_in_a_pipe_is_told_from_a_status(named):
    assert (named.codes("signal"), named.statuses["status"]) == (["crashed"], "passed")


def test_arguments_input_and_status_pass_through_unchanged(named):
    assert named.statuses["through"] == "passed"


def python_subject(project, flags):
    project.write("src/calc.py", "print('hi')")
    find = "import importlib.util as u; print(u.find_spec('calc').origin)"
    origin = ", ".join(f'"{word}"' for word in ("{python}", *flags.split(), "-c", find))
    project.config(f"""
        format = 2
        [subject]
        command = "{{python}} {flags} -m calc"
        env.PYTHONPATH = "{{source}}/src"
        origin = [{origin}]
        [[step]]
        name = "main"
        args = []
    """)


def test_a_steps_variables_cannot_swap_the_subject(project):
    python_subject(project, "-S -P")
    other = project.write("../other/calc.py", "print('hi')").parent
    project.entry("plain", stdout="hi\n")
    own = f"[[step]]\nname = 'main'\nargs = []\nenv.PYTHONPATH = '{other}'"
    project.entry("swapped", stdout="hi\n", toml=own)
    ran = project.run()
    assert (ran.codes("plain"), ran.codes("swapped")) == ([], ["wrong-origin"])


def test_a_file_of_the_package_cannot_shadow_the_subject(project):
    python_subject(project, "-S")
    project.entry("a", stdout="hi\n", files={"calc.py": "print('hi')"})
    assert project.run().codes() == ["wrong-origin"]


def test_a_version_manager_picks_what_it_would_in_the_checkout(project):
    manager = project.root.parent / "manager"
    choose = f"{manager}/versions/$(cat .tool-version 2>/dev/null || echo 1)/lang"
    project.write(f"{manager}/bin/asdf", f"#!/bin/sh\necho {choose}\n")
    project.write(f"{manager}/shims/lang", f'#!/bin/sh\n# asdf\nexec {choose} "$@"\n')
    for version in "12":
        project.write(f"{manager}/versions/{version}/lang", f"#!/bin/sh\necho {version}\n")
    project.write(".tool-version", "2")
    project.config("format = 2\nsubject = { installed = true, command = 'lang' }\n")
    project.entry("a", stdout="2\n", toml="[[step]]\nname = 'main'\nargs = []")
    assert project.run(env={"PATH": f"{manager}/shims:{os.environ['PATH']}"}).exit == 0


def test_packages_in_the_users_own_site_are_found(project, tmp_path):
    python, home = os.path.realpath(sys.executable), {"HOME": tmp_path / "home"}
    ask = [python, "-m", "site", "--user-site"]
    site = subprocess.run(ask, env=environment(**home), capture_output=True, text=True).stdout
    project.write(f"{site.strip()}/only_mine.py", "print('hi')")
    project.config(f"format = 2\nsubject = {{ installed = true, command = '{python}' }}\n")
    project.entry("a", stdout="hi\n", toml="[[step]]\nname = 'main'\nargs = '-m only_mine'")
    assert project.run(env=home).exit == 0


@pytest.mark.needs("cargo")
def test_cargo_is_asked_where_it_put_the_program(project):
    project.write("Cargo.toml", '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/main.rs", 'fn main() { println!("new") }')
    project.write("target/debug/calc", "#!/bin/sh\necho stale\n")
    project.write(".cargo/config.toml", '[build]\ntarget-dir = "elsewhere"\n')
    project.config("""
        format = 2
        subject = { build = ["cargo build -q"], command = "{source}/target/debug/calc" }
        step = [{ name = "main", args = [] }]
    """)
    project.entry("a", stdout="new\n", readme=README)
    assert project.run().exit == project.run("--no-build").exit == 0
