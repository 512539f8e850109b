"""A whole bless: propose changes, have them accepted, write them, and report.

A change is offered only if its entry passes with it, in another folder and with its variants. An
entry's files are accepted together. A `different` variant's goldens are blessed with its entry's.
Messages, and codes in a TOML file, are yours to edit. A `STEP.exit` moves only between 0 and a
`[refusal]` status or, with no such table, a status up to 125.

A loose golden keeps what still agrees: wildcards, order and numbers. A `json` golden is written
indented. An orphaned golden is removed, and so is a recorded stream that is empty again, unless the
entry would then check less. To record a file that a step writes, create an empty
`golden/STEP.files/PATH`. With configurations, the shared golden changes when all ran and agree;
otherwise overlays do. Cases' goldens outside the corpus are removed only if a bless recorded them.

`golden/blessed.toml`, or a group's `.blessed/`, has the hash and the reason of each file written.
Such a golden is *recorded*, and any other is *pinned*, so editing one pins it. An entry with one
recorded file counts as recorded. A bless mends a record that holds a merge conflict.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.bless.acceptance import Approval, Reviewer, accepted, validate
from conform.bless.offers import offered
from conform.bless.propose import Proposals, digest_of, propose
from conform.bless.sharing import settle_shared_files
from conform.bless.writing import BlessWriter, changes_of
from conform.common.text import some
from conform.corpus.stores.store import Found
from conform.engine.engine import Engine
from conform.engine.git_files import git_files
from conform.model.edits import ChangesByEntry, Edit, EditsByEntry
from conform.model.findings import Finding
from conform.model.goldens import overlay_of
from conform.model.results import Result
from conform.report.mismatches.step import without_bless_advice


class Blessed(Struct, frozen=True):
    proposed: EditsByEntry
    changes: ChangesByEntry
    """What the proposed edits come to on disk."""
    written: EditsByEntry


def bless(
    engine: Engine,
    approval: Approval,
    reviewer: Reviewer | None,
    never_blessed: Callable[[Sequence[str]], None],
    artifacts: str | None = None,
) -> Blessed:
    """`never_blessed` is told, before any review, which entries no bless can make pass.

    With `artifacts`, the changes are those that another machine's run has left there.
    """
    validate(approval)
    writer = BlessWriter(engine)
    if artifacts:
        found, proposals = offered(engine, artifacts, writer.remember)
        subjects = None
    else:
        found = engine.select()
        subjects = engine.prepare(found)
        writer.remember(found)
        proposals = propose(engine.runner, found, subjects)
    sharers = settle_shared_files(engine, found, proposals, subjects)
    changes = changes_of(engine.project.root, found, proposals.edits)
    if stuck := _show_unblessable(engine, proposals):
        never_blessed(stuck)
    written = writer.written
    try:
        chosen, reason = accepted(proposals.edits, changes, approval, reviewer)
        chosen = _with_all_sharers(engine, chosen, sharers)
        writer.write(chosen, changes, reason.strip())
        _report_ignored(engine, found, written)
    except BaseException:
        if written:
            engine.note(f"the bless stopped part-way, after it wrote {some(written)}")
        raise
    finally:
        engine.report.entries += _final_results(proposals, written)
        digest = digest_of(proposals.edits) if proposals.edits else None
        engine.report.details = {"digest": digest, "blessed": list(written)}
        if not artifacts:
            engine.save_history()
    return Blessed(proposals.edits, changes, written)


def _with_all_sharers(
    engine: Engine, chosen: EditsByEntry, sharers: Sequence[set[str]]
) -> EditsByEntry:
    """Edits that were confirmed together are written only together."""
    parted = {name for names in sharers if not names <= chosen.keys() for name in names}
    if left := sorted(parted & chosen.keys()):
        engine.note(f"not written, since an entry with the same file was declined: {some(left)}")
    return {name: edits for name, edits in chosen.items() if name not in parted}


def _report_ignored(engine: Engine, found: Sequence[Found], written: EditsByEntry) -> None:
    """A new golden that git ignores would be in no clone."""
    new = {edit.path for edits in written.values() for edit in edits if edit.old is None}
    if new and (ignored := sorted(new.intersection(git_files(engine.project.root, found).ignored))):
        advice = "add it with `git add -f`"
        engine.add(Finding("ignored-file", f"git ignores {some(ignored)}", ignored[0], help=advice))


def _show_unblessable(engine: Engine, proposals: Proposals) -> list[str]:
    stuck = [each for _, each in sorted(proposals.results.items()) if each.status != "passed"]
    for result in stuck:
        advised = tuple(map(without_bless_advice, result.findings))
        proposals.results[result.id] = replace(result, findings=advised)
        engine.progress.result(proposals.results[result.id])
    # Among other entries, a gap that fails as it is known to needs no bless.
    if all(result.status == "gap" for result in proposals.results.values()):
        gaps = dict.fromkeys(result.path for result in stuck)
        engine.add(*(Finding("never-blessed", f"{path} is a [gap] entry", path) for path in gaps))
    return [result.id for result in stuck if result.status != "skipped"]


def _is_for(edit: Edit, result: Result) -> bool:
    """Whether an edit is of a file that this configuration reads."""
    overlay = overlay_of(edit.file)
    return (
        result.config is None
        or overlay in (None, result.config)
        or overlay in [v.name for v in result.variants]
    )


def _final_results(proposals: Proposals, written: EditsByEntry) -> Iterator[Result]:
    """An entry whose edits were not written fails, since it still needs them."""
    for result in proposals.results.values():
        name = result.entry
        edits = [
            each
            for each in proposals.edits.get(name, ())
            if each not in written.get(name, ()) and _is_for(each, result)
        ]
        if result.status != "passed":
            yield result
        elif name in written and not edits:
            wrote = any(edit.new is not None for edit in written[name])
            yield replace(result, golden="recorded") if wrote else result
        elif edits:
            pending = (Finding("needs-review", f"{e.path} would change", e.path) for e in edits)
            has_none = any("new" in e.labels and overlay_of(e.file) is None for e in edits)
            yield replace(result.failing(*pending), golden=None if has_none else result.golden)
        else:
            yield result
