"""The JSON report."""

import msgspec

from conform.report.text import Context
from conform.results import Report


def render(report: Report, _: Context) -> bytes:
    # Names and texts that were read from files are subclasses of str.
    return msgspec.json.encode(report, enc_hook=str) + b"\n"
