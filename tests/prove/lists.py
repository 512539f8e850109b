"""A shell-script subject that lists whatever items a test gives it."""

TOOL = """#!/bin/sh
case "$*" in
list*) cat "${0%/*}/$2.txt" ;;
*--bad*) echo E1; exit 1 ;;
*--loud* | *loud=1*) echo HI ;;
*) if [ -n "$CALC_LOUD" ] || grep -qs loud rc; then echo HI; else echo hi; fi ;;
esac
"""
CONFIG = """format = 2
[subject]
command = ["{source}/tool"]
crash = ["^panic"]
[refusal]
args = "--bad"
pattern = '^(?P<code>E\\d)$'
[[step]]
name = "main"
args = "greet"
"""


def inventory(project, name, items, more=""):
    if not (project.root / "tool").exists():
        project.write("tool", TOOL)
        project.config(CONFIG)
        project.entry("plain", stdout="hi\n")
    project.write(f"{name}.txt", "\n".join(items.split()))
    table = f'[[inventory]]\nname = "{name}"\nargs = "list {name}"\npattern = ".+"\n{more}\n'
    project.config(project.read("conform.toml").decode() + table)


def probe(project, name, change, *covers, top=""):
    """An entry whose one variant claims that the change makes the greeting loud."""
    variant = f'[[variant]]\nname = "v"\noutcome = "different"\ncovers = {list(covers)}\n{change}\n'
    project.entry(name, stdout="hi\n", toml=top + variant, files={"golden/@v/main.stdout": "HI\n"})


def exempt(project, *items, reason="It needs a crash to act.", more=""):
    tables = (f'[[exempt]]\nitem = "{item}"\nreason = "{reason}"\n{more}\n' for item in items)
    project.write("exemptions.toml", "".join(tables))


def items(ran, status):
    return [each["item"] for each in ran.report["details"]["items"] if each["status"] == status]
