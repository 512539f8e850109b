"""Start the subject many times, and pay for its imports only once."""

import os
import subprocess
import sys
import tempfile


def ask(*args: str) -> str:
    """What the subject prints. It must succeed."""
    # Only the checkout can be imported, and `--subject-command` leaves out the path to that.
    if "PYTHONPATH" not in os.environ:
        return subprocess.check_output([os.environ["CONFORM_SUBJECT"], *args], text=True)
    import click

    from conform.cli.main import cli, main

    # The command's module is imported here, so that later forks have it too.
    cli.get_command(click.Context(cli), args[0])
    with tempfile.TemporaryFile("w+") as output:
        if not (pid := os.fork()):
            os.dup2(output.fileno(), 1)
            sys.argv[1:] = args
            try:
                main()
            except SystemExit as end:
                sys.stdout.flush()
                os._exit(int(end.code or 0))
        if os.waitpid(pid, 0)[1]:
            raise SystemExit(f"`conform {' '.join(args)}` failed")
        output.seek(0)
        return output.read()
