"""A transcript as a dialect.

Each runs as under cram: one `sh` session in an empty folder, with merged streams, no input, and the
variables of cram and prysk. `[N]`, `(re)`, `(glob)`, `(esc)` and `(no-eol)` work as there, so a
glob that ends in `*` also takes a missing newline. `$TESTDIR` is a copy of the case's folder less
the other cases, or just what `with` selects. The step is `session`, and takes `env`, `unset`,
`timeout`, `max_output`, `crash_reports`, `signal` and `crlf_as_lf` from `[defaults]`. `TESTSHELL`
there names another shell. It takes no step, golden or annotation beside it.

Status 80 means a missing program, but excuses no wrong command once the subject has run. Unlike
under cram, a `$ ` line or a line straight after output with another indent than two spaces is
rejected, a pattern never matches a status, and a command that ends the shell, other than a plain
`exit N`, must state its status. Bless never writes 80, or a status from 126 up, and spells a
scratch path `[WORK]`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

from conform.common.lines import Lines
from conform.forms.transcripts.judging import ExchangeDiffers, judge_session
from conform.forms.transcripts.reading import INDENT, Exchange, read_exchanges
from conform.forms.transcripts.session import SKIP_STATUS, session_step
from conform.model.checks import (
    Alarm,
    Answers,
    Declined,
    Dialect,
    Differences,
    Recording,
    Rewrite,
    Statement,
    StepRun,
)
from conform.model.entry import Entry
from conform.model.mismatches import Mismatch, OutputDiffers
from conform.model.step import Step
from conform.system.programs import COULD_NOT_START


class Transcript(Dialect, frozen=True):
    noun: ClassVar[str] = "transcript"
    gives_steps: ClassVar[bool] = True

    file: str
    """Its path in the package."""
    exchanges: tuple[Exchange, ...]

    @classmethod
    def read(cls, entry: Entry) -> Self:
        assert entry.case is not None
        file = entry.case.own_files[0]
        return cls(file, tuple(read_exchanges(entry.package.read(file), entry.source_place(file))))

    def steps(self, entry: Entry, defaults: Mapping[str, Any]) -> tuple[Step, ...]:
        return (session_step(self.file, entry.source_place(self.file), self.exchanges, defaults),)

    def states_an_answer(self, entry: Entry) -> bool:
        return bool(self.exchanges)

    def advice(self, entry: Entry) -> str:
        return "write a command after two spaces and `$ `, and its output below it"

    def judge(self, run: StepRun) -> Iterable[Mismatch]:
        return judge_session(run, run.step.script, self.exchanges) if run.step.script else ()

    def spells_out(self, run: StepRun, alarm: Alarm) -> bool:
        # All of its output is matched line by line, so the words cannot stand there by chance.
        lines = (line for exchange in self.exchanges for line in exchange.expected)
        return any(alarm.words.lower() in line.lower() for line in lines)

    def statements(self) -> Iterator[Statement]:
        for exchange in self.exchanges:
            yield Statement(self.file, exchange.line, repr((exchange.command, exchange.expected)))

    def input_in(self, entry: Entry, name: str) -> list[str] | None:
        if name != self.file:
            return None
        output = {number for exchange in self.exchanges for number in exchange.output_lines}
        lines = Lines(entry.package.read(name).read()).texts
        return [line for number, line in enumerate(lines, 1) if number not in output]

    def propose(
        self, run: StepRun, mismatches: Sequence[Mismatch], recording: Recording
    ) -> Answers:
        for wrong in mismatches:
            if isinstance(wrong, OutputDiffers) and wrong.name.target.is_stream:
                raise Declined("output after a transcript's last command has no place")
            if not (isinstance(wrong, ExchangeDiffers) and wrong.status_differs):
                continue
            if wrong.status == SKIP_STATUS or wrong.status >= min(COULD_NOT_START):
                raise Declined(f"the status {wrong.status} is never written")
        return {}

    def rewrite(self, entry: Entry, asked: Differences, goldens: Answers) -> dict[str, Rewrite]:
        first, *others = asked.values()
        if not any(asked.values()):
            return {}
        if len(asked) < len(entry.configs) or any(other != first for other in others):
            raise Declined("a transcript changes only if all of its configurations ran and agree")
        lines = Lines(entry.package.read(self.file).read())
        labels = {"pinned" if any(exchange.expected for exchange in self.exchanges) else "new"}
        for wrong in first:
            if not isinstance(wrong, ExchangeDiffers):
                continue
            numbers = wrong.exchange.output_lines
            lines.rewrite(numbers, [INDENT + text for text in wrong.updated], numbers.start - 1)
            if wrong.status_differs:
                labels.add("exit")
            if not wrong.updated:
                labels.add("empty")
        return {self.file: Rewrite(lines.edited(), labels)}
