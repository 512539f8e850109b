"""Several commands at the same time."""

import json
import sys

import forks
from support import environment

# Forks the real command for each list of arguments, and ends with a line of their statuses.
TOGETHER = """
import json, os, sys
from conform.cli.main import main
if sys.platform == "linux":
    # A race needs more than the one core that a test's fork gets.
    os.sched_setaffinity(0, os.sched_getaffinity(os.getppid()))
children = []
for arguments in json.loads(sys.argv[1]):
    if not (pid := os.fork()):
        sys.argv[1:] = arguments
        main()
    children.append(pid)
print(json.dumps([os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) for pid in children]))
"""


def together(project, commands):
    """The exit status of each."""
    command = [sys.executable, "-c", TOGETHER, json.dumps(commands)]
    done = forks.run(command, cwd=project.root, env=environment(**project.env))
    print(done.stdout, done.stderr)
    return json.loads(done.stdout.splitlines()[-1])
