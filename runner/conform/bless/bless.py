"""A whole bless: propose changes, have them accepted, write them, and report."""

import os
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from conform.bless.acceptance import Approval, Reviewer, accepted, validate
from conform.bless.offers import offered
from conform.bless.propose import Proposals, digest_of, propose
from conform.common.text import some
from conform.corpus.stores.store import Found, Store
from conform.corpus.stores.writing import write_file
from conform.engine.engine import Engine
from conform.engine.git_files import git_files
from conform.model.edits import Edit, EditsByEntry
from conform.model.entry import Rejection
from conform.model.findings import Finding, fault
from conform.model.goldens import overlay_of
from conform.model.layout import CASE_RECORDS
from conform.model.results import Result
from conform.model.tree import Tree
from conform.report.mismatches.step import without_bless_advice
from conform.system.locks import locked_folder
from conform.system.paths import normpath
from conform.system.signals import uninterrupted


class Blessed(Struct, frozen=True):
    proposed: EditsByEntry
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
    if artifacts:
        found, proposals = offered(engine, artifacts)
    else:
        found = engine.select()
        proposals = propose(engine, found, engine.prepare(found))
    if stuck := _show_unblessable(engine, proposals):
        never_blessed(stuck)
    written = EditsByEntry()
    try:
        chosen, reason = accepted(proposals.edits, approval, reviewer)
        _write(engine.project.root, found, chosen, reason.strip(), written)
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
    return Blessed(proposals.edits, written)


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
    gaps = (result.path for result in stuck if result.status == "gap")
    engine.add(*(Finding("never-blessed", f"{path} is a [gap] entry", path) for path in gaps))
    return [result.id for result in stuck if result.status != "skipped"]


def _write(
    root: str, found: Sequence[Found], edits: EditsByEntry, reason: str, written: EditsByEntry
) -> None:
    """Write the edits or, if any file is no longer the one that was reviewed, none.

    `written` grows as it goes, so it is true even if a full disk or a signal ends the work.
    """
    stores: dict[str, Store] = {
        each.entry: each for each in found if not isinstance(each, Rejection)
    }
    stores |= {
        name: _Leftovers(name, root, edits=edits[name]) for name in edits.keys() - stores.keys()
    }
    with locked_folder(root):
        for name in edits:
            files = stores[name].files()
            for edit in edits[name]:
                if _now(files, edit) != edit.old:
                    raise fault("stale-review", f"{edit.path} changed during the review", edit.path)
        for name in edits:
            with uninterrupted():
                try:
                    stores[name].apply(edits[name], reason)
                    written[name] = edits[name]
                except OSError:
                    files = stores[name].files()
                    if done := tuple(e for e in edits[name] if _now(files, e) == e.new != e.old):
                        written[name] = done
                    raise


class _Leftovers(Store, frozen=True, kw_only=True):
    """What a bless wrote for a case that is gone."""

    edits: tuple[Edit, ...]

    def stored(self) -> Tree:
        paths = {each.file: f"{self.root}/{each.path}" for each in self.edits}
        return Tree({file: path for file, path in paths.items() if os.path.isfile(path)})

    def apply(self, edits: Sequence[Edit], reason: str) -> None:
        for each in edits:
            path = normpath(f"{self.root}/{each.path}")
            keep = path.partition(f"/{CASE_RECORDS}/")[0]
            write_file(path, each, "", keep)


def _now(files: Tree, edit: Edit) -> bytes | None:
    return files.read(edit.file).read() if edit.file in files.files else None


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
