"""Every command on every form of entry."""

import json
import sys
from xml.etree import ElementTree

import pytest

import forks
from blessing import bless
from forms import lint
from forms.side_by_side import FORMS, in_group, plant
from forms.suites import install
from support import Project, environment, tree

VARIANT = "[[variant]]\nname = 'moved'\ntransform = 'relocate'\n"
CONFIGS = "[[config]]\nname = 'one'\n[[config]]\nname = 'two'\n"
SAVED = {
    "plain": lambda data: data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "open": lambda data: data.rstrip(b"\n"),
    "all-three": lambda data: b"\xef\xbb\xbf" + data.rstrip(b"\n").replace(b"\n", b"\r\n"),
}
every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def corpus(factory, more="", tool=lint.TOOL, forms=FORMS):
    project = Project(factory.mktemp("grid"))
    install(project, more, tool)
    plant(project, forms)
    return project


def last_word_as(word, data):
    head, _, tail = data.rpartition(b"hi")
    return head + word + tail


@pytest.fixture(scope="module")
def right_and_wrong(tmp_path_factory):
    project = corpus(tmp_path_factory)
    right = project.run()
    project.write("tool", lint.BUGGY)
    answers = [form.path for form in FORMS.values()]
    return right, project.run(*answers, env={"GITHUB_ACTIONS": "true"})


@every_form
def test_a_wrong_answer_is_placed_on_its_real_line(right_and_wrong, form):
    right, wrong = right_and_wrong
    assert right.statuses == {each.id: "passed" for each in FORMS.values()}
    places = [(each["path"], each["line"]) for each in wrong.findings(form.id)]
    assert (places, wrong.report["findings"]) == ([(form.path, form.line)], [])
    assert f"::error file={form.path},line={form.line}," in wrong.stdout


BARE = ("folder", "pair", "example")
"""Their answer is a file of the very bytes that are printed, so there is one way to save it."""
WAYS = {"alone": ["plain", "crlf", "bom", "open"], "configs": ["plain", "all-three"]}
COPIES = {
    setting: {
        (name, way): in_group(f"{name}-{way}", name)
        for name in lint.FORMS
        for way in (["plain"] if name in BARE else ways)
    }
    for setting, ways in WAYS.items()
}


@pytest.fixture(scope="module")
def blessed(tmp_path_factory):
    """For each setting, the files before and after a bless, and the run that follows it."""
    outcomes = {}
    for setting, more in {"alone": "", "configs": CONFIGS}.items():
        project = corpus(tmp_path_factory, more, lint.BUGGY, COPIES[setting])
        for (_, way), form in COPIES[setting].items():
            project.write(form.path, SAVED[way](project.read(form.path)))
        before = tree(project.root)
        assert bless(project).exit == 0
        ran = project.run()
        outcomes[setting] = before, tree(project.root), ran
    return outcomes


@pytest.mark.parametrize(
    ("setting", "name", "way"), [(setting, *copy) for setting in COPIES for copy in COPIES[setting]]
)
def test_bless_changes_one_word_and_no_other_byte(blessed, setting, name, way):
    (before, after, ran), form = blessed[setting], COPIES[setting][name, way]
    own = [each for each in ran.report["entries"] if each["id"].partition("@")[0] == form.id]
    assert {(each["status"], each["golden"]) for each in own} == {("passed", "recorded")}
    wanted = last_word_as(b"hi!", before[form.path])
    assert after[form.path].partition(b"-- golden/blessed")[0].rstrip() == wanted.rstrip()
    assert form.path.endswith(".txtar") or after[form.path] == wanted


@pytest.mark.parametrize("setting", COPIES)
def test_besides_the_answers_bless_changes_only_its_records(blessed, setting):
    before, after, ran = blessed[setting]
    assert ran.exit == 0
    changed = {name for name in after if after[name] != before.get(name)}
    others = changed - {form.path for form in COPIES[setting].values()}
    assert all(name.startswith("corpus/") and name.endswith(".toml") for name in others)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    project = corpus(tmp_path_factory, VARIANT + CONFIGS)
    right = project.run()
    tool = lint.TOOL.replace(lint.RIGHT, 'print $2 ENVIRON["LOUD"] }')
    install(project, "[[variant]]\nname = 'v'\nenv.LOUD = '!'", tool)
    return right, project.run()


@every_form
def test_variants_run_and_can_fail(varied, form):
    right, wrong = varied
    own = {name: status for name, status in right.statuses.items() if name.startswith(form.id)}
    assert own == {f"{form.id}@one": "passed", f"{form.id}@two": "passed"}
    assert [each["variant"] for each in wrong.findings(form.id)] == ["v"]
    assert wrong.report["findings"] == []


