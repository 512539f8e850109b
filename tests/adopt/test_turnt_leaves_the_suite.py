"""Neither `adopt` nor a run of what it adopted writes into a turnt suite."""

import pytest

from support import tree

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
    "a-folder": ("tool {filename}; cp {filename} out/", "-"),
    "after-cd": ("tool {filename}; cd ./out && echo ran >result.log", "-"),
    "above": ("tool {filename} | tee ../common/result.log | sed -f ../common/same.sed", "-"),
    "absolute": ("tool {filename} | tee SUITE/t/result.log", "-"),
    "by-a-script": ("tool {filename} | ./wrap.sh", "-"),
}


def plant(project, command, output, case):
    project.config(CONFIG)
    project.write("tool", TOOL)
    command = command.replace("SUITE", str(project.root / "suite"))
    files = {
        "t/turnt.toml": f'command = "{command}"\noutput.want = "{output}"\n',
        f"t/{case}.src": "say hi\n",
        f"t/{case}.want": "hi\n",
    }
    for name, text in (LEFT_OVER | files).items():
        project.write(f"suite/{name}", text)


# turnt starts a command beside turnt.toml, and looks for a file that it wrote beside the case.
PLACES = [(name, "a") for name in COMMANDS]
PLACES += [(name, "deep/a") for name, (_, output) in COMMANDS.items() if output == "-"]


@pytest.mark.parametrize(("name", "case"), PLACES)
def test_the_suite_stays_as_it_was(project, name, case):
    plant(project, *COMMANDS[name], case)
    before = tree(project.root / "suite")
    assert project.conform("adopt", "suite").exit == 0
    assert project.run().exit == 0
    assert tree(project.root / "suite") == before


def test_old_output_does_not_pass_for_new(project):
    plant(project, "tool {filename} | sed -f wrap.sed", "result.log", "a")
    project.write("suite/t/wrap.sed", "d\n")
    project.write("suite/t/result.log", "hi\n")
    assert project.conform("adopt", "suite").exit == 1
