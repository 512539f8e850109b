"""The files that users copy are valid, and their commands work as written."""

import re
import subprocess

import pytest

import forks
from prove import calc
from support import MAIN_STEP, SH, TOP, environment


def commands(name):
    found = re.findall(
        r"^ *(?:- run:|-|entry:) ((?:python -P -m )?conform[ .].*)", (TOP / name).read_text(), re.M
    )
    assert found
    return found


def shell(project, command, **env):
    status, output = forks.shell(command, cwd=project.root, env=environment(**project.env, **env))
    print(output)
    return status


def publish(project):
    calc.commit(project)
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")


@pytest.mark.needs("actionlint")
@pytest.mark.parametrize("name", [*TOP.glob("docs/ci/github*"), TOP / ".github/workflows/ci.yml"])
def test_the_workflow_passes_actionlint(name):
    assert subprocess.run(["actionlint", TOP / name]).returncode == 0


@pytest.mark.parametrize(
    ("name", "index", "total"),
    [
        ("docs/ci/github-actions-sharded.yml", "SHARD", "SHARDS"),
        ("docs/ci/gitlab-ci.yml", "CI_NODE_INDEX", "CI_NODE_TOTAL"),
    ],
)
def test_a_pipeline_is_green_only_with_every_shard(project, name, index, total):
    run, merge, contract = commands(name)
    project.entry("a", "echo a", "a\n")
    publish(project)
    base = project.git("rev-parse", "HEAD")
    calc.commit_tracked(project, "Tidy")
    for shard, merged in ((1, 1), (2, 0)):
        assert shell(project, run, **{index: shard, total: 2}) == 0
        assert shell(project, merge) == merged
    bases = {"GITHUB_BASE_REF": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
    assert shell(project, contract, **bases) == 0
    assert re.findall(r"pip install (.*)", (TOP / name).read_text())[0] == '"$CONFORM_PACKAGE"'


def test_the_first_workflow_is_short_and_is_red_for_a_failure_or_a_bare_fix(project, tmp_path):
    assert len((TOP / "docs/ci/github-actions.yml").read_text().splitlines()) < 25
    run, contract = commands("docs/ci/github-actions.yml")
    env = {"RUNNER_TEMP": tmp_path, "GITHUB_BASE_REF": "main"}
    project.entry("a", "echo a", "a\n")
    publish(project)
    assert [shell(project, run, **env), shell(project, contract, **env)] == [0, 0]
    calc.commit_tracked(project, "Fix it")
    assert shell(project, contract, **env) == 1
    project.entry("a", "echo b")
    assert shell(project, run, **env) == 1
    assert (tmp_path / "failures/a.failure/offer.json").exists()


def test_the_hooks_pass_a_sound_corpus_and_stop_what_they_guard(project):
    check, inventory = commands(".pre-commit-hooks.yaml")
    flags = '[[inventory]]\nname = "flags"\nrun = "echo --fast"\npattern = "--\\\\w+"\n'
    project.config(SH + MAIN_STEP + flags)
    entry = project.entry("a", "echo a", "a\n")
    assert [shell(project, check), shell(project, inventory)] == [0, 1]
    project.write("exemptions.toml", '[[exempt]]\nitem = "flags:--fast"\nreason = "No output."\n')
    assert shell(project, inventory) == 0
    (entry / "golden/main.stdout").unlink()
    assert shell(project, check) == 1


def test_the_inventory_hook_leaves_its_own_python_off_the_subjects_path(project, tmp_path):
    _, inventory = commands(".pre-commit-hooks.yaml")
    (tmp_path / "bin").mkdir()
    project.write(tmp_path / "bin/python", "#!/bin/sh\necho --users\n")
    flags = '[[inventory]]\nname = "flags"\nrun = "python -V"\npattern = "--\\\\w+"\n'
    project.config(SH + MAIN_STEP + flags)
    project.entry("a", "echo a", "a\n")
    project.write("exemptions.toml", '[[exempt]]\nitem = "flags:--users"\nreason = "No output."\n')
    own, rest = environment()["PATH"].split(":", 1)
    assert shell(project, inventory, PATH=f"{own}:{tmp_path}/bin:{rest}") == 0


def test_the_sweep_of_a_pull_request_is_red_for_a_difference(project):
    (sweep,) = commands("docs/ci/github-actions-sweep.yml")
    table = 'name = "s"\nprojects = "code"\nmatch = "*"\nstep = [{ name = "a", args = "{files}" }]'
    project.config(f'format = 2\nsubject.command = "{{source}}/tool"\n[[sweep]]\n{table}\n')
    project.write("code/a.x", "a\n")
    project.write("tool", '#!/bin/sh\ncat "$@"\n')
    publish(project)
    env = {"RUNNER_TEMP": project.temp, "GITHUB_BASE_REF": "main"}
    assert shell(project, sweep, **env) == 0
    project.write("tool", '#!/bin/sh\nsed s/a/b/ "$@"\n')
    assert shell(project, sweep, **env) == 1
    assert "code/a.x" in (project.temp / "sweep.html").read_text()
