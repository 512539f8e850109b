"""A full disk or a kill, at a chosen moment of a write."""

from support import tree

# Runs the real command. Its Nth change below the current folder meets a full disk or a kill.
FAILING_AT = """
import errno, os, signal, sys
from conform.cli.main import main
mode, left, pid, top = sys.argv.pop(1), int(sys.argv.pop(1)), os.getpid(), os.getcwd()
CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "shutil.rmtree")
def hook(event, arguments):
    global left
    if not (event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        return
    path = str(arguments[0])
    if os.getpid() != pid or not path.startswith(top) or "/.conform/" in path + "/" or "/.git/" in path:
        return
    left -= 1
    if left == -1:
        print("FAULT PLANTED", file=sys.stderr, flush=True)
        if mode == "kill":
            os.kill(pid, signal.SIGKILL)
        raise OSError(errno.ENOSPC, "No space left on device")
sys.addaudithook(hook)
main()
"""


def files_of(project, *, with_temporaries=False):
    found = {
        name: data for name, data in tree(project.root).items() if not name.startswith(".git/")
    }
    return {n: data for n, data in found.items() if with_temporaries or ".conform-" not in n}
