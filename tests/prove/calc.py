"""A shell-script subject with one bug, and the history in which it is fixed."""

import shutil

from support import README, Project

TOOL = """#!/bin/sh
case $1 in
--version) echo calc 1 ;;
double) echo $(($2 * 2)) ;;
negate) echo $((0 - $2)) ;;
esac
"""
RIGHT, WRONG = "$2 * 2", "$2 * 3"
BUGGY = TOOL.replace(RIGHT, WRONG)
VERSION = 'version = "--version"\n'
CLASS = {
    "id": '"sums.doubling"',
    "invariant": '"Doubling gives twice the number."',
    "fixed_by": '["#7"]',
    "oracle": '"table"',
    "mutants": '["triple.patch"]',
}
VARIANT = '[[variant]]\nname = "moved"\ntransform = "relocate"\n'


def configure(project, more="", command='["{source}/tool"]'):
    project.config(f"format = 2\n[subject]\ncommand = {command}\n{more}")


def entry(project, name, args, answer, more="", bug_class=None):
    readme = README + (f"class: {bug_class}\n" if bug_class else "")
    steps = f'[[step]]\nname = "main"\nargs = "{args}"\n'
    project.entry(name, stdout=f"{answer}\n", toml=steps + more, readme=readme)


def guard(project, name="double", more="", bug_class=None):
    entry(project, name, "double 4", 8, more, bug_class)


def control(project, name="negate"):
    entry(project, name, "negate 4", -4)


def init(project):
    # Each filter in the machine's settings would cost every checkout a start of git.
    project.env["GIT_CONFIG_NOSYSTEM"] = "1"
    project.git("init", "-q", "--template=", "-b", "main")


def commit_tracked(project, message="Work"):
    """This starts git only once, and leaves out the files that are new."""
    project.git("commit", "-qa", "--allow-empty", "-m", message)


def commit(project, message="Work"):
    """As `project.commit`, with half the starts of git, for where the hash is not needed."""
    if not (project.root / ".git").exists():
        init(project)
    project.git("add", "-A")
    commit_tracked(project, message)


def history(project, old=BUGGY, config="", tool="tool", new=TOOL):
    """The tag `base` has the old tool and no corpus. HEAD has the fix and the entry `double`."""
    project.write(tool, old)
    configure(project, config)
    commit(project, "Start")
    project.git("tag", "base")
    project.write(tool, new)
    guard(project)
    commit(project, "Fix doubling")


def copy(project, folder):
    """Another project with the same files and history."""
    other = Project(folder)
    other.env = project.env | other.env
    shutil.copytree(project.root, other.root, copy_function=shutil.copy, dirs_exist_ok=True)
    return other


def knowing(commands, tool=TOOL):
    """The tool with more commands. Each is a name and a line of shell."""
    lines = "".join(f"{name}) {line} ;;\n" for name, line in commands.items())
    return tool.replace("esac", f"{lines}esac")


def table(**changes):
    """A [[class]]. None takes a key out."""
    keys = (f"{key} = {value}\n" for key, value in (CLASS | changes).items() if value is not None)
    return "[[class]]\n" + "".join(keys)


def patch(old=RIGHT, new=WRONG, path="tool"):
    lines = (
        f"-{line}+{line.replace(old, new)}" if old in line else f" {line}"
        for line in TOOL.splitlines(keepends=True)
    )
    header = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1,6 +1,6 @@\n"
    return header + "".join(lines)


def registered(project, config=""):
    """The right tool, and a class with an entry, a variant and a mutant."""
    project.write("tool", TOOL)
    configure(project, config)
    project.write("classes.toml", table())
    project.write("triple.patch", patch())
    guard(project, more=VARIANT, bug_class="sums.doubling")


def counted_build(project):
    """A `build` line, and a function that says how often it ran outside the user's checkout."""
    log = project.root.parent / "builds.log"
    line = f'build = [["sh", "-c", "pwd -P >> {log}; cp tool built"]]\n'
    own = str(project.root.resolve())
    return line, lambda: sum(folder != own for folder in log.read_text().splitlines())


def everything(project):
    """The bytes of each file in the checkout and its .git."""
    files = (path for path in project.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files}
