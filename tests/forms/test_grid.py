"""Every command on every form of entry."""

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
COPIES = {
    (name, way): in_group(f"{name}-{way}", name)
    for name in lint.FORMS
    for way in (["plain"] if name in BARE else SAVED)
}


@pytest.fixture(scope="module", params=["", CONFIGS], ids=["alone", "configs"])
def blessed(request, tmp_path_factory):
    """The files before and after a bless, and the run that follows it."""
    project = corpus(tmp_path_factory, request.param, lint.BUGGY, COPIES)
    for (_, way), form in COPIES.items():
        project.write(form.path, SAVED[way](project.read(form.path)))
    before = tree(project.root)
    assert bless(project).exit == 0
    ran = project.run()
    return before, tree(project.root), ran


@pytest.mark.parametrize(("name", "way"), COPIES)
def test_bless_changes_one_word_and_no_other_byte(blessed, name, way):
    (before, after, ran), form = blessed, COPIES[name, way]
    own = [each for each in ran.report["entries"] if each["id"].partition("@")[0] == form.id]
    assert {(each["status"], each["golden"]) for each in own} == {("passed", "recorded")}
    wanted = last_word_as(b"hi!", before[form.path])
    assert after[form.path].partition(b"-- golden/blessed")[0].rstrip() == wanted.rstrip()
    assert form.path.endswith(".txtar") or after[form.path] == wanted


def test_besides_the_answers_bless_changes_only_its_records(blessed):
    before, after, ran = blessed
    assert ran.exit == 0
    changed = {name for name in after if after[name] != before.get(name)}
    others = changed - {form.path for form in COPIES.values()}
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


@pytest.fixture(scope="module")
def cached_and_edited(tmp_path_factory):
    """For each form, the runs just before and just after an edit of its answer."""
    project = corpus(tmp_path_factory)
    project.commit()
    project.run("--cache")
    last, runs = project.run("--cache"), {}
    for form in FORMS.values():
        old = project.read(form.path)
        project.write(form.path, last_word_as(b"ho", old))
        before, last = last, project.run("--cache")
        runs[form.id] = before, last
        project.write(form.path, old)
    return runs


@every_form
def test_the_cache_sees_an_edit_of_the_answer(cached_and_edited, form):
    before, after = cached_and_edited[form.id]
    assert before.entry(form.id)["cached"]
    assert after.codes() == after.codes(form.id) == ["golden-mismatch"]


def shard(project, number):
    path = project.root.parent / number
    project.conform("run", "--shard", f"{number}/2", "--json", path, report=False)
    return path


@pytest.fixture(scope="module")
def sharded(tmp_path_factory):
    """The merge of two shards, and for each form the merge with an edit between them."""
    project = corpus(tmp_path_factory)
    first = shard(project, "1")
    merged, edited = project.conform("merge", first, shard(project, "2")), {}
    for form in FORMS.values():
        old = project.read(form.path)
        project.write(form.path, old.replace(b"hi", b"ho"))
        edited[form.id] = project.conform("merge", first, shard(project, "2"))
        project.write(form.path, old)
    # Each refusal was for its own edit, since nothing is left of them.
    assert project.conform("merge", first, shard(project, "2")).exit == 0
    return merged, edited


@every_form
def test_shards_merge_and_see_an_edit_between_them(sharded, form):
    merged, edited = sharded
    assert merged.statuses == {each.id: "passed" for each in FORMS.values()}
    assert "bad-shards" in edited[form.id].codes()


def under_pytest(project):
    """Its status, and how each entry ended."""
    report = project.root.parent / "junit.xml"
    command = [sys.executable, "-c", "import pytest; raise SystemExit(pytest.main())"]
    command += ["-p", "conform.pytest.entry_point", f"--junitxml={report}"]
    command += ["--assert=plain", "-p", "no:cacheprovider"]
    command += [f"conform.toml::{form.id}" for form in FORMS.values()]
    env = environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD=1)
    status = forks.run(command, cwd=project.root, env=env).returncode
    cases = ElementTree.parse(report).iter("testcase")
    return status, {
        case.get("name"): [each.tag for each in case if each.tag != "properties"] for case in cases
    }


@pytest.fixture(scope="module")
def pytest_runs(tmp_path_factory):
    return [under_pytest(corpus(tmp_path_factory, tool=tool)) for tool in (lint.TOOL, lint.BUGGY)]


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
