"""kit COMMAND [ARGUMENT...], where each command is a module with a `main`."""

import sys

from errors import Refused

COMMANDS = ("audit", "calc", "deps", "identify", "lint", "pack", "tag", "wrap")

if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
    print(f"usage: kit {'|'.join(COMMANDS)} [ARGUMENT...]", file=sys.stderr)
    sys.exit(2)
try:
    __import__(sys.argv[1]).main(*sys.argv[2:])
except Refused as error:
    sys.exit("error[{}]: {}".format(*error.args))
