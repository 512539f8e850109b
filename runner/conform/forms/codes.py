"""The codes and the messages that refuses.txt, a header or a variant lists.

A line of refuses.txt in double quotes is a message. The last step must then print it, and exit with
a status from 1 to 125 or with its `exit`. An echo of the input's name or of a comment does not
count. If the `[refusal]` pattern has a group `message`, it must stand in a diagnostic that refuses.

Other words are codes, in any letter case, with lines, commas or spaces between them and `#` before
a comment. `CODE@path:line:column` pins as much of the place as it gives, `uncoded` is a diagnostic
with no code, and `...` allows further ones. The step must print exactly these, each as often as it
is listed. It is the entry's own last step or, with none, one named `refusal` with the `args` of
`[refusal]`. The rest of its output is compared only if it has a golden. Codes also turn up in
quoted source, so anchor the pattern.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.common.paths_in_text import with_aliases
from conform.common.text import clip, plain, some, text_of_file, with_text
from conform.corpus.refuses import parse_refuses, parse_token, tokens
from conform.judge.messages import missing_messages
from conform.judge.refusal import check_codes, diagnostics, unpaired
from conform.model.causes import Cause, Difference
from conform.model.checks import Alarm, Answers, Check, Declined, Moves, Recording, StepRun
from conform.model.diagnostics import Diagnostic, Expected
from conform.model.entry import Entry
from conform.model.findings import Detail, Fault, Finding
from conform.model.layout import REFUSES
from conform.model.mismatches import Mismatch, WrongAnswer
from conform.model.observation import Observation
from conform.model.tree import Blob


class MissingMessages(WrongAnswer, frozen=True):
    """No bless mends this, since only a person can say which words matter."""

    path: str
    messages: tuple[str, ...]

    def findings(self, entry: Entry, output: Detail) -> Iterator[Finding]:
        listed = some(f'"{clip(text, 80)}"' for text in self.messages)
        advice = "fix the subject, or correct the message"
        yield Finding("missing-code", f"missing {listed}", self.path, detail=output, help=advice)

    def differences(self, entry: Entry, seen: Observation) -> Iterator[Difference]:
        """The first line that was printed stands in for what came in their place."""
        from conform.judge.causes.lines import line_differences

        printed = (seen.stderr if seen.stderr.size else seen.stdout).head(1000)
        if first := plain(with_aliases(printed, seen.aliases)).strip().partition("\n")[0]:
            yield from line_differences(None, first)
        for text in self.messages:
            cause = Cause.of("diagnostic", f"drops `{text}`")
            yield Difference(cause, old=text, exact=text, code="missing-code")


class Codes(Check, frozen=True):
    """Where a dialect states a step's diagnostics, it reads the list too."""

    def states_an_answer(self, entry: Entry) -> bool:
        return bool(entry.refuses and not entry.refuses.is_empty)

    def advice(self, entry: Entry) -> str:
        if entry.refuses is None:
            return ""
        return "list the expected codes in refuses.txt, or record them with `conform run --bless`"

    def judge(self, run: StepRun) -> Iterator[Mismatch]:
        refuses, refusal = run.refuses, run.entry.refusal
        if refuses is None:
            return
        if not run.step.states_diagnostics and (wrong := check_codes(refuses, refusal, run.seen)):
            yield wrong
        if refuses.messages and (missing := missing_messages(refuses, run.entry, run.seen)):
            yield MissingMessages(refuses.path, missing)

    def spells_out(self, run: StepRun, alarm: Alarm) -> bool:
        pattern, refuses = run.entry.refusal.pattern, run.entry.refuses
        if refuses and any(alarm.pattern.search(text) for text in refuses.messages):
            return True
        if not (pattern and refuses and (match := pattern.search(alarm.line))):
            return False
        code = match.groupdict().get("code") or ""
        return any(listed.code.lower() == code.lower() for listed in refuses.codes)

    def follow(self, entry: Entry, moves: Moves) -> Entry:
        refuses = entry.refuses
        # A variant's own codes are about the changed package already.
        if refuses is None or refuses.instead:
            return entry
        folder = next((step.cwd for step in entry.steps if step.name == refuses.step), None) or ""

        def followed(code: Expected) -> Expected:
            if not (code.path and code.line):
                return code
            inner = posixpath.normpath(posixpath.join(folder, code.path))
            return code.moved_to(
                moves(inner if inner in entry.package.files else code.path, code.line)
            )

        return replace(entry, refuses=replace(refuses, codes=tuple(map(followed, refuses.codes))))

    def propose(
        self, run: StepRun, mismatches: Sequence[Mismatch], recording: Recording
    ) -> Answers:
        refuses, refusal = run.refuses, run.entry.refusal
        if refuses is None or recording.listed is None or run.step.states_diagnostics:
            return {}
        if refuses.has_only_messages:
            return {}
        printed = diagnostics(refusal, run.seen)
        if not printed:
            raise Declined("the subject printed no diagnostic")
        missing, extra = unpaired(refuses.codes, printed, refusal)
        if refusal.repeats == "ignore":
            gone = {str(code).lower() for code in missing}
            missing = [code for code in refuses.codes if str(code).lower() in gone]
        if (refuses.further or refusal.further == "allow") and len(missing) < len(refuses.codes):
            # Further codes stay unlisted, but a listed one that moved is followed.
            moved = {listed.code.lower() for listed in missing}
            extra = [new for new in extra if new.code.lower() in moved]
        if not (missing or extra):
            return {}
        text = _with_codes(text_of_file(recording.listed), missing, extra)
        return {REFUSES: Blob(with_text(recording.listed, text))}


def _with_codes(text: str, missing: list[Expected], extra: list[Diagnostic]) -> str:
    """Extra codes take the places of missing ones, and the rest go last. All else stays."""
    gone, new = Counter(missing), sorted(extra, key=str)
    parts, position = [], 0
    for token in tokens(text):
        listed = parse_token(token[0])
        if listed is None or gone[listed] < 1:
            continue
        gone[listed] -= 1
        start, end = token.span()
        if new:
            chosen = next((one for one in new if one.code.lower() == listed.code.lower()), new[0])
            new.remove(chosen)
            replacement = _written(chosen, listed)
        else:
            replacement, end = "", _past_separator(text, start, end)
        parts += [text[position:start], replacement]
        position = end
    edited = "".join(parts) + text[position:]
    newline = "\r\n" if "\r\n" in text else "\n"
    if new and edited and not edited.endswith("\n"):
        edited += newline
    return edited + "".join(_written(printed, Expected()) + newline for printed in new)


def _written(printed: Diagnostic, like: Expected) -> str:
    """A diagnostic's text, with as much of its place as the one that it replaces had."""
    line = printed.line if like.line is not None else None
    column = printed.column if like.column is not None else None
    wanted = Expected(printed.code)
    if like.path:
        wanted = Expected(printed.code, printed.path, line, column=column)
    for text in (str(wanted), f'"{wanted}"'):
        with suppress(Fault):
            if parse_refuses(text, "").codes == (wanted,):
                return text
    raise Declined(f"refuses.txt cannot hold the code `{wanted}`")


def _past_separator(text: str, start: int, end: int) -> int:
    """Where to cut to, so that removing a code leaves no stray comma or empty line."""
    rest = text[end : end + 200]
    after = rest.lstrip(", \t")
    if text[start - 1 : start] in ("", "\n"):
        after = after.removeprefix("\r").removeprefix("\n")
    return end + len(rest) - len(after)
