"""A step as it runs: its table's keys, and all that loading has settled about it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from conform.common.environment import has_placeholder
from conform.common.globs import fits_file
from conform.model.goldens import STDERR, STDOUT, Target
from conform.model.schema.steps import ARGS, Mode, StepTable
from conform.model.schema.values import Ratio, Statuses, Texts, Variables, Words

StatusSource = Literal["step", "entry", "file"]
"""What gives a step's status: its own keys, the entry's settings or source, or a STEP.exit."""


class ScratchPath(NamedTuple):
    """A path in the scratch copy, whose place is known only when a step starts."""

    base: Literal["package", "scratch"]
    path: str


class Script(Struct, frozen=True):
    """Commands for `sh` that a dialect has read, and the surroundings that they expect."""

    file: str
    """The file of the package that they come from. The subject never reads it."""
    text: str
    separator: str
    """The word that the script prints between commands. It differs from one input to another."""
    folder: ScratchPath
    """The folder that it starts in."""
    made: tuple[ScratchPath, ...] = ()
    """The folders that are made before it starts."""
    env: Mapping[str, str | ScratchPath | None] = {}
    """These lie below the subject's and the step's variables. None removes one."""
    skip_status: int | None = None
    """The status by which it says that a program is missing."""


class Step(StepTable, frozen=True):
    own: StepTable | None = None
    """The step as the entry's own settings give it. It is None for an inherited step."""
    must_run: bool = False
    """Whether it runs after an annotated error too, because it would otherwise never run."""
    script: Script | None = None
    args_from_source: int = 0
    """How many of its last arguments a dialect has added."""
    status_from: StatusSource = "step"
    excused: tuple[Target, ...] = ()
    """A dialect accounts for these streams, or for the status, so they need no golden."""
    states_diagnostics: bool = False
    """Whether a dialect accounts for every diagnostic, and so for the streams that hold one."""
    status_follows: bool = False
    """Whether a diagnostic that refuses makes [refusal]'s status the expected one."""

    @property
    def reads_diagnostics(self) -> bool:
        return self.states_diagnostics or self.status_follows

    @property
    def statuses(self) -> tuple[int, ...]:
        return self.exit or (0,)

    @property
    def is_subject(self) -> bool:
        """Whether it starts a subject itself, and not another program or a shell."""
        return self.run is None and self.shell is None

    @property
    def takes_args(self) -> bool:
        return (
            self.is_subject or ARGS in (self.run or ()) or has_placeholder(self.shell or "", "args")
        )

    @property
    def command_words(self) -> tuple[str, ...]:
        return (*(self.run or ()), *filter(None, [self.shell]), *(self.args or ()))

    @property
    def has_stderr(self) -> bool:
        """False where all output is in stdout."""
        return self.stderr != "stdout" and self.dialogue is None

    @property
    def allowance(self) -> float:
        return Ratio(self.tolerance) if self.relative else self.tolerance

    def with_args(self, added: Sequence[str]) -> "Step":
        """With further arguments. A loaded `run` or `shell` step keeps its `{args}` in `args`."""
        if not (added and self.takes_args):
            return self
        return replace(self, args=Words((*(self.args or ()), *added)))

    def with_env(self, added: Mapping[str, str]) -> "Step":
        unset = Texts(name for name in self.unset if name not in added)
        return replace(self, env=Variables({**self.env, **added}), unset=unset)

    def with_exit(self, statuses: Statuses) -> "Step":
        return replace(self, exit=statuses, signal=None)

    def with_stated_exit(self, statuses: Statuses, source: StatusSource) -> "Step":
        return replace(self.with_exit(statuses), status_from=source)

    def mode(self, target: Target) -> Mode:
        """How a stream or a file is compared with its golden."""
        if target == STDOUT:
            return self.stdout
        if target == STDERR:
            return "ignore" if self.stderr == "stdout" else self.stderr
        if isinstance(self.compare_files, str):
            return self.compare_files
        fitting = (m for g, m in reversed(self.compare_files.items()) if fits_file(target.path, g))
        return next(fitting, "exact")

    def tree_of(self, path: str) -> str | None:
        """The folder of `tree` that a file is in, if any."""
        return next((f for f in self.tree if f == "." or path.startswith(f"{f}/")), None)


def last_step(steps: Sequence[Step]) -> Step:
    """The last that is not clean-up."""
    return next((step for step in reversed(steps) if not step.always), steps[-1])


def last_subject_step(steps: Sequence[Step]) -> Step:
    """The last that takes the subject's arguments or, with none, the last step."""
    own = [step for step in steps if step.takes_args and not (step.ready or step.always)]
    return last_step(own or steps)
