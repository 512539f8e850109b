"""JUnit XML. All text is made printable, so it is valid whatever the subject printed."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conform.common.text import clip, visible
from conform.model.codes import FAILED
from conform.model.findings import Finding, exit_status
from conform.model.results import Report, Result
from conform.report import text

_DETAIL_BUDGET = 8 << 20
"""GitLab drops a report of more than 30 MB, so failures past this have only a short headline."""
_MOST_TEXT = 1_000_000
"""Characters in one element. GitLab's parser refuses a text of 10 MB."""


def render(report: Report, context: text.Context) -> bytes:
    suite = Element("testsuite", name=f"conform {report.command}")
    _add_properties(suite, report)
    cases = _Cases(suite)
    for number, finding in enumerate(report.findings, 1):
        # GitLab drops a repeated name, and each shard may have this finding.
        name = " ".join(filter(None, (f"{finding.code} {number}", report.shard)))
        case = SubElement(suite, "testcase", classname="conform", name=name, time="0")
        cases.fail(case, [finding], text.finding_lines(finding, context), "")
    for result in report.entries:
        cases.add(result, context)
    totals = {
        "tests": str(len(suite.findall("testcase"))),
        "failures": str(len(suite.findall("testcase/failure"))),
        "errors": str(len(suite.findall("testcase/error"))),
        "time": f"{report.seconds:.3f}",
    }
    suite.attrib |= totals | {"skipped": str(len(suite.findall("testcase/skipped")))}
    top = Element("testsuites", totals)
    top.append(suite)
    indent(top)
    document: bytes = tostring(top, "utf-8", xml_declaration=True)
    # GitHub obeys `##[command]` anywhere in a log, and a report may be printed there.
    return document.replace(b"##[", b"##&#91;") + b"\n"


def _add_properties(suite: Element, report: Report) -> None:
    facts = {"exit": str(report.exit), "shard": report.shard, "notes": "; ".join(report.notes)}
    facts["subject"] = text.subject_line(report.subject) if report.subject else None
    properties = SubElement(suite, "properties")
    for name, value in facts.items():
        if value:
            SubElement(properties, "property", name=name, value=visible(value))


class _Cases:
    """Adds test cases to a suite, and keeps their detail within the budget."""

    def __init__(self, suite: Element) -> None:
        self._suite, self._budget = suite, _DETAIL_BUDGET

    def add(self, result: Result, context: text.Context) -> None:
        # Jenkins reads the dots of a class name as packages.
        groups = [name.replace(".", "_") for name in result.id.split("/")[:-1]]
        case = SubElement(
            self._suite,
            "testcase",
            classname=visible(".".join(["corpus", *groups])),
            name=visible(result.id),
            file=context.path(result.path),
            time=f"{result.seconds:.3f}",
        )
        notes = text.remarks(result)
        remarks = "; ".join(["cached", *notes] if result.cached else notes)
        if result.findings:
            self.fail(case, result.findings, text.failure_lines(result, context), result.id)
        elif result.status in ("gap", "skipped"):
            # Jenkins shows the message, and GitLab the text.
            SubElement(case, "skipped", message=remarks).text = remarks
        elif remarks:
            SubElement(case, "system-out").text = remarks

    def fail(
        self, case: Element, findings: Sequence[Finding], lines: Iterable[str], entry: str
    ) -> None:
        first = findings[0]
        tag = "failure" if exit_status(findings) == FAILED else "error"
        message = f"error[{first.code}]: {text.headline(first, entry)}"
        element = SubElement(case, tag, type=first.code)
        if self._budget > 0:
            element.set("message", clip(message, 300))
            element.text = clip("\n".join(lines), _MOST_TEXT)
            self._budget -= len(tostring(element, "utf-8"))
        else:
            element.text = clip(message, 120)
