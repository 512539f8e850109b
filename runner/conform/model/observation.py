"""What one step did."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from conform.common.content import EMPTY, Content
from conform.common.paths_in_text import Aliases
from conform.model.goldens import STDOUT, Target

Ending = Literal[
    "exited", "stopped", "not-stopped", "timed-out", "flooded", "not-started", "unanswered"
]
"""`stopped` is a background step that ended on request, and `not-stopped` one that had to be
killed. `unanswered` is a step that exited before it printed what was awaited."""

TESTED = ""
"""Among the subjects that a step started, the one that the plan tests."""


class Death(Struct, frozen=True):
    """A subject that a script started died on a signal."""

    signal: int
    name: str
    """What the script called it. Empty for $CONFORM_SUBJECT."""


class ForeignOrigin(Struct, frozen=True):
    """In a step's own environment, the subject does not come from its source."""

    path: str
    in_package: bool


class UnexpectedFile(Struct, frozen=True):
    """A path that breaks a step's `absent` or `writes`."""

    path: str
    event: Literal["exists", "created", "changed", "removed", "unlisted"]


class Observation(Struct, frozen=True):
    """It stays true after later steps have run, and after the scratch copy is gone."""

    ending: Ending
    status: int | None = None
    """Negative for a signal, and None where conform killed the process or none ran."""
    stdout: Content = EMPTY
    stderr: Content = EMPTY
    files: Mapping[str, Content] = {}
    """The files that are checked after this step, as it left them. A missing one is left out."""
    executables: frozenset[str] = frozenset()
    """Those of the files in a `tree` that have the execute bit."""
    oddities: tuple[str, ...] = ()
    """What is in a `tree` and is no plain file or folder, such as a link."""
    too_large: str = ""
    """Why a `tree` could not be read whole."""
    problem: str = ""
    """What was being awaited, or why the step could not start."""
    unexpected: tuple[UnexpectedFile, ...] = ()
    escaped: str = ""
    """A path that the step names and that leads out of the scratch copy."""
    save_error: str = ""
    """Why stdout could not be written to the file that `save` names."""
    canary: str = ""
    """The path of a canary file that exists after the step."""
    aliases: Aliases = ()
    crlf_as_lf: bool = False
    started: frozenset[str] = frozenset()
    """The subjects that it started: `TESTED`, and names from [subjects]."""
    deaths: tuple[Death, ...] = ()
    high_statuses: tuple[Death, ...] = ()
    """Each status above 128 that a script's subject had, as the death that it may pass on."""
    stopped_with: tuple[int, ...] = ()
    """The statuses of the subjects that a background script started, once it was stopped."""
    origin: ForeignOrigin | None = None
    altered: frozenset[str] = frozenset()
    """Files that assertions compare with, and that a subject has changed so far."""
    warm: bool = False

    def content(self, target: Target) -> Content | None:
        return self.files.get(target.path) if target.is_file else self.stream(target)

    def stream(self, target: Target) -> Content:
        return self.stdout if target == STDOUT else self.stderr
