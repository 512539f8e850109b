"""Which proposed changes may be written: those that a reviewer saw, allowed and explained."""

from typing import Literal, Protocol

from msgspec import Struct

from conform.bless.grouping import grouped
from conform.bless.propose import digest_of
from conform.common.environment import in_ci
from conform.common.text import is_placeholder, suggestion
from conform.model.edits import LABELS, ChangesByEntry, EditsByEntry, labels_of
from conform.model.findings import fault, notes

Answer = Literal["yes", "no", "quit"]
_NOT_REASONS = frozenset(
    ("why", "reason", "your reason", "wip", "xxx", "n/a", "na", "none", "bless", "blessed")
)


class Approval(Struct, frozen=True):
    """What the user has agreed to in advance."""

    digest: str | None = None
    """That of the changes that were reviewed earlier."""
    reason: str | None = None
    allowed: frozenset[str] = frozenset()
    """The labels that need no further question."""


class Reviewer(Protocol):
    """A person who can be asked."""

    def review(self, group: ChangesByEntry, number: int, total: int) -> Answer:
        """Show entries that change alike, and ask whether to accept them with their labels."""

    def allows(self, label: str) -> bool:
        """Ask once more, before a golden that someone wrote on purpose is replaced."""

    def reason(self, *, after_placeholder: bool) -> str:
        """Ask why the new output is right."""


def validate(approval: Approval) -> None:
    if in_ci():
        raise fault("bless-in-ci", "CI is set, and goldens change only after a person's review")
    for kind in approval.allowed - LABELS.keys():
        message = f"--allow takes {', '.join(LABELS)}, not `{kind}`{suggestion(kind, LABELS)}"
        raise fault("bad-usage", message)
    if (approval.digest, approval.reason) != (None, None) and not _is_reason(approval.reason):
        raise fault(
            "bad-usage", "--reason must say why the new output is right, and be no placeholder"
        )


def accepted(
    edits: EditsByEntry, changes: ChangesByEntry, approval: Approval, reviewer: Reviewer | None
) -> tuple[EditsByEntry, str]:
    """The edits to write, and the reason. With no digest and nobody to ask, there are none."""
    if approval.digest is not None:
        _check_digest(edits, approval)
        return edits, approval.reason or ""
    return _ask(reviewer, grouped(edits), changes, approval) if reviewer else ({}, "")


def _check_digest(edits: EditsByEntry, approval: Approval) -> None:
    if not edits or approval.digest != digest_of(edits):
        message = f"the changes are not those that `{approval.digest}` was given for"
        raise fault("stale-review", message)
    if needed := _not_allowed(edits, approval):
        meanings = notes(*(f" {label}: {LABELS[label]}" for label in needed))
        raise fault(
            "needs-allow", f"these changes need --allow {','.join(needed)}", detail=meanings
        )


def _ask(
    reviewer: Reviewer, groups: list[EditsByEntry], changes: ChangesByEntry, approval: Approval
) -> tuple[EditsByEntry, str]:
    chosen = EditsByEntry()
    for number, group in enumerate(groups, 1):
        answer = reviewer.review({name: changes[name] for name in group}, number, len(groups))
        if answer == "quit":
            return {}, ""
        if answer != "yes":
            continue
        if "pinned" not in _not_allowed(group, approval) or reviewer.allows("pinned"):
            chosen |= group
    reason = approval.reason
    while chosen and not _is_reason(reason):
        reason = reviewer.reason(after_placeholder=reason is not None)
    return chosen, reason or ""


def _not_allowed(edits: EditsByEntry, approval: Approval) -> list[str]:
    return [label for label in labels_of(edits) if label not in approval.allowed]


def _is_reason(text: str | None) -> bool:
    bare = (text or "").strip(" \t.\"'<>[]{}$").lower()
    is_text = (text or "").replace("\n", " ").replace("\t", " ").isprintable()
    return is_text and len(bare) > 1 and bare not in _NOT_REASONS and not is_placeholder(text or "")
