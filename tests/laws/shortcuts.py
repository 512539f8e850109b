"""Law 3. After any edits, the cache, shards, pytest, `pack` and `unpack` agree with a plain run."""

import os
import re
import subprocess
import sys
import tomllib

import tomli_w
from hypothesis import strategies as st

from laws.projects import Layout, project_of
from support import environment

HOMES = ("tracked", "ignored", "named by the build", "named by env", "a case", "on PATH")
"""Where the file lies that decides how the subject behaves."""


def move_damage(project, home):
    """Returns the file to write the main subject's damage to."""
    config = tomllib.loads(project.read("conform.toml").decode())
    path = {"tracked": "src/damage", "a case": "lib/damage"}.get(home, "vendor/damage")
    project.write(".gitignore", "vendor/\nbuilt/\n")
    project.write(path, "# Nothing yet.\n")
    read = f"$here/../{path}"
    if home == "named by the build":
        config["subject"]["build"] = [
            ["mkdir", "-p", "built"],
            ["cp", "{source}/vendor/damage", "built/damage"],
        ]
        read = "$here/../built/damage"
    elif home == "ignored":
        config["subject"]["build"] = [["sh", "-c", "mkdir -p built; cp vendor/damage built"]]
        read = "$here/../built/damage"
    elif home == "named by env":
        config["subject"]["env"], read = {"PLAN": "{source}/vendor/damage"}, "$PLAN"
    elif home == "on PATH":
        config["subject"]["env"], read = (
            {"PATH": "{source}/vendor:/usr/bin:/bin"},
            "${PATH%%:*}/damage",
        )
    elif home == "a case":
        group = {
            "provenance": {"feature": "it reads its own source", "method": "from the rules"},
            "cases": {"from": "{source}/lib", "match": "damage"},
            "step": [{"name": "main", "args": "{file}"}],
            "entries": {"**": {"golden": {"main.stdout": ""}}},
        }
        project.write("corpus/own/group.toml", tomli_w.dumps(group))
    project.write("src/tool", project.read("src/tool").replace(b"$here/damage", read.encode()))
    project.config(tomli_w.dumps(config))
    return project.root / path


class Edits:
    def __init__(self, project, damage, draw):
        self.project, self.damage, self.draw = project, damage, draw

    def replace(self, name, old, new):
        """The file keeps its size and its time, as after a quick second save."""
        path = self.project.root / name
        before = path.stat()
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def edit_subject(self, case):
        with open(self.damage, "a") as file:
            print(
                case.name,
                "all",
                self.draw(st.sampled_from(["change", "crash", "status", "none"])),
                file=file,
            )

    def edit_reference(self, case):
        with open(self.project.root / "reference/damage", "a") as file:
            print(case.name, "all", self.draw(st.sampled_from(["crash", "none"])), file=file)

    def edit_input(self, case):
        word = case.program[2].split()[1]
        self.replace(Layout(case).input, word, word.upper())

    def edit_answer(self, case):
        word = case.program[2].split()[1]
        for path in sorted(set(Layout(case).answers.values()))[:1]:
            self.replace(path, f"\n{word}" if path == Layout(case).input else word, word.upper())

    def edit_fixture(self, case):
        self.replace("fixtures/lib/out/made.txt", "shared", "SHARED")
        self.replace("conform.toml", "put shared", "put SHARED")

    def edit_helper(self, case):
        self.replace("fixtures/helper/flags.sh", "= #--version", "=--version  ")

    def edit_group(self, case):
        self.replace(Layout(case).settings, "[defaults]\n", "[defaults]\nmax_output = 1\n")
        self.replace(Layout(case).settings, "max_output = 1\nmax_output = 1\n", "")


EDITS = [name for name in vars(Edits) if name.startswith("edit_")]


def verdicts(ran):
    return ran.exit, ran.statuses


def merged(project, between=lambda: None):
    for shard in (1, 2):
        project.conform(
            "run", "--shard", f"{shard}/2", "--json", project.temp / f"{shard}.json", report=False
        )
        if shard == 1:
            between()
    return project.conform("merge", project.temp / "1.json", project.temp / "2.json")


def under_pytest(project):
    python = (
        project.command[0].removesuffix("conform") + "python"
        if project.command[0].endswith("conform")
        else sys.executable
    )
    command = [python, "-m", "pytest", "-v", "-p", "no:cacheprovider", "conform.toml"]
    done = subprocess.run(
        command, cwd=project.root, env=environment(**project.env), capture_output=True, text=True
    )
    words = {"PASSED": "passed", "XFAIL": "gap", "FAILED": "failed"}
    outcomes = re.findall(r"^conform.toml::(\S+) (PASSED|XFAIL|FAILED)", done.stdout, re.MULTILINE)
    return done.returncode, {name: words[word] for name, word in outcomes}


def repacked(project, cases):
    for case in cases:
        if case.form in ("folder", "archive"):
            project.conform("pack" if case.form == "folder" else "unpack", case.id, report=False)
    return project.run()


def check(cases, data, program=None):
    with project_of(cases, program) as project:
        home = data.draw(st.sampled_from(HOMES))
        edits = Edits(project, move_damage(project, home), data.draw)
        project.commit()

        def edit():
            getattr(edits, data.draw(st.sampled_from(["edit_subject", *EDITS])))(
                data.draw(st.sampled_from(cases))
            )

        project.run("--cache")
        for _ in range(data.draw(st.integers(1, 3))):
            edit()
            cached, plain = project.run("--cache"), project.run()
            assert verdicts(cached) == verdicts(plain), "the cache changes a verdict"
        shortcut = data.draw(
            st.sampled_from(["shards", "an edit between shards", "pytest", "pack"])
        )
        if shortcut == "shards":
            assert verdicts(merged(project)) == verdicts(plain), "shards change a verdict"
        elif shortcut == "pytest":
            statuses = {
                name: status.replace("rejected", "failed")
                for name, status in plain.statuses.items()
            }
            collected = under_pytest(project)
            assert collected == (plain.exit, statuses), f"pytest changes a verdict: {collected}"
        elif shortcut == "pack":
            assert verdicts(repacked(project, cases)) == verdicts(plain), (
                "packing changes a verdict"
            )
        # What a build makes of ignored files may differ from one machine to the next.
        elif home not in ("ignored", "named by the build") and merged(project, edit).exit == 0:
            assert project.run().exit == 0, "shards of two states merge green"
