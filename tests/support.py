"""Throw-away projects, and the real `conform` command run on them."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

import forks

TOP = Path(__file__).resolve().parent.parent
CONFORM = str(Path(sys.executable).with_name("conform"))
README = "guards: the planted bug #7\nmethod: worked out from the rules\n"
SH = 'format = 2\n[subject]\ninstalled = true\ncommand = ["sh"]\n'
"""A conform.toml whose subject does whatever each package's script says."""
MAIN_STEP = '[[step]]\nname = "main"\nargs = "main.sh"\n'


def environment(**extra):
    """The caller's, less whatever would change how conform behaves."""
    ours = ("CI", "GITHUB_", "GIT_", "PYTEST_", "FORCE_COLOR", "CONFORM_S", "CONFORM_V")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    return env | {name: str(value) for name, value in extra.items()}


@dataclass
class Ran:
    exit: int
    stdout: str
    stderr: str
    report: dict | None

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def statuses(self):
        return {entry["id"]: entry["status"] for entry in self.report["entries"]}

    def entry(self, name):
        return next(entry for entry in self.report["entries"] if entry["id"] == name)

    def findings(self, name=None):
        if name:
            return self.entry(name)["findings"]
        within = [each for entry in self.report["entries"] for each in entry["findings"]]
        return self.report["findings"] + within

    def codes(self, name=None):
        return sorted({finding["code"] for finding in self.findings(name)})

    def warnings(self):
        return sorted({warning["code"] for warning in self.report["warnings"]})


def conform(*arguments, cwd, env=None, report=True, command=(CONFORM,)):
    """Run the command. With `report`, also read its JSON report and see that the two agree."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        words = [str(word) for word in arguments]
        if report:
            after_command = 3 if words[0] == "-C" else 1
            words[after_command:after_command] = ["--json", str(path)]
        if "--cache" in words or "--shard" in words:
            # These count a file that is only just written as touched during the run.
            time.sleep(0.06)
        done = forks.run([*command, *words], cwd=cwd, env=environment(**env or {}))
        parsed = json.loads(path.read_bytes()) if path.exists() else None
    ran = Ran(done.returncode, done.stdout, done.stderr, parsed)
    print(f"$ conform {shlex.join(words)}\n{ran.output[-6000:]}")
    assert "error[internal-error]" not in ran.output
    assert not ran.stderr.startswith("Traceback")
    assert parsed is None or parsed["exit"] == ran.exit
    return ran


class Project:
    """A corpus in a temporary folder, with a TMPDIR and a cache folder of its own."""

    command = (CONFORM,)

    def __init__(self, folder):
        self.root, self.temp = folder / "project", folder / "temp"
        self.env = {"TMPDIR": self.temp, "XDG_CACHE_HOME": folder / "cache"}
        self.temp.mkdir(parents=True)
        self.config(SH + MAIN_STEP)

    def write(self, name, content):
        """Text is dedented, and bytes are written as they are. A script becomes executable."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = (textwrap.dedent(content[1:]) if content[:1] == "\n" else content).encode()
        path.write_bytes(content)
        if content.startswith(b"#!"):
            path.chmod(0o755)
        return path

    def read(self, name):
        return (self.root / name).read_bytes()

    def config(self, text):
        self.write("conform.toml", text)

    def entry(self, name, script=None, stdout=None, *, toml=None, readme=README, files=None):
        """`script` is main.sh, and `stdout` the golden of the step `main`."""
        usual = {
            "README.md": readme,
            "main.sh": script,
            "golden/main.stdout": stdout,
            "entry.toml": toml,
        }
        for path, content in (usual | (files or {})).items():
            if content is not None:
                self.write(f"corpus/{name}/{path}", content)
        return self.root / "corpus" / name

    def conform(self, *arguments, env=None, report=True):
        return conform(
            *arguments,
            cwd=self.root,
            env=self.env | (env or {}),
            report=report,
            command=self.command,
        )

    def run(self, *arguments, env=None):
        return self.conform("run", *arguments, env=env)

    def git(self, *arguments, cwd=None):
        return git(cwd or self.root, *arguments)

    def commit(self, message="Work"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("needs git")
    settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"]
    settings.append("maintenance.auto=false")
    command = ["git", *(word for each in settings for word in ("-c", each)), *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def tree(folder):
    """Every file's bytes, to show that nothing was written. Local state is left out."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".conform" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
