"""The report files that a command was asked for."""

import os
from collections.abc import Iterable, Mapping
from importlib import import_module

from conform.common.files import upward
from conform.model.findings import Fault, Finding, exit_status
from conform.model.layout import CONFIG, DATA_FOLDERS, SETTINGS_FILES
from conform.model.results import Report
from conform.report.text import Context
from conform.system.paths import realpath

# Each kind of report, which is also its option, and the module of report/ that renders it.
RENDERERS = {"json": "json_report", "junit": "junit", "html": "html", "markdown": "markdown"}
_CORPUS = (*SETTINGS_FILES, *DATA_FOLDERS)


class Outputs:
    def __init__(self, paths: Mapping[str, str | None]) -> None:
        self.paths = {kind: path for kind, path in paths.items() if path}
        """By the kind of report. `-` is standard output."""

    def clear(self, inputs: Iterable[str]) -> None:
        """Empty the files before the run, so a bad path fails early and no green report stays."""
        taken, findings = set(map(realpath, inputs)), []
        for kind, path in list(self.paths.items()):
            place = path if path == "-" else realpath(path)
            if place in taken:
                problem = "it would overwrite another report"
            else:
                problem = "" if path == "-" else _emptied(path)
            taken.add(place)
            if problem:
                del self.paths[kind]
                message = f"cannot write the --{kind} report to {path}: {problem}"
                findings.append(Finding("bad-usage", message))
        if findings:
            raise Fault(*findings)

    def write(self, report: Report, context: Context) -> None:
        """Write every report. If one file fails, the others are written again to say so."""
        # Standard output cannot be written again, so it comes last.
        for kind, path in sorted(self.paths.items(), key=lambda item: item[1] == "-"):
            data = import_module(f"conform.report.{RENDERERS[kind]}").render(report, context)
            try:
                with open(os.dup(1) if path == "-" else path, "wb") as file:
                    file.write(data)
            except OSError as error:
                del self.paths[kind]
                message = f"cannot write the --{kind} report to {path}: {error.strerror}"
                report.findings.append(Finding("io-error", message))
                report.exit = report.exit or exit_status(report.findings)
                self.write(report, context)
                return


def _emptied(path: str) -> str:
    """Empty a file. Returns why no report can go there, if none can."""
    if is_in_a_corpus(realpath(path)):
        return "it would become part of the corpus"
    if os.path.isdir(path):
        return "it is a folder"
    folder = os.path.dirname(path) or "."
    try:
        os.makedirs(folder, exist_ok=True)
        # A link may be /dev/stdout.
        if os.path.isfile(path) and not os.path.islink(path):
            os.truncate(path, 0)
    except OSError as error:
        return error.strerror or str(error)
    is_writable = os.access(path if os.path.exists(path) else folder, os.W_OK)
    return "" if is_writable else "it is not writable"


def is_in_a_corpus(path: str) -> bool:
    parts = map(os.path.split, upward(path))
    return any(name in _CORPUS and os.path.exists(f"{folder}/{CONFIG}") for folder, name in parts)
