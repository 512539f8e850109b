"""A new way to state an answer is one file in forms/ and one line in its table."""

import shutil
from functools import cache

import pytest

import forks
from blessing import accept
from forms.lint import CLASS, PROVENANCE
from support import TOP, Project

FORM = '''
"""A last line `#= N` of main.n says that N words are printed."""

from msgspec.structs import replace

from conform.model.checks import Dialect, Rewrite, Statement
from conform.model.findings import Finding
from conform.model.goldens import STDOUT
from conform.model.mismatches import SourceDiffers

FILE = "main.n"


class WrongCount(SourceDiffers, frozen=True):
    actual: int

    def findings(self, entry, output):
        yield Finding("golden-mismatch", f"printed {self.actual} words", entry.source_place(FILE))


class WordCount(Dialect, frozen=True):
    noun = "count"
    lines: tuple[str, ...]
    count: int

    @classmethod
    def read(cls, entry):
        *lines, last = entry.package.read(FILE).read().decode().splitlines()
        return cls(tuple(lines), int(last.removeprefix("#= ")))

    def apply(self, entry, config):
        return entry.with_step(replace(entry.steps[-1], excused=(STDOUT,)))

    def states_an_answer(self, entry):
        return True

    def judge(self, run):
        if (actual := len(run.seen.stdout.read().split())) != self.count:
            yield WrongCount(actual)

    def statements(self):
        yield Statement(FILE, len(self.lines) + 1, str(self.count))

    def input_in(self, entry, name):
        return list(self.lines) if name == FILE else None

    def rewrite(self, entry, asked, goldens):
        (wrong,) = asked[None]
        text = "".join(f"{line}\\n" for line in (*self.lines, f"#= {wrong.actual}"))
        return {FILE: Rewrite(text.encode(), ["pinned"])}
'''
LINE = (
    '    Form("conform.forms.counts:WordCount", lambda entry: "main.n" in entry.package.files),\n'
)
CONFIG = """format = 2
step = [{ name = "main", args = "main.n" }]
[subject]
command = "{source}/tool"
version = "--version"
"""
TOOL = '#!/bin/sh\n[ "$1" = --version ] && exec echo 1\ngrep -v "^#" "$1"; echo $EXTRA\n'
BUGGY = TOOL.replace("; echo", " | uniq; echo")
VARIANT = 'variant = [{ name = "crlf", transform = "crlf" }]'


@pytest.fixture(scope="module")
def without_the_form(tmp_path_factory):
    """A run by conform as it is."""
    project = install(Project(tmp_path_factory.mktemp("plain")), BUGGY)
    add_entry(project, 2)
    return project.run()


@pytest.fixture(scope="module")
def extended(tmp_path_factory, without_the_form):
    """A copy of conform with the form, and no other change. It takes over after that plain run."""
    top = tmp_path_factory.mktemp("extended")
    forms = shutil.copytree(TOP / "runner/conform/forms", top / "conform/forms")
    for part in (TOP / "runner/conform").iterdir():
        if part.name != "forms":
            forms.with_name(part.name).symlink_to(part)
    (forms / "counts.py").write_text(FORM)
    table = (forms / "table.py").read_text()
    (forms / "table.py").write_text(table.replace("FORMS = (\n", f"FORMS = (\n{LINE}"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(top))
        # These forks come from a server of their own, which has imported the copy.
        patch.setattr(forks, "_server", server := cache(forks._server.__wrapped__))
        yield
    if server.cache_info().currsize:
        process, channel, answers = server()
        answers.close()
        channel.close()
        process.wait()


def install(project, tool=TOOL):
    project.config(CONFIG)
    project.write("tool", tool)
    project.write("classes.toml", CLASS.replace("shout", "uniq"))
    return project


@pytest.fixture
def project(project, extended):
    return install(project)


def add_entry(project, count, toml=VARIANT):
    project.entry("twice", readme=PROVENANCE, toml=toml, files={"main.n": f"a\na\n#= {count}\n"})


def test_it_is_an_answer_only_where_the_table_has_it(project, without_the_form):
    add_entry(project, 2)
    assert project.run().statuses == {"twice": "passed"}
    project.write("tool", BUGGY)
    (finding,) = project.run().findings()
    assert (finding["message"], finding["path"]) == ("printed 1 words", "corpus/twice/main.n")
    assert without_the_form.codes() == ["no-golden"]


def test_it_is_blessed_under_its_label(project):
    add_entry(project, 5)
    review = project.run("--bless")
    assert accept(project, review, allow=()).exit == 1
    assert accept(project, review, allow=("--allow", "pinned")).exit == 0
    assert project.read("corpus/twice/main.n") == b"a\na\n#= 2\n"
    assert project.run().entry("twice")["golden"] == "recorded"


def test_a_variant_is_held_to_it_unless_it_has_its_own_answer(project):
    more = 'variant = [{ name = "more", env = { EXTRA = "b" }%s }]'
    add_entry(project, 2, more % "")
    assert [(f["variant"], f["message"]) for f in project.run().findings()] == [
        ("more", "printed 3 words")
    ]
    add_entry(project, 2, more % ', outcome = "different"')
    project.write("corpus/twice/golden/@more/main.stdout", "a\na\nb\n")
    assert project.run().exit == 0


def test_it_is_a_witness_and_meets_the_contract(project):
    project.write("tool", BUGGY)
    project.write("classes.toml", "")
    base = project.commit()
    project.write("tool", TOOL)
    fix = project.commit("Fix repeated words")
    assert "unproven-fix" in project.conform("contract", "--base", base).codes()
    project.write("classes.toml", CLASS.replace('"shout.patch"', ""))
    add_entry(project, 2)
    assert project.conform("mutants", "--from", fix, "words.kept").exit == 0
    proven = project.commit("Add an entry")
    assert project.conform("witness", "twice", "--base", base).exit == 0
    assert project.conform("contract", "--base", base).exit == 0
    project.write("corpus/twice/main.n", "a\n#= 1\n")
    changes = project.conform("contract", "--base", proven).report["details"]["changes"]
    assert changes["edited"] == ["twice/main.n"]
