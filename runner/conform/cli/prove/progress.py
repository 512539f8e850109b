"""This module shows the progress of the proof commands."""

from collections.abc import Sequence

from conform.cli.session import Session
from conform.model.subject import Identity
from conform.prove.branch import BranchChanges
from conform.prove.contract import Candidate
from conform.prove.evidence import Controls
from conform.prove.mutants import Mutant
from conform.prove.witness import WitnessResult
from conform.report import proofs, text


class ProofConsole:
    """Implements the progress protocol of each proof in prove/."""

    def __init__(self, session: Session) -> None:
        self._console, self._report = session.console, session.report

    def base_ready(self, identity: Identity) -> None:
        self._console.say(f"base: {text.subject_line(identity)}")

    def controls(self, what: str, controls: Controls) -> None:
        self._console.say(f"controls: {what} {controls}")

    def witness(self, result: WitnessResult) -> None:
        lines = list(proofs.witness_lines(result.here, result.base, result.witness))
        if result.findings:
            # Where it passes here, `conform run` would repeat nothing.
            lines += text.failure_lines(
                result.result, self._console.context, repeat=not result.base
            )
        self._console.show(lines)

    def mutant(self, mutant: Mutant) -> None:
        self._console.say(f"{mutant.verdict:<10} {mutant.patch}  ({mutant.class_id})")
        if mutant.caught_by:
            self._console.show(proofs.how_it_fails(mutant.caught_by[0]))

    def branch(self, changes: BranchChanges) -> None:
        lists = (changes.fixes, changes.blessed, changes.edited, changes.removed, changes.gaps)
        self._sections(proofs.review_sections(*lists))
        if changes.waived:
            self._sections({"Fixes waived": list(changes.waived.items())})

    def candidates(self, candidates: Sequence[Candidate]) -> None:
        rows = [(each.id, f"{each.verdict}: {each.why}") for each in candidates]
        self._sections({"Added or changed entries": rows})

    def _sections(self, sections: proofs.Sections) -> None:
        """The HTML and Markdown reports show these too."""
        self._report.details.setdefault("sections", {}).update(sections)
        self._console.say(*proofs.section_lines(sections))
