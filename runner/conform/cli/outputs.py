"""The report files that a command was asked for."""

import os
from collections.abc import Iterable, Mapping
from importlib import import_module

from conform.model.findings import Fault, Finding, exit_status
from conform.model.results import Report
from conform.report.text import Context
from conform.system.files import is_own_output
from conform.system.paths import realpath

# Each kind of report, which is also its option, and the module of report/ that renders it.
RENDERERS = {"json": "json_report", "junit": "junit", "html": "html", "markdown": "markdown"}
_SUFFIXES = {"json": ".json", "junit": ".xml", "html": ".html", "markdown": ".md"}


class Outputs:
    def __init__(self, paths: Mapping[str, str | None]) -> None:
        self.paths = {kind: path for kind, path in paths.items() if path}
        """By the kind of report. `-` is standard output."""

    def clear(self, inputs: Iterable[str], start: str) -> list[str]:
        """Empty the files before the run, so a bad path fails early and no green report stays.

        Returns a note for each that is a link.
        """
        taken, findings, notes = set(map(realpath, inputs)), [], []
        for kind, path in list(self.paths.items()):
            place = path if path == "-" else realpath(path)
            if place in taken:
                problem = "it would overwrite another report"
            else:
                problem = "" if path == "-" else _emptied(path, kind, start)
            taken.add(place)
            if problem:
                del self.paths[kind]
                message = f"cannot write the --{kind} report to {path}: {problem}"
                findings.append(Finding("bad-usage", message))
            elif os.path.islink(path) and os.path.isfile(place) and not is_own_output(path):
                notes.append(f"{path} is a link, so the --{kind} report goes to {place}")
        if findings:
            raise Fault(*findings)
        return notes

    def write(self, report: Report, context: Context) -> None:
        """Write every report. If one file fails, the others are written again to say so."""
        if not self.paths:
            return
        from conform.writer.outputs import write_report

        # Standard output cannot be written again, so it comes last.
        for kind, path in sorted(self.paths.items(), key=lambda item: item[1] == "-"):
            data = import_module(f"conform.report.{RENDERERS[kind]}").render(report, context)
            try:
                write_report(path, data)
            except OSError as error:
                del self.paths[kind]
                message = f"cannot write the --{kind} report to {path}: {error.strerror}"
                report.findings.append(Finding("io-error", message))
                report.exit = report.exit or exit_status(report.findings)
                self.write(report, context)
                return


def _emptied(path: str, kind: str, start: str) -> str:
    """Empty a file. Returns why no report can go there, if none can."""
    from conform.corpus.claims import why_claimed
    from conform.forms.table import FORMS
    from conform.writer.outputs import clear_report

    is_named_as_report = path.endswith(_SUFFIXES[kind]) or is_own_output(path)
    if problem := why_claimed(realpath(path), start, FORMS, is_named_as_report=is_named_as_report):
        return problem
    if os.path.isdir(path):
        return "it is a folder"
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return "it is not writable"
    try:
        clear_report(path)
    except OSError as error:
        return error.strerror or str(error)
    is_writable = os.path.exists(path) or os.access(os.path.dirname(realpath(path)), os.W_OK)
    return "" if is_writable else "it is not writable"
