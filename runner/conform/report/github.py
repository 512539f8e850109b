"""Annotations and a step summary on GitHub Actions."""

import os
from contextlib import suppress

from conform.common.text import clip, visible
from conform.model.findings import Finding
from conform.model.layout import README
from conform.model.results import Report
from conform.report import markdown, text
from conform.report.excerpts import as_text
from conform.system.paths import joinpath, realpath, relpath

MOST_ANNOTATIONS = 10
MOST_SUMMARY_BYTES = 1 << 20
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report, context: text.Context) -> str:
    """Workflow commands for the log. Each failing entry gets one before any gets a second."""
    faults = [(0, "", finding) for finding in report.findings]
    # The files of a sweep are in no checkout that GitHub shows.
    results = [] if report.command == "sweep" else report.entries
    for result in results:
        faults += [(index, result.id, finding) for index, finding in enumerate(result.findings)]
    first = sorted(faults, key=lambda each: each[0])[:MOST_ANNOTATIONS]
    lines = [_annotation("error", finding, entry, context) for _, entry, finding in first]
    for warning in report.warnings[:MOST_ANNOTATIONS]:
        lines.append(_annotation("warning", warning, "", context))
    return "".join(lines)


def write_summary(report: Report, context: text.Context) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), open(path, "ab") as file:
            # A summary past the limit is dropped whole, with what others wrote to it.
            room = MOST_SUMMARY_BYTES - file.tell()
            if room > 1000:
                file.write(b"\n\n" if file.tell() else b"")
                file.write(markdown.render(report, context, room))


def _annotation(level: str, finding: Finding, entry: str, context: text.Context) -> str:
    properties = {}
    if finding.path:
        workspace = realpath(os.environ.get("GITHUB_WORKSPACE", "."))
        path = realpath(joinpath(context.root, visible(finding.path)))
        if os.path.isfile(f"{path}/{README}"):
            path += f"/{README}"
        properties = {"file": relpath(path, workspace), "line": str(finding.real_line or 1)}
    properties["title"] = clip(f"{finding.code}: {entry}" if entry else finding.code)
    listed = ",".join(f"{key}={value.translate(_PROPERTY)}" for key, value in properties.items())
    message = "\n".join([context.headline(finding, entry), *as_text(finding.detail)])
    return f"::{level} {listed}::{clip(message, 4000).translate(_MESSAGE)}\n"
