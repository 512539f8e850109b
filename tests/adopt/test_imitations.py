"""Generated suites get the same verdicts from conform as from cram, prysk and turnt."""

import random
import re
import subprocess

import pytest

from support import environment

CONFIG = 'format = 2\n[subject]\ncommand = "{source}/bin/tool"\nnames = "tool"\n'
TOOL = (
    '#!/bin/sh\nfor a; do case $a in -[0-9]) s=${a#-};; *) printf "$a";; esac; done; exit ${s-0}\n'
)
TEXTS = [
    "a",
    "b c",
    " ",
    r"\n",
    r"\n",
    r"\t",
    r"\r",
    r"\\",
    "é",
    r"\377",
    r"\302\240",
    r"\342\200\213",
    "*",
    "?",
    "[1]",
    " (re)",
]
COMMANDS = [
    "tool '{}'",
    "tool '{}' >&2",
    "tool '{}' -3",
    "tool '{}' -3 | cat",
    "x=$(tool '{}'); echo \"$x.\"",
    "tool '{}'; no-such-command",
    "tool '{}' \\\n  > 'more\\n'",
    "tool '{}' >f; cat f; echo $TESTFILE $LANG $TZ $COLUMNS",
]
EDITS = [
    lambda line: line,
    lambda line: line,
    lambda line: line + "z",
    lambda line: "",
    lambda line: f"{line}\n{line}",
    lambda line: line[:3] + "* (glob)",
    lambda line: "  .+ (re)",
    lambda line: line.replace(" (no-eol)", ""),
    lambda line: line if "\\u" in line else line.replace(" (esc)", ""),
]


def run(project, *command):
    env = environment()
    env["PATH"] = f"{project.root}/bin:{env['PATH']}"
    ran = subprocess.run(
        command, cwd=project.root, env=env, stdin=subprocess.DEVNULL, capture_output=True
    )
    return ran.stdout.decode(errors="replace")


def passing(ran):
    return {
        name.removeprefix("suite/") for name, status in ran.statuses.items() if status == "passed"
    }


@pytest.mark.needs("cram", "prysk")
@pytest.mark.parametrize("program", ["cram", "prysk"])
def test_transcripts_that_the_real_program_wrote_and_that_were_then_edited(project, program):
    project.config(CONFIG)
    project.write("bin/tool", TOOL)
    chance, names = random.Random(program), [f"{number}.t" for number in range(80)]
    for name in names:
        commands = chance.choices(COMMANDS, k=2)
        texts = (command.format("".join(chance.choices(TEXTS, k=3))) for command in commands)
        project.write(f"suite/{name}", "".join(f"  $ {text}\n" for text in texts).encode())
    run(project, program, "suite")
    for name in names:
        path = project.root / "suite" / name
        if (written := path.with_suffix(".t.err")).exists():
            written.replace(path)
        lines = path.read_bytes().decode().split("\n")
        # conform is stricter about a pattern in the place of a status, and the manual says so.
        output = [
            i for i, line in enumerate(lines) if line and not re.match(r"  ([$>] |\[\d+\]$)", line)
        ]
        for index in chance.sample(output, min(1, len(output))):
            lines[index] = chance.choice(EDITS)(lines[index])
        path.write_bytes("".join(f"{line}\n" for line in lines if line).encode())
    theirs = set(re.findall(r"suite/(\d+\.t): passed", run(project, program, "-v", "suite")))
    for written in project.root.glob("suite/*.err"):
        written.unlink()
    assert 15 < len(theirs) < 65
    assert passing(project.conform("adopt", "suite")) == theirs


TURNT_COMMANDS = [
    "tool {filename} {args}",
    "tool {args} {base} | cat",
    "tool {args} 2>&1 < {filename} | sed s/a/A/",
    "cat {filename}; tool {base}",
]
OPTIONS = [
    "",
    "# ARGS: a b\n",
    "# ARGS: a -2\n# RETURN: 2\n",
    "# ARGS: -2\n",
    "# ARGS: 'a  b' $((1 + 1))\n",
    "# ARGS: a | tr a b\n",
    "# ARGS: a\n# ARGS: b\n",
    "# CMD: tool other {base}\n",
    "# RETURN: 1\n",
]


@pytest.mark.needs("turnt")
def test_turnt_suites_that_the_real_program_saved_and_that_were_then_edited(project):
    project.config(CONFIG)
    project.write("bin/tool", TOOL)
    chance, names = random.Random(3), []
    for number, command in enumerate(TURNT_COMMANDS):
        project.write(f"suite/{number}/turnt.toml", f'command = "{command}"\n')
        for index, options in enumerate(OPTIONS * 2):
            names.append(f"{number}/{chance.choice(['', 'sub/']) if number % 2 else ''}c{index}.x")
            project.write(f"suite/{names[-1]}", options.encode())
            project.write(f"suite/{names[-1][:-2]}.out", "")
    paths = [f"suite/{name}" for name in names]
    run(project, "turnt", "--save", *paths)
    for name in chance.sample(names, 12):
        project.write(f"suite/{name[:-2]}.out", "wrong\n")
    theirs = set(re.findall(r"^ok \d+ - suite/(\S+)", run(project, "turnt", *paths), re.MULTILINE))
    assert 25 < len(theirs) < 60
    assert passing(project.conform("adopt", "suite")) == theirs


@pytest.mark.needs("turnt")
def test_a_turnt_suite_with_several_environments(project):
    project.config(CONFIG)
    project.write("bin/tool", TOOL)
    table = '[envs.{0}]\ncommand = "tool {0} {{filename}}"\noutput."{0}" = "-"\n'
    project.write("suite/turnt.toml", table.format("one") + table.format("two"))
    for name in ("a.x", "b.x"):
        project.write(f"suite/{name}", "")
    run(project, "turnt", "--save", "suite/a.x", "suite/b.x")
    project.write("suite/b.two", "wrong\n")
    printed = run(project, "turnt", "suite/a.x", "suite/b.x")
    theirs = set(map("@".join, re.findall(r"^ok \d+ - suite/(\S+) (\w+)", printed, re.MULTILINE)))
    assert len(theirs) == 3
    assert passing(project.conform("adopt", "suite")) == theirs
