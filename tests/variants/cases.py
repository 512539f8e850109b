"""Many small entries in one corpus and one run, each with the findings that the rules give it."""

from dataclasses import dataclass, field

from support import MAIN_STEP, SH, Project, tree

CONFIG = f"""{SH}
misuse = ["^usage: "]

[subjects.other]
installed = true
command = ["env", "WHO=other", "sh"]

[subjects.twin]
installed = true
command = ["sh"]

[subjects.absent]
installed = true
command = ["conform-no-such-program"]

[refusal]
args = "main.sh"
pattern = '^(?P<code>E\\d+)(?: (?P<path>\\S+):(?P<line>\\d+))?$'

{MAIN_STEP}"""


@dataclass
class Case:
    """An entry that passes as it stands, and its variant `v`. With no `codes`, that passes too."""

    script: str
    variant: str
    codes: str = ""
    files: dict = field(default_factory=dict)
    stdout: str | None = "ok\n"
    own: str | None = None
    """The variant's golden for stdout."""
    before: str = ""
    """The start of entry.toml."""
    runs: int = 1
    group: str = ""
    """The group.toml of a case whose name has a folder."""


def run_cases(folder, cases):
    project = Project(folder)
    project.config(CONFIG)
    for name, case in cases.items():
        toml = f'{case.before}\n[[variant]]\nname = "v"\n{case.variant}\n'
        files = {"golden/@v/main.stdout": case.own, **case.files}
        if case.group:
            project.write(f"corpus/{name.partition('/')[0]}/group.toml", case.group)
        project.entry(name, case.script, case.stdout, toml=toml, files=files)
    before = tree(project.root)
    ran = project.run()
    assert tree(project.root) == before, "the corpus was written"
    assert not list(project.temp.iterdir()), "a scratch copy was left"
    return ran


def check(ran, name, case):
    entry = ran.entry(name)
    assert ran.codes(name) == sorted(case.codes.split()), entry["findings"]
    assert all(finding["variant"] == "v" for finding in entry["findings"])
    assert (entry["status"] == "passed") == (not case.codes)
    if not case.codes:
        (variant,) = (each for each in entry["variants"] if each["name"] == "v")
        assert (variant["status"], variant["runs"]) == ("passed", case.runs)
