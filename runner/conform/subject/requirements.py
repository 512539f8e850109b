"""Whether this machine has what `requires` asks for."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from conform.common.environment import expand
from conform.common.text import plain, shell_line
from conform.model.schema.files import Probe, Requirement
from conform.model.schema.values import Regex
from conform.subject.environment import user_environment
from conform.system.commands import run_command
from conform.system.environment import PLATFORM
from conform.system.programs import COULD_NOT_START, is_installed

PLATFORMS = ("linux", "darwin", "windows")
_SECONDS = 60


class Lack(NamedTuple):
    kind: Literal["platform", "probe", "missing"]
    """`missing` is a program that is not installed, or a probe that cannot run."""
    reason: str


def unmet(
    requires: Sequence[Requirement], values: Mapping[str, str], env: Mapping[str, str]
) -> Lack | None:
    """`values` fill in a probe's placeholders, and `env` adds to its variables."""
    names = [each for each in requires if isinstance(each, str)]
    platforms = [name for name in names if name in PLATFORMS]
    if platforms and PLATFORM not in platforms:
        return Lack("platform", f"needs {' or '.join(platforms)}")
    variables = tuple((name, expand(text, values)) for name, text in env.items())
    for probe in (each for each in requires if isinstance(each, Probe)):
        command = tuple(expand(word, values) for word in probe.run)
        if lack := _probed(command, probe.matches, values["source"], variables):
            return lack
    if missing := [name for name in names if not (name in PLATFORMS or is_installed(name))]:
        return Lack("missing", f"needs {', '.join(missing)}, which is not installed")
    return None


@cache
def _probed(
    command: tuple[str, ...], pattern: Regex | None, source: str, env: tuple[tuple[str, str], ...]
) -> Lack | None:
    ran = run_command(command, source, user_environment() | dict(env), _SECONDS)
    line = shell_line(command)
    could_run = ran.status >= 0 and ran.status not in COULD_NOT_START
    if could_run and (pattern.search(plain(ran.output)) if pattern else not ran.status):
        return None
    # An error message is no answer to the question that `matches` asks.
    if not could_run or (pattern and ran.status):
        return Lack("missing", f"needs `{line}`, which cannot run (status {ran.status})")
    outcome = f"match `{pattern.pattern}`" if pattern else "succeed"
    return Lack("probe", f"needs `{line}` to {outcome}")
