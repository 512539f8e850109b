"""Show that each mypy and ruff example entry fails on the release that had its bug.

Run it as `tools/env python tools/witness_releases.py`. Releases are kept in .tools/releases/.
"""

import shlex
import subprocess
import sys
import venv
from collections import defaultdict
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
RELEASES = TOP / ".tools" / "releases"

# For each entry: a release that has its bug, and one that has the fix.
TABLE = {
    "mypy": {
        "accepted/final-local-in-protocol": ("1.10.0", "1.18.2"),
        "accepted/literal-with-pipe": ("1.10.0", "1.18.2"),
        "accepted/setter-after-deleter": ("1.16.0", "1.18.2"),
        "refused/enum-custom-bool": ("1.10.0", "1.18.2"),
        "refused/or-pattern-exhaustive": ("1.10.0", "1.18.2"),
    },
    "ruff": {
        "fixes/c409-singleton-tuple": ("0.9.0", "0.14.0"),
        "fixes/sim905-rsplit-reversed": ("0.9.0", "0.14.0"),
        "lint/pie796-auto-tuple": ("0.9.0", "0.14.0"),
    },
}


def conform(tool: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", "conform", "-C", str(TOP / "docs/examples" / tool), *arguments]


def table_faults(tool: str) -> list[str]:
    entries = set(subprocess.check_output(conform(tool, "list"), text=True).splitlines())
    return [
        f"{tool}: {name} " + ("has no row in the table" if name in entries else "is no entry")
        for name in sorted(entries ^ TABLE[tool].keys())
    ]


def is_release(program: Path, version: str) -> bool:
    """Asking the program also finds an install that was interrupted or moved."""
    try:
        return version in subprocess.check_output([program, "--version"], text=True).split()
    except (OSError, subprocess.CalledProcessError):
        return False


def release(tool: str, version: str) -> str:
    """The command for that release, which is installed if need be."""
    folder = RELEASES / f"{tool}-{version}"
    program = folder / "bin" / tool
    if not is_release(program, version):
        print(f"installing {tool} {version}", flush=True)
        venv.create(folder, clear=True, symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", str(folder / "bin" / "python")]
        install = ["install", "--quiet", "--disable-pip-version-check", f"{tool}=={version}"]
        if subprocess.run([*pip, *install]).returncode:
            sys.exit(f"error: cannot install {tool} {version}")
    return shlex.quote(str(program))


def witness_faults(tool: str) -> list[str]:
    by_releases = defaultdict(list)
    for name, releases in TABLE[tool].items():
        by_releases[releases].append(name)
    faults = []
    for (wrong, right), names in by_releases.items():
        sides = ["--subject-command", release(tool, right), "--base-command", release(tool, wrong)]
        if status := subprocess.run(conform(tool, "witness", *names, *sides)).returncode:
            faults.append(f"{tool} {wrong} to {right}: `conform witness` exited with {status}")
    return faults


def main() -> int:
    faults = [fault for tool in TABLE for fault in table_faults(tool)]
    faults = faults or [fault for tool in TABLE for fault in witness_faults(tool)]
    for fault in faults:
        print(f"error: {fault}", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