@pytest.fixture(scope="module")
def proofs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("proofs"))
    lint.set_up(project, VARIANT, lint.BUGGY)
    base = project.commit("Start")
    plant(project, FORMS)
    project.write("tool", lint.TOOL)
    project.write("shout.patch", project.git("diff", "-R", "tool") + "\n")
    project.commit("Fix the words")
    ids = [form.id for form in FORMS.values()]
    ran = {
        "witness": project.conform("witness", *ids, "--base", base),
        "mutants": project.conform("mutants"),
        "null": project.conform("mutants", "--null"),
        "contract": project.conform("contract", "--base", base),
    }
    project.commit("Fix nothing")
    return ran | {"no-proof": project.conform("contract", "--base", "HEAD^")}


@every_form
def test_the_proofs(proofs, form):
    def about(rows):
        return next(row for row in rows if row["id"] == form.id)

    assert [proofs[name].exit for name in ("witness", "mutants", "null", "contract")] == [0] * 4
    assert about(proofs["witness"].report["details"]["witnesses"])["witness"]
    (mutant,) = proofs["mutants"].report["details"]["mutants"]
    assert about(mutant["caught_by"])["status"] == "failed"
    assert proofs["null"].statuses[form.id] == "passed"
    assert about(proofs["contract"].report["details"]["candidates"])["verdict"] == "proves"
    assert proofs["no-proof"].codes() == ["unproven-fix"]


TWINS = {f"twin-{name}": in_group(f"twin-{name}", name) for name in lint.FORMS}
"""They stay cached, so no entry runs again because of another's edit."""


@pytest.fixture(scope="module")
def cached_and_edited(tmp_path_factory):
    """The runs just before and just after an edit of each form's answer."""
    project = corpus(tmp_path_factory, forms=FORMS | TWINS)
    project.commit()
    project.run("--cache")
    before = project.run("--cache")
    for form in FORMS.values():
        project.write(form.path, last_word_as(b"ho", project.read(form.path)))
    return before, project.run("--cache")


@every_form
def test_the_cache_sees_an_edit_of_the_answer(cached_and_edited, form):
    before, after = cached_and_edited
    assert before.entry(form.id)["cached"]
    assert all(after.entry(twin.id)["cached"] for twin in TWINS.values())
    assert after.codes() == after.codes(form.id) == ["golden-mismatch"]


def shard(project, number):
    path = project.root.parent / number
    project.conform("run", "--shard", f"{number}/2", "--json", path, report=False)
    return path


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    """The merge of two shards, and for each form the merge with an edit between them."""
    project = corpus(tmp_path_factory)
    first, edited = shard(project, "1"), {}
    for form in FORMS.values():
        old = project.read(form.path)
        project.write(form.path, old.replace(b"hi", b"ho"))
        edited[form.id] = project.conform("merge", first, shard(project, "2"))
        project.write(form.path, old)
    # Each refusal was for its own edit, since nothing is left of them.
    merged = project.conform("merge", first, shard(project, "2"))
    assert merged.exit == 0
    return merged, edited


@every_form
def test_shards_merge_and_see_an_edit_between_them(sharded, form):
    merged, edited = sharded
    assert merged.statuses == {each.id: "passed" for each in FORMS.values()}
    assert "bad-shards" in edited[form.id].codes()


# It runs pytest in each folder, and ends with a line of their statuses.
PYTEST_IN_EACH = """
import gc; gc.disable()
import json, os, sys, pytest
statuses = []
for folder in json.loads(sys.argv.pop(1)):
    if not os.fork():
        os.chdir(folder)
        raise SystemExit(pytest.main())
    statuses.append(os.waitstatus_to_exitcode(os.wait()[1]))
print(json.dumps(statuses))
"""


def ends_in(report):
    cases = ElementTree.parse(report).iter("testcase")
    return {
        case.get("name"): [each.tag for each in case if each.tag != "properties"] for case in cases
    }


@pytest.fixture(scope="module")
def pytest_runs(tmp_path_factory):
    """With the right tool and the wrong one, pytest's status and how each entry ended."""
    roots = [corpus(tmp_path_factory, tool=tool).root for tool in (lint.TOOL, lint.BUGGY)]
    command = [sys.executable, "-c", PYTEST_IN_EACH, json.dumps(roots, default=str)]
    command += ["-pconform.pytest.entry_point", "--junitxml=../junit.xml", "--assert=plain"]
    command += ["-pno:cacheprovider", "-pno:debugging", "-pno:unraisableexception"]
    command += [f"conform.toml::{form.id}" for form in FORMS.values()]
    done = forks.run(command, cwd=roots[0], env=environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD=1))
    print(done.stdout, done.stderr)
    statuses = json.loads(done.stdout.splitlines()[-1])
    return list(zip(statuses, (ends_in(root.parent / "junit.xml") for root in roots), strict=True))


@every_form
def test_pytest(pytest_runs, form):
    assert [(status, ends[form.id]) for status, ends in pytest_runs] == [(0, []), (1, ["failure"])]


@pytest.fixture(scope="module")
def ignored(tmp_path_factory):
    project = corpus(tmp_path_factory)
    project.write(".gitignore", "".join(f"/{form.path}\n" for form in FORMS.values()))
    project.commit()
    return project.run()


@every_form
def test_an_ignored_answer_is_reported(ignored, form):
    assert ignored.codes() == ignored.codes(form.id) == ["ignored-file"]
