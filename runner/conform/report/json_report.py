"""The JSON report."""

import msgspec

from conform.report.text import Context
from conform.results import Report


def render(report: Report, _: Context) -> bytes:
    # Names and texts that were read from files are subclasses of str.
    document = msgspec.json.encode(report, enc_hook=str)
    # GitHub obeys `##[command]` anywhere in a log, and a report may be printed there.
    return document.replace(b"##[", b"##\\u005b") + b"\n"
