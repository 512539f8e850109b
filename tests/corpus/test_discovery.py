"""Whatever lies in corpus/ runs or is a finding."""

import os

import pytest

from corpus.cases import Case, planted
from support import README

IMPORTED = '[provenance]\nmethod = "the standard says so"\nfeature = "parsing"\n'
LATIN = "guards: caf\xe9\nmethod: by the rules\n".encode("latin-1")
CASES = {
    "top": Case(),
    "a/b/c/nested": Case(),
    "prose/entry": Case(),
    "tabled/entry": Case(),
    "littered/entry": Case(files={".DS_Store": "x", "golden/.DS_Store": "x"}),
    "marked/entry": Case(),
    "only-folders": Case("no-golden", script=None, stdout=None, files={"src/a": ""}),
    "only-golden": Case("no-provenance", script=None, readme=None),
    "only-a-file": Case("no-golden no-provenance", stdout=None, readme=None),
    "unreadable-readme": Case(
        "bad-entry no-golden",
        says="UTF-8",
        script=None,
        stdout=None,
        readme=LATIN,
        files={"s/a": ""},
    ),
    "hides": Case("hidden-entry", files={"deep/inner/README.md": README}),
    "hides-latin": Case("hidden-entry", files={"inner/README.md": LATIN}),
    "hides-utf16": Case("hidden-entry", files={"inner/README.md": README.encode("utf-16")}),
    "hides-prose": Case(files={"docs/README.md": "# About\n"}),
    "hides-in-package": Case(
        toml="package = 'p'", script=None, files={"p/main.sh": "echo hi", "p/README.md": README}
    ),
    "hides-beside-package": Case(
        "hidden-entry",
        "package = 'p'",
        script=None,
        files={"p/main.sh": "", "p2/README.md": README},
    ),
    "imported/bare": Case(readme=None),
    "imported/hides": Case("hidden-entry", readme=None, files={"in/golden/main.stdout": ""}),
    "misspelt-refuses": Case("bad-entry", says="refuses.txt", files={"refuse.txt": "E1"}),
    "misspelt-toml": Case("bad-entry unread-file", says="entry.toml", files={"Entry.toml": ""}),
    "misspelt-golden": Case("bad-entry", says="`golden`", files={"goldens/main.stderr": ""}),
    "deep-package": Case(files={"d/" * 64 + "f": ""}),
    "too-deep-package": Case("bad-entry", says="64 folders", files={"d/" * 65 + "f": ""}),
    "g/" * 63 + "deep": Case(),
}
FILES = {
    "corpus/README.md": "# The corpus\n",
    "corpus/.gitattributes": "* -text\n",
    "corpus/.cache/README.md": "Left by a tool.\n",
    "corpus/prose/README.md": "The method here is to guard features.\n",
    "corpus/tabled/README.md": "| Feature | Entry |\n|---|---|\n| enums | entry |\n",
    "corpus/littered/.DS_Store": "x",
    "corpus/marked/group.toml": "",
    "corpus/imported/group.toml": IMPORTED,
    "corpus/loose.ox": "",
    "corpus/marked/loose.ox": "",
    "corpus/marked/README.md": README,
    "corpus/vacant/group.toml": "",
    "corpus/.off/README.md": README,
    "corpus/imported/.off/golden/main.stdout": "hi\n",
    "corpus/" + "h/" * 70 + "README.md": README,
    "corpus/new\nline/README.md": README,
}
STRAYS = {
    "loose.ox": ["loose-file"],
    "marked/loose.ox": ["loose-file"],
    "marked/README.md": ["loose-file"],
    "vacant": ["bad-entry"],
    ".off": ["hidden-entry"],
    "imported/.off": ["hidden-entry"],
    "h/" * 64 + "h": ["bad-entry"],
    "new\\nline": ["bad-entry"],
    "empty": ["no-golden", "no-provenance"],
    "link": ["bad-entry"],
    "dangling": ["loose-file"],
    "piped": ["bad-entry"],
}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = planted(tmp_path_factory, CASES, files=FILES)
    (project.root / "corpus/empty").mkdir()
    (project.root / "corpus/link").symlink_to("top")
    (project.root / "corpus/dangling").symlink_to("nowhere")
    os.mkfifo(project.entry("piped", "echo hi", "hi\n") / "pipe")
    return project.run()


@pytest.mark.parametrize("name", CASES)
def test_verdict(ran, name):
    CASES[name].check(ran, name)


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_is_rejected(ran, name):
    assert (ran.statuses[name], ran.codes(name)) == ("rejected", STRAYS[name])


def test_nothing_else_is_found(ran):
    assert ran.statuses.keys() == CASES.keys() | STRAYS.keys()
    assert ran.exit == 1
