"""A run imports a library only if it needs it, since each one costs milliseconds."""

import pytest

from support import MAIN_STEP, SH

LIBRARIES = {
    "jinja2",
    "pexpect",
    "ptyprocess",
    "pygments",
    "rich",
    "tomli_w",
    "tomlkit",
    "watchfiles",
}
LOG_IMPORTS = """
    import sys

    def log(event, arguments):
        if event == "import":
            with open(__file__ + ".log", "a") as file:
                print(arguments[0], file=file)

    sys.addaudithook(log)
"""


SLOW_STANDARD_MODULES = {
    "argparse",
    "asyncio",
    "dataclasses",
    "difflib",
    "logging",
    "multiprocessing",
    "random",
    "shutil",
    "subprocess",
    "tempfile",
}


def modules_imported(project):
    """Workers inherit the hook, so their imports are listed too."""
    hook = project.write("../hook/sitecustomize.py", LOG_IMPORTS)
    assert project.run(env={"PYTHONPATH": hook.parent}).exit == 0
    return set(hook.with_suffix(".py.log").read_text().split())


def libraries_imported(project):
    return LIBRARIES & {name.partition(".")[0] for name in modules_imported(project)}


@pytest.mark.linux
def test_the_modules_of_a_plain_run(project, snapshot):
    """Before you add one to the list, see if it can be imported where it is used."""
    project.config(SH + MAIN_STEP)
    project.entry("plain", "echo hi", "hi\n")
    modules = modules_imported(project)
    assert "\n".join(sorted(name for name in modules if name.startswith("conform."))) == snapshot
    assert not modules & SLOW_STANDARD_MODULES


def test_a_run_with_locks_globs_and_a_background_step_imports_no_library(project):
    project.config(SH + MAIN_STEP)
    server = '[[step]]\nname = "server"\nshell = "echo up; exec sleep 600"\nready = "up"\n'
    project.entry("plain", "echo hi", "hi\n", toml=f'locks = ["port"]\n{server}{MAIN_STEP}')
    project.entry("writes", "echo hi | tee a.log", "hi\n", toml=MAIN_STEP + 'writes = ["*.log"]')
    assert libraries_imported(project) == set()


def test_a_dialogue_imports_pexpect(project):
    project.config(SH + MAIN_STEP)
    project.entry("talks", "echo hi", toml=MAIN_STEP + 'dialogue = [{ expect = "hi" }]')
    assert libraries_imported(project) == {"pexpect", "ptyprocess"}
