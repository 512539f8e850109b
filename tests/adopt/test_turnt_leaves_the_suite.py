"""Neither `adopt` nor a run of what it adopted writes into a turnt suite."""

import pytest

from support import Project, tree

CONFIG = 'format = 2\n[subject]\ncommand = "{source}/tool"\nnames = ["tool"]\n'
TOOL = '#!/bin/sh\ncut -c5- "$1"\n'
LEFT_OVER = {
    "t/result.log": "left over\n",
    "t/out/result.log": "left over\n",
    "common/result.log": "left over\n",
    "t/wrap.sh": '#!/bin/sh\ncd "$(dirname "$0")"; echo ran >> result.log; sed -f lib/same.sed\n',
    "t/lib/same.sed": "p;d\n",
    "common/same.sed": "p;d\n",
}
COMMANDS = {
    "redirected": ("tool {filename} > result.log", "result.log"),
    "redirected-into-a-folder": ("tool {filename} >out/result.log", "out/result.log"),
    "an-argument": ("tool {filename} | sort -o result.log", "result.log"),
    "an-option": ("tool {filename} | sort --output=./result.log", "result.log"),
    "unchecked": ("tool {filename} | tee result.log", "-"),
    "appended": ("tool {filename}; echo ran >> result.log", "-"),
    "removed": ("rm result.log; tool {filename}", "-"),
    "moved": ("mv ./result.log old.log; tool {filename}", "-"),
    "a-folder": ("tool {filename}; cp {filename} out/", "-"),
    "after-cd": ("tool {filename}; cd ./out && echo ran >result.log", "-"),
    "above": ("tool {filename} | tee ../common/result.log | sed -f ../common/same.sed", "-"),
    "absolute": ("tool {filename} | tee SUITE/t/result.log", "-"),
    "by-a-script": ("tool {filename} | ./wrap.sh", "-"),
}


def plant(project, command, output, folder, case):
    project.config(CONFIG)
    project.write("tool", TOOL)
    command = command.replace("SUITE", str(project.root / folder))
    files = {
        "t/turnt.toml": f'command = "{command}"\noutput.want = "{output}"\n',
        f"t/{case}.src": "say hi\n",
        f"t/{case}.want": "hi\n",
    }
    for name, text in (LEFT_OVER | files).items():
        project.write(f"{folder}/{name}", text)


# turnt starts a command beside turnt.toml, and looks for a file that it wrote beside the case.
PLACES = [(name, "") for name in COMMANDS]
PLACES += [(name, "deep/") for name, (_, output) in COMMANDS.items() if output == "-"]


def paths_of(name, inner):
    """The folder and the case of a place. No file of another place has that name in its path."""
    number = PLACES.index((name, inner))
    return f"suite/{number}-{name}", f"{inner}case{number:02}"


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    """One suite with a folder for each place, those folders as they were, and the two commands."""
    project = Project(tmp_path_factory.mktemp("turnt"))
    for name, inner in PLACES:
        plant(project, *COMMANDS[name], *paths_of(name, inner))
    before = {folder: tree(folder) for folder in (project.root / "suite").iterdir()}
    return project, before, [project.conform("adopt", "suite"), project.run()]


@pytest.mark.parametrize(("name", "inner"), PLACES, ids=lambda word: word or "flat")
def test_the_suite_stays_as_it_was(adopted, name, inner):
    project, before, commands = adopted
    folder, case = paths_of(name, inner)
    for ran in commands:
        assert ran.statuses[f"{folder}/t/{case}.src"] == "passed"
    assert tree(project.root / folder) == before[project.root / folder]


def test_both_commands_are_green_and_add_nothing_at_the_top(adopted):
    project, before, commands = adopted
    assert [ran.exit for ran in commands] == [0, 0]
    assert set((project.root / "suite").iterdir()) == before.keys()


def test_old_output_does_not_pass_for_new(project):
    plant(project, "tool {filename} | sed -f wrap.sed", "result.log", "suite", "a")
    project.write("suite/t/wrap.sed", "d\n")
    project.write("suite/t/result.log", "hi\n")
    assert project.conform("adopt", "suite").exit == 1
