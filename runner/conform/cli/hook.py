"""`conform` as a pre-commit hook that runs the subject.

conform's repository has two hooks: `conform-check`, and `conform-inventory`, which builds the
subject and runs no entry. For a corpus in a sub-folder, give a hook `args: [-C, FOLDER]`.

pre-commit puts its own environment first on PATH, but the subject gets your Python.
"""

import os
import sys

from conform.cli.main import main

if __name__ == "__main__":
    own = os.path.dirname(sys.executable)
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if folders[0] == own:
        os.environ["PATH"] = os.pathsep.join(folders[1:])
        os.environ.pop("VIRTUAL_ENV", None)
    main()
