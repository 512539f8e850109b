"""The engine on an entry that exists only in memory, which no command can show yet."""

import json
import subprocess
import sys

from support import README, environment, tree

# In a process of its own, since the engine forks and adopts orphans.
PROGRAM = """
import json, sys
from conform.corpus.project import Project
from conform.corpus.stores.store import Store
from conform.engine.engine import Engine
from conform.engine.progress import Silent
from conform.engine.request import Request
from conform.forms.table import FORMS
from conform.model.edits import Edit
from conform.model.results import Report
from conform.model.tree import Blob, Tree

class MemoryStore(Store, frozen=True):
    def stored(self):
        return Tree().edited(files)

files = {name: Blob(text.encode()) for name, text in json.loads(sys.argv[2]).items()}
store = MemoryStore("made/up", sys.argv[1])
engine = Engine(Project(sys.argv[1], FORMS), Request(), Report("run"), Silent())

def show():
    result = engine.runner.results([store], engine.prepare([store]), "running")["made/up"]
    print(result.status, result.golden, *(f"{f.code}@{f.variant}" for f in result.findings))

show()
store = store.as_blessed([Edit("golden/main.stdout", "", b"wrong", b"inner\\n")])
show()
"""


def test_it_is_loaded_run_varied_and_edited_without_touching_the_corpus(project):
    files = {
        "README.md": README,
        "main.sh": "cat deep/inside",
        "deep/inside": "inner\n",
        "golden/main.stdout": "wrong",
        "entry.toml": 'variant = [{ name = "v", transform = "crlf", paths = "deep" }]',
    }
    before = tree(project.root)
    command = [sys.executable, "-c", PROGRAM, project.root, json.dumps(files)]
    lines = subprocess.check_output(command, env=environment(**project.env), text=True).splitlines()
    assert lines == ["failed pinned golden-mismatch@None", "failed recorded golden-mismatch@v"]
    assert tree(project.root) == before
