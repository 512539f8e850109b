"""`conform run --bless`: the review, on a terminal or in a log."""

import sys
from collections.abc import Sequence

from conform.bless.acceptance import Answer, Approval
from conform.bless.bless import Blessed, bless
from conform.bless.grouping import grouped
from conform.bless.propose import digest_of
from conform.cli.console import Console
from conform.cli.session import Session
from conform.common.text import count, some
from conform.model.edits import ChangesByEntry, labels_of
from conform.model.findings import Finding, fault
from conform.report.review import entry_lines, group_lines
from conform.report.text import summary

_ANSWERS: dict[str, Answer] = {
    **dict.fromkeys(("y", "yes"), "yes"),
    **dict.fromkeys(("n", "no", ""), "no"),
    **dict.fromkeys(("q", "quit"), "quit"),
}


def run_bless(session: Session, approval: Approval, artifacts: str | None) -> None:
    console = session.console

    def never_blessed(entries: Sequence[str]) -> None:
        console.say(f"never blessed: {some(entries, 50)}", "")

    can_ask = sys.stdin.isatty() and console.stream.isatty()
    reviewer = TerminalReviewer(console, session.engine.project.root) if can_ask else None
    outcome = bless(session.engine, approval, reviewer, never_blessed, artifacts)
    if outcome.written:
        files = count(sum(map(len, outcome.written.values())), "file")
        console.say(f"blessed {files} in {count(len(outcome.written), 'entry', 'entries')}")
    elif not outcome.proposed:
        console.say("nothing to bless")
    elif not can_ask:
        _print_review(session, outcome, artifacts)


def _print_review(session: Session, outcome: Blessed, artifacts: str | None) -> None:
    """Print every change, and end with the command that accepts them."""
    console, request, proposed = session.console, session.engine.request, outcome.proposed
    groups, root = grouped(proposed), session.engine.project.root
    for number, group in enumerate(groups, 1):
        changes = {name: outcome.changes[name] for name in group}
        console.show([*group_lines(changes, number, len(groups), root, console.context), ""])
    waiting = count(len(proposed), "entry has", "entries have")
    console.findings([Finding("needs-review", f"{waiting} changes, and nothing was written")])
    labels = ",".join(labels_of(proposed))
    allowing = f" and, if you mean what the labels say, add `--allow {labels}`" if labels else ""
    wanted = request.selection
    same = [f"--class={text}" for text in wanted.classes]
    same += [f"--guards={text}" for text in wanted.guards]
    same += [f"--exclude={text}" for text in wanted.excluded]
    same += [f"--config={text}" for text in wanted.configs]
    if wanted.failed:
        same.append("--failed")
    if not request.build:
        same.append("--no-build")
    if artifacts:
        same.append(f"--from={artifacts}")
    options = ["--bless", *same, "--accept", digest_of(proposed), "--reason", "WHY"]

    def last_lines() -> str:
        console.say(summary(session.report), f"To accept, say why in place of WHY{allowing}:")
        return console.context.command("run", options, wanted.selectors)

    session.summary = last_lines


class TerminalReviewer:
    """Puts the review's questions to the person at the terminal."""

    def __init__(self, console: Console, root: str) -> None:
        self._console, self._root = console, root

    def review(self, group: ChangesByEntry, number: int, total: int) -> Answer:
        console = self._console
        console.show(group_lines(group, number, total, self._root, console.context))
        all_diffs = "[d]iffs of all, " if len(group) > 1 else ""
        edits = {name: tuple(e for one in group[name] for e in one.edits) for name in group}
        labels = f"({', '.join(found)}) " if (found := labels_of(edits)) else ""
        question = f"Accept? {labels}[y]es, [n]o, {all_diffs}[q]uit: "
        while (answer := self._ask(question).lower()) not in _ANSWERS:
            if answer.startswith("d"):
                for name, changes in group.items():
                    console.show(entry_lines(name, changes, self._root, console.context))
        return _ANSWERS[answer]

    def allows(self, label: str) -> bool:
        return self._ask(f"Allow `{label}`? [y/N]: ").lower() in ("y", "yes")

    def reason(self, *, after_placeholder: bool) -> str:
        lead = "That says nothing to a later reader.\n" if after_placeholder else ""
        return self._ask(f"{lead}Reason (why is the new output right?): ")

    def _ask(self, question: str) -> str:
        self._console.write(question)
        answer = sys.stdin.readline()
        if not answer:
            self._console.write("\n")
            raise fault("needs-review", "the review was left unfinished, so nothing was written")
        return answer.strip()
