"""Whether this machine has what `requires` asks for."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from conform.common.environment import expand
from conform.common.text import plain, shell_line
from conform.model.schema.files import Probe, Requirement
from conform.model.schema.values import Regex
from conform.subject.environment import user_environment
from conform.system.commands import Completed, run_command
from conform.system.environment import PLATFORM
from conform.system.programs import COULD_NOT_START, is_installed

PLATFORMS = ("linux", "darwin", "windows")
_SECONDS = 60


class Lack(NamedTuple):
    kind: Literal["platform", "probe", "missing", "crash"]
    """`missing` is a program that is not installed, or a probe that cannot run."""
    reason: str


CrashTest = Callable[[Probe, Completed], str]
"""It says how the subject crashed in a probe, if it did."""


def unmet(
    requires: Sequence[Requirement],
    values: Mapping[str, str],
    env: Mapping[str, str],
    crash_in: CrashTest,
) -> Lack | None:
    """`values` fill in a probe's placeholders, and `env` adds to its variables."""
    names = [each for each in requires if isinstance(each, str)]
    platforms = [name for name in names if name in PLATFORMS]
    if platforms and PLATFORM not in platforms:
        return Lack("platform", f"needs {' or '.join(platforms)}")
    variables = tuple((name, expand(text, values)) for name, text in env.items())
    for probe in (each for each in requires if isinstance(each, Probe)):
        command = tuple(expand(word, values) for word in probe.run)
        ran = _probed(command, values["source"], variables)
        if crash := crash_in(probe, ran):
            return Lack("crash", f"`{shell_line(command)}`, which `requires` runs, {crash}")
        if lack := _lack_in(ran, shell_line(command), probe.matches):
            return lack
    if missing := [name for name in names if not (name in PLATFORMS or is_installed(name))]:
        return Lack("missing", f"needs {', '.join(missing)}, which is not installed")
    return None


@cache
def _probed(command: tuple[str, ...], source: str, env: tuple[tuple[str, str], ...]) -> Completed:
    return run_command(command, source, user_environment() | dict(env), _SECONDS)


def _lack_in(ran: Completed, line: str, pattern: Regex | None) -> Lack | None:
    could_run = ran.status >= 0 and ran.status not in COULD_NOT_START
    if could_run and (pattern.search(plain(ran.output)) if pattern else not ran.status):
        return None
    # An error message is no answer to the question that `matches` asks.
    if not could_run or (pattern and ran.status):
        return Lack("missing", f"needs `{line}`, which cannot run (status {ran.status})")
    outcome = f"match `{pattern.pattern}`" if pattern else "succeed"
    return Lack("probe", f"needs `{line}` to {outcome}")
