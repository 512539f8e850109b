"""The report files that a command was asked for."""

import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from conform.findings import Fault, Finding, exit_status
from conform.model import CONFIG
from conform.report.text import Context
from conform.results import Report

_RENDERERS = {"json": "json_report", "junit": "junit", "html": "html", "markdown": "markdown"}
_CORPUS = (CONFIG, "classes.toml", "exemptions.toml", "corpus", "fixtures")


class Outputs:
    def __init__(self, params: Mapping[str, Any]) -> None:
        self.paths: dict[str, str] = {kind: params[kind] for kind in _RENDERERS if params.get(kind)}

    def clear(self, inputs: Iterable[str]) -> None:
        """Fail before the run rather than after it, and leave no earlier green report behind."""
        taken, findings = set(map(os.path.realpath, inputs)), []
        for kind, path in list(self.paths.items()):
            place = path if path == "-" else os.path.realpath(path)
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
        """Standard output last: if a file fails, the others are written again to say so."""
        for kind, path in sorted(self.paths.items(), key=lambda item: item[1] == "-"):
            data = import_module(f"conform.report.{_RENDERERS[kind]}").render(report, context)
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
    """Why no report can go there, if none can."""
    if _is_in_a_corpus(os.path.realpath(path)):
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


def _is_in_a_corpus(path: str) -> bool:
    while path != "/":
        path, name = os.path.split(path)
        if name in _CORPUS and os.path.exists(f"{path}/{CONFIG}"):
            return True
    return False
