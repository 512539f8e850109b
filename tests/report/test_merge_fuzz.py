"""No report, however odd, breaks `merge` or a renderer. In this process, for speed."""

import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st
from junitparser import JUnitXml

from conform.cli.main import cli

AWKWARD = ["", "-", "/", "a/", "$x", "1/1", "2/1", "\0\ufffe", "gap", "passed", "x" * 5000]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(), max_size=8)
NUMBERS = st.sampled_from([-1, 0, 1, 3, 130, 10**30, 10**400]) | st.integers(-5, 5)
LIKE = {str: TEXTS, int: NUMBERS, float: st.floats(), bool: st.booleans()}
ANY = st.none() | TEXTS | NUMBERS | st.lists(TEXTS, max_size=2) | st.just({})


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=50)
@given(data=st.data())
def test_merge_survives(mixed, tmp_path, monkeypatch, capsys, data):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "out.md")
    report = copy.deepcopy(mixed.ran.report)
    # Hypothesis favours the start of a list, and most changes to the first fields are refused.
    spots = list(places(report))[::-1]
    leaves = [(holder, key) for holder, key in spots if type(holder[key]) in LIKE]
    # Mostly of the right type, or the renderers would never see an entry.
    for index in data.draw(st.lists(st.integers(0, len(leaves) - 1), min_size=1, max_size=5)):
        holder, key = leaves[index]
        holder[key] = data.draw(LIKE[type(holder[key])])
    if data.draw(st.integers(0, 3)) == 3:
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        holder[key] = data.draw(ANY)
    (tmp_path / "in.json").write_text(json.dumps(report))
    outputs = ["--json", "out.json", "--junit", "out.xml", "--html", "out.html"]
    status = cli.main(["merge", "in.json", *outputs], standalone_mode=False)
    assert "internal-error" not in "".join(capsys.readouterr())
    assert json.loads((tmp_path / "out.json").read_text())["exit"] == status
    (suite,) = JUnitXml.fromfile("out.xml")
    assert bool(suite.failures + suite.errors) == bool(status)
