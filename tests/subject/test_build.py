"""The subject comes from the checkout as it stands, or there is no verdict."""

import pytest

from support import MAIN_STEP, SH

TOOL = "#!/bin/sh\necho hi\n"
BUILT = "command = '{source}/ox'\nbuild = ['sh build.sh', ['cp', '{source}/ox.sh', 'ox']]\n"


@pytest.fixture
def subject(project):
    """Writes the [subject] table, for a checkout in `src` that prints `hi`."""
    project.write("src/ox.sh", TOOL)
    project.write("src/build.sh", 'echo "$FROM_USER" >> ../builds')
    project.entry("a", stdout="hi\n")
    return lambda text: project.config(
        f"format = 2\n[subject]\nsource = 'src'\n{text}\n{MAIN_STEP}"
    )


def verdict(ran):
    return ran.exit, ran.codes(), ran.statuses


def test_it_is_built_once_a_run_in_source_with_the_users_environment(project, subject):
    subject(BUILT + "version = ['--version']")
    project.write("src/ox", "#!/bin/sh\necho stale\n")
    project.entry("b", stdout="hi\n")
    ran = project.run("-j", "2", env={"FROM_USER": "yes"})
    assert (ran.exit, project.read("builds")) == (0, b"yes\n")
    program = str(project.root / "src/ox")
    named = {"program": program, "built": True, "version": "hi", "commit": "", "dirty": False}
    assert named.items() <= ran.report["subject"].items()
    assert f"subject: {program} (hi; no commit; built)" in ran.stdout


@pytest.mark.parametrize("script", ["echo no such type >&2; exit 1", "echo no such type; kill $$"])
def test_a_failed_build_shows_why_and_never_falls_back(project, subject, script):
    subject(BUILT)
    project.write("src/ox", TOOL)
    project.write("src/build.sh", script)
    ran = project.run()
    assert verdict(ran) == (3, ["build-failed"], {})
    assert "no such type" in ran.stderr
    assert ran.report["subject"]["built"] is False


def test_a_missing_build_tool_is_a_failed_build(project, subject):
    subject("command = '{source}/ox.sh'\nbuild = ['./no-such-tool']")
    assert verdict(project.run()) == (3, ["build-failed"], {})


def test_no_build_tests_what_is_there_and_says_so(project, subject):
    subject(BUILT)
    assert verdict(project.run("--no-build")) == (3, ["subject-missing"], {})
    project.write("src/ox", TOOL)
    ran = project.run("--no-build")
    assert (ran.exit, ran.report["subject"]["built"]) == (0, False)
    assert not (project.root / "builds").exists()


def test_subject_command_replaces_the_command_and_skips_the_build(project, subject):
    subject(BUILT + "origin = 'false'")
    project.write("my tools/other", '#!/bin/sh\necho "$1"\n')
    ran = project.run("--subject-command", "'my tools/other' hi")
    assert (ran.exit, ran.report["subject"]["command"][1:]) == (0, ["hi"])
    assert not (project.root / "builds").exists()
    assert verdict(project.run("--subject-command", "./gone")) == (3, ["subject-missing"], {})


@pytest.mark.parametrize("command", ["{source}/build.sh", "sh {source}/gone.sh"])
def test_a_subject_that_cannot_start_gives_no_verdict(project, subject, command):
    subject(f"command = '{command}'")
    assert verdict(project.run()) == (3, ["subject-missing"], {})


def test_an_origin_that_fails_is_not_taken_for_a_wrong_path(project, subject):
    subject("command = '{source}/ox.sh'\norigin = ['{python}', '-Sc', 'import lacking']")
    (finding,) = project.run().findings()
    assert "dependency" in finding["help"] and "PYTHONPATH" not in finding["help"]


def test_path_never_leads_to_an_installed_copy(project, subject):
    subject("command = 'ox'\nenv = { PATH = '{source}/bin:{root}/installed' }")
    project.write("installed/ox", TOOL)
    assert verdict(project.run()) == (3, ["wrong-origin"], {})
    project.write("src/bin/ox", TOOL)
    assert project.run().exit == 0


def test_origin_catches_an_interpreter_that_falls_back(project, subject):
    subject(
        "command = '{python} -S -m ox'\nenv = { PYTHONPATH = '{source}:{root}/src-old' }\n"
        "origin = ['{python}', '-Sc', 'import ox; print(ox.__file__)']"
    )
    module = "if __name__ == '__main__': print('hi')"
    project.write("src-old/ox.py", module)
    assert verdict(project.run()) == (3, ["wrong-origin"], {})
    project.write("src/ox.py", module)
    assert project.run().exit == 0


@pytest.mark.parametrize(
    "origin",
    ["true", "echo ox.sh", "echo {source}/.venv/site-packages/ox", "printf '{source}/\\000'"],
)
def test_an_origin_that_proves_nothing_gives_no_verdict(project, subject, origin):
    subject(f"command = '{{source}}/ox.sh'\norigin = '''{origin} '''")
    assert verdict(project.run()) == (3, ["wrong-origin"], {})


def test_placeholders_fill_commands_and_env(project, subject):
    subject(
        "command = ['sh', '-c', 'echo $0 $A', '{work}']\nenv = { A = '{source} {root} {home}' }"
    )
    project.entry("a", stdout=f"[WORK] [SOURCE] {project.root} /home/someone\n")
    assert project.run(env={"HOME": "/home/someone"}).exit == 0


@pytest.mark.needs("git")
def test_reports_name_the_commit_and_whether_it_was_dirty(project, subject):
    subject("command = '{source}/ox.sh'")
    commit = project.commit()
    for dirty in (False, False, True):
        if dirty:
            project.write("src/ox.sh", TOOL + "# edited\n")
        ran = project.run()
        assert (ran.report["subject"]["commit"], ran.report["subject"]["dirty"]) == (commit, dirty)
        assert commit[:12] in ran.stdout


def test_a_rejected_entry_outranks_a_failed_build(project):
    project.config(f'{SH}build = ["false"]\n{MAIN_STEP}')
    project.entry("sound", "echo hi", "hi\n")
    project.entry("no-answer", "echo hi")
    ran = project.run()
    assert (ran.exit, ran.codes()) == (1, ["build-failed", "no-golden"])
    assert ran.statuses == {"no-answer": "rejected"}


def test_a_flat_build_list_is_explained(project):
    project.config(f'{SH}build = ["cc", "-o", "x"]\n{MAIN_STEP}')
    ran = project.conform("check")
    assert ran.exit == 2
    assert "is a list of commands" in ran.stderr
