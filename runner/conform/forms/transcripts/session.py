"""The one step of a transcript: a shell session in the surroundings that cram gives it."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import Any

from conform.common.files import digest
from conform.common.text import encode
from conform.forms.transcripts.reading import Exchange
from conform.model.findings import fault
from conform.model.goldens import EXIT, STDOUT
from conform.model.plan import RESERVED_PREFIX
from conform.model.schema.values import Command, Name
from conform.model.step import ScratchPath, Script, Step

SKIP_STATUS = 80
MOST_SCRIPT_BYTES = 120_000
_TOP = f"cramtests-{RESERVED_PREFIX}session"
"""What cram calls CRAMTMP. Transcripts match its name."""
_DEFAULTS = ("env", "unset", "timeout", "max_output", "crash_reports", "signal", "crlf_as_lf")
"""The keys of [defaults] that fit a shell session."""


def session_step(
    file: str, place: str, exchanges: Sequence[Exchange], defaults: Mapping[str, Any]
) -> Step:
    separator = f"CONFORM{digest([exchange.command for exchange in exchanges])[:12]}"
    between = f"echo {separator} $?\n"
    # cram sends a line before the first command, and the shell's messages count that.
    text = "\n" + "".join("\n".join([*exchange.command, between]) for exchange in exchanges)
    shell = defaults.get("env", {}).get("TESTSHELL", "/bin/sh")
    if len(encode(text)) - len(exchanges) * len(between) > MOST_SCRIPT_BYTES:
        message = f"{place} has more than {MOST_SCRIPT_BYTES:,} bytes of commands"
        raise fault("bad-entry", message, place, help="split it into several files")
    folder, name = posixpath.split(file)
    start, temp = ScratchPath("scratch", f"{_TOP}/{name}"), ScratchPath("scratch", f"{_TOP}/tmp")
    env: dict[str, str | ScratchPath | None] = {
        **dict.fromkeys(("LANG", "LC_ALL", "LANGUAGE"), "C"),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temp),
        **dict.fromkeys(("CRAMTMP", "PRYSK_TEMP"), ScratchPath("scratch", _TOP)),
        **dict.fromkeys(("CDPATH", "GREP_OPTIONS"), ""),
        "NO_COLOR": None,
        "TZ": "GMT",
        "COLUMNS": "80",
        "TESTDIR": ScratchPath("package", folder),
        "TESTFILE": name,
        "TESTSHELL": shell,
    }
    return Step(
        name=Name("session"),
        run=Command([shell]),
        stderr="stdout",
        script=Script(file, text, separator, start, (temp, start), env, SKIP_STATUS),
        excused=(STDOUT, EXIT),
        **{key: value for key, value in defaults.items() if key in _DEFAULTS},
    )
