"""A runner that filters both sides passes answers that are not the output. None may be dropped."""

import pytest

from adopt.test_runner import adopt, group, plant

FILTER = "tr -d ' \\n' | tr A-Z a-z"
RUNNER = (
    "for f in tests/*.x; do "
    f'[ "$(./tool $f | {FILTER})" = "$(cat ${{f%.x}}.html | {FILTER})" ] || exit 1; done'
)


def suite(**answers):
    cases = {f"{name}.x": f"say {name}\n" for name in answers}
    return cases | {f"{name}.html": text for name, text in answers.items()}


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        ({"aa": "aa\n", "bb": "b\nb\n", "cc": "c\nc\n", "dd": "DD\n"}, ()),
        ({"aa": "aa\n", "bb": "BB\n", "cc": "CC\n"}, ("--golden", "{stem}.html")),
    ],
)
def test_each_input_stays_a_case(project, answers, options):
    plant(project, suite(**answers))
    statuses = adopt(project, RUNNER, *options).statuses
    assert statuses == {
        f"tests/{name}.x": "passed" if name == "aa" else "failed" for name in answers
    }
    assert "{stem}.html" in str(group(project))


def test_where_each_answer_is_a_case_one_that_differs_is_known_by_its_name(project):
    names = ("aa", "bb", "cc")
    files = {f"{name}.x": f"say {name}\n" for name in names}
    files |= {f"{name}.html": f"{name}\n" for name in names} | {"cc.html": "CC\n"}
    plant(project, files | {"loud.txt": "-vaa\n", "louder.txt": "-wbb\n"})
    further = (
        "./tool -v tests/aa.x | cmp - tests/loud.txt; ./tool -w tests/bb.x | cmp - tests/louder.txt"
    )
    statuses = adopt(project, f"{RUNNER}; {further}").statuses
    failing = [name.rpartition("/")[2] for name in statuses if statuses[name] != "passed"]
    assert (len(statuses), failing) == (5, ["cc.html"])
