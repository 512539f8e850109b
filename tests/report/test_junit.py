"""JUnit, as an independent parser reads it."""

import json
from xml.etree import ElementTree

from junitparser import JUnitXml


def cases(path):
    (suite,) = JUnitXml.fromfile(str(path))
    return suite, {case.name: case for case in suite}


def outcomes(path):
    return {
        name: [type(each).__name__ for each in case.result] for name, case in cases(path)[1].items()
    }


def test_each_status_has_its_element_and_the_totals_add_up(mixed):
    assert outcomes(mixed.folder / "report.xml") == {
        "numbers/halves": ["Failure"],
        "numbers/negative": ["Skipped"],
        "numbers/whole": [],
        "text/unpinned": ["Failure"],
        "text/v1.2/status": ["Failure"],
        "tool": ["Skipped"],
    }
    suite, _ = cases(mixed.folder / "report.xml")
    assert (suite.tests, suite.failures, suite.errors, suite.skipped) == (6, 3, 0, 2)


def test_jenkins_gets_groups_as_packages_and_gitlab_gets_text(mixed):
    _, found = cases(mixed.folder / "report.xml")
    assert found["text/v1.2/status"].classname == "corpus.text.v1_2"
    # GitLab shows an element's text, and not its `message`.
    assert "#31" in found["numbers/negative"].result[0].text
    assert "no-such-program" in found["tool"].result[0].text


def test_any_bytes_in_output_names_and_provenance_stay_valid(project):
    noise = bytes(range(256)) + b"\n\xef\xbf\xbe\xef\xbf\xbf\xed\xa0\x80]]><&\n"
    readme = "guards: \x01 \ufffe <b>\nmethod: m\n"
    for name in ('<a b="&">', "bell\a", "latin\udce9"):
        project.entry(
            name, "cat noise; cat noise >&2", "a\n", readme=readme, files={"noise": noise}
        )
    assert project.run("--junit", "out.xml").exit == 1
    assert outcomes(project.root / "out.xml") == {
        name: ["Failure"] for name in ('<a b="&">', r"bell\x07", r"latin\xe9")
    }
    assert "]]><&" in cases(project.root / "out.xml")[1]['<a b="&">'].result[0].text


def test_a_huge_failing_run_fits_gitlab(project):
    finding = {"code": "golden-mismatch", "message": "<語>&" * 75, "detail": "-x\n" * 2}
    entries = [{"id": f"g/{n}", "status": "failed", "findings": [finding]} for n in range(3500)]
    report = {"format": 1, "exit": 1, "selected": 3500, "entries": entries}
    project.write("run.json", json.dumps(report))
    project.conform("merge", "run.json", "--junit", "out.xml", report=False)
    written = project.read("out.xml")
    # A run of 20,000 must fit, where each further failure takes as much room as the last.
    last = written[written.rindex(b"<testcase ") :]
    assert len(written) + (20_000 - 3500) * len(last) < 30_000_000
    found = {case.get("name"): case for case in ElementTree.fromstring(written).iter("testcase")}
    assert len(found) == 3500
    assert all("golden-mismatch" in case.findtext("failure") for case in found.values())
