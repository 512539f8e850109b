"""What makes an entry a witness, and what is no evidence."""

import pytest

from prove import calc
from prove.calc import BUGGY, TOOL, VERSION
from support import Project

pytestmark = pytest.mark.needs("git")
BROKEN = "#!/bin/sh\nexit 1\n"


def witness(project, *entries):
    return project.conform("witness", *entries or ["double"], "--base", "base")


def against_a_command(project, old, *entries, config=""):
    """For where it matters how the base acts, and not where it comes from."""
    project.write("tool", TOOL)
    calc.configure(project, config)
    calc.guard(project)
    base = project.write("../old/tool", old)
    return project.conform("witness", "double", *entries, "--base-command", base)


def test_an_entry_that_the_base_never_had_is_a_witness(project):
    calc.history(project)
    ran = witness(project)
    assert (ran.exit, ran.statuses) == (0, {"double": "passed"})
    assert "here: passed" in ran.stdout
    assert "base: failed (golden-mismatch)" in ran.stdout
    assert "+12" in ran.stdout
    assert "error[" not in ran.output
    assert "controls: the base passes its version" in ran.stdout


BUGS = {"status": "exit 5", "crash": "kill -SEGV $$", "hang": "exec sleep 600"}
READER = {"scale": "echo $(($2 * $(cat ${0%/*}/factor)))"}


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Many entries against one base. Its main subject is right about `negate` and `scale`."""
    project = Project(tmp_path_factory.mktemp("many"))
    project.write(".gitignore", "factor\n")
    project.write("factor", "2\n")
    config = VERSION
    for name in ("oracle", "second"):
        project.write(name, TOOL.replace("0 - $2", "1 - $2"))
        config += f'[subjects.{name}]\ncommand = ["{{source}}/{name}"]\n'
    mended = calc.knowing(dict.fromkeys(BUGS, "echo 8") | READER)
    calc.history(project, calc.knowing(BUGS | READER, BUGGY), config, new=mended)
    for name in BUGS:
        calc.entry(project, name, name, 8, "timeout = 1\n" if name == "hang" else "")
    for name, key in (("oracle", "oracle"), ("second", "subject")):
        project.write(name, TOOL)
        calc.entry(project, name, "negate 4", -4, f'[[variant]]\nname = "v"\n{key} = "{name}"')
    calc.control(project)
    calc.entry(project, "wrong", "double 4", 12)
    gap = '[gap]\nreference="#9"\nfindings=["golden-mismatch"]'
    calc.entry(project, "known", "double 4", 9, gap)
    calc.guard(project, "malformed", "colour = 1\n")
    calc.entry(project, "scale", "scale 4", 8)
    project.write("check.sh", '"$CONFORM_SUBJECT" negate 4\n')
    step = '[[step]]\nname = "main"\nrun = "sh {source}/check.sh"'
    project.entry("script", stdout="-4\n", toml=step)
    return witness(project, "*")


def is_witness(ran, name):
    (tried,) = (each for each in ran.report["details"]["witnesses"] if each["id"] == name)
    return tried["witness"] and ran.statuses[name] == "passed"


@pytest.mark.parametrize("bug", BUGS)
def test_a_wrong_status_a_crash_and_a_hang_all_count(many, bug):
    assert is_witness(many, bug)


def test_each_entry_has_its_own_verdict(many):
    verdicts = {
        "double": [],
        "negate": ["not-a-witness"],
        "wrong": ["golden-mismatch"],
        "known": ["not-a-witness"],
        "malformed": ["bad-entry"],
    }
    assert (many.exit, {name: many.codes(name) for name in verdicts}) == (1, verdicts)
    assert "5 of 12" in many.stdout


@pytest.mark.parametrize(
    ("old", "config"),
    [
        pytest.param(BUGGY, """build = [["grep", "-qF", "* 2", "tool"]]""", id="does not build"),
        pytest.param("not executable\n", "", id="is no program"),
        pytest.param("#!/no/such/shell\n", "", id="does not start"),
    ],
)
def test_a_base_is_no_evidence_if_it(project, old, config):
    calc.history(project, old, config)
    ran = witness(project)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


@pytest.mark.parametrize(
    ("old", "config"),
    [
        pytest.param("#!/bin/sh\nexec ./missing\n", "", id="its wrapper does not start"),
        pytest.param("#!/bin/sh\necho usage: calc\n", "misuse = ['^usage: ']", id="is misused"),
        pytest.param(BROKEN, VERSION, id="fails its version"),
        pytest.param("#!/bin/sh\n", VERSION, id="does nothing"),
    ],
)
def test_a_base_that_runs_is_no_evidence_if_it(project, old, config):
    ran = against_a_command(project, old, config=config)
    assert (ran.exit, ran.codes()) == (3, ["no-evidence"])


def test_another_entry_is_a_control(project):
    calc.history(project)
    calc.control(project)
    calc.entry(project, "fails-here", "negate 1", 1)
    ran = witness(project)
    assert (ran.exit, ran.report["notes"]) == (0, [])
    assert "controls: the base passes negate\n" in ran.stdout


def test_an_entry_that_never_runs_the_subject_is_no_control(project):
    calc.control(project)
    project.entry("bystander", stdout="hi\n", toml='[[step]]\nname = "main"\nrun = "echo hi"')
    assert against_a_command(project, BROKEN, "bystander").codes("double") == ["no-evidence"]


def test_a_version_does_not_vouch_for_a_base_that_fails_everything(project):
    for name in "abc":
        calc.control(project, name)
    ran = against_a_command(project, "#!/bin/sh\necho calc 1\n", config=VERSION)
    assert (ran.exit, "fails too many controls" in ran.stdout) == (3, True)


def test_failing_here_outranks_a_base_that_does_not_build(project):
    calc.history(project, config="""build = [["grep", "-qF", "* 2", "tool"]]""")
    calc.entry(project, "wrong", "double 4", 9)
    ran = witness(project, "double", "wrong")
    assert (ran.exit, ran.codes()) == (1, ["golden-mismatch", "no-evidence"])


def test_a_skipped_entry_is_no_witness(project):
    calc.history(project)
    steps = project.read("corpus/double/entry.toml").decode()
    project.write("corpus/double/entry.toml", 'requires = "no-such-program"\n' + steps)
    assert witness(project).exit == 3


def test_a_script_that_the_base_lacks_is_not_the_subject_s_failure(many):
    assert many.codes("script") == ["no-evidence"]


def test_nor_is_an_ignored_file_that_only_this_checkout_has(many):
    (finding,) = many.findings("scale")
    assert (finding["code"], "ignored files" in finding["message"]) == ("no-evidence", True)


def test_an_oracle_is_a_golden_and_so_comes_from_the_working_tree(many):
    assert many.codes("oracle") == ["not-a-witness"]


def test_a_second_back_end_is_taken_from_the_base(many):
    assert is_witness(many, "second")


@pytest.mark.parametrize(("command", "status"), [("./old", 0), ("./tool", 1), ("./missing", 3)])
def test_a_command_as_the_base_needs_no_git(project, command, status):
    calc.registered(project)
    project.write("old", BUGGY)
    assert project.conform("witness", "double", "--base-command", command).exit == status


@pytest.mark.parametrize("words", ["double --base a --base-command b", "no --base HEAD"])
def test_bad_usage(project, words):
    calc.history(project)
    assert project.conform("witness", *words.split()).exit == 2


def test_an_installed_subject_has_no_other_revision(project):
    project.entry("double", "echo 8", "8\n")
    calc.commit(project)
    ran = project.conform("witness", "double", "--base", "HEAD")
    assert ran.exit == 2
    assert "--base-command" in ran.output
