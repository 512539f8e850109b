"""Annotations and a step summary on GitHub Actions."""

import os
from contextlib import suppress

from conform.common.text import clip
from conform.findings import Finding
from conform.report import markdown, text
from conform.report.console import Console
from conform.results import Report

MOST_ANNOTATIONS = 10
MOST_SUMMARY_BYTES = 1 << 20
_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def publish(report: Report, console: Console) -> None:
    """One annotation for each failing entry before a second for any."""
    faults = [(0, "", finding) for finding in report.findings]
    for result in report.entries:
        faults += [(index, result.id, finding) for index, finding in enumerate(result.faults)]
    for _, entry, finding in sorted(faults, key=lambda each: each[0])[:MOST_ANNOTATIONS]:
        console.write(_annotation(finding, entry, console.context))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with suppress(OSError), open(path, "ab") as file:
            # A summary past the limit is dropped whole, with what others wrote to it.
            room = MOST_SUMMARY_BYTES - file.tell()
            if room > 1000:
                file.write(b"\n\n" if file.tell() else b"")
                file.write(markdown.render(report, console.context, room))


def _annotation(finding: Finding, entry: str, context: text.Context) -> str:
    properties = {}
    if finding.path:
        workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE", "."))
        path = os.path.realpath(os.path.join(context.root, finding.path))
        if os.path.isfile(f"{path}/README.md"):
            path += "/README.md"
        properties = {"file": os.path.relpath(path, workspace), "line": str(finding.line or 1)}
    properties["title"] = clip(f"{finding.code}: {entry}" if entry else finding.code)
    listed = ",".join(f"{key}={value.translate(_PROPERTY)}" for key, value in properties.items())
    message = "\n".join(filter(None, (text.headline(finding, entry), finding.detail)))
    return f"::error {listed}::{clip(message, 4000).translate(_MESSAGE)}\n"
