"""Files with several readers: through a link or `with`, or in two groups or two steps.

A change to such a file is offered only if all of those cases ran, and pass with the joined edits.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.bless.propose import Proposals
from conform.bless.writing import connected
from conform.common.files import upward
from conform.common.text import some
from conform.corpus.configs import in_configs
from conform.corpus.discovery import discover
from conform.corpus.stores.case import CaseStore, NewContents
from conform.corpus.stores.store import Found
from conform.engine.engine import Engine
from conform.model.edits import Edit
from conform.model.findings import Fault, Finding
from conform.model.subject import Subjects
from conform.model.tree import Blob
from conform.system.paths import relpath
from conform.writer.joining import ConflictError, by_path, join

View = dict[str, Blob | None]
"""The files that change for a case, by their names in it."""


def settle_shared_files(
    engine: Engine, found: Sequence[Found], proposals: Proposals, subjects: Subjects | None
) -> list[set[str]]:
    """Take the edits that cannot stand out of `proposals`. Without `subjects` nothing can run.

    Returns the sets of entries whose edits must be accepted together.
    """
    cases = {case.id: case for case in found if isinstance(case, CaseStore)}
    if not any(case.entry in proposals.edits for case in cases.values()):
        return []
    sharing = _Sharing(engine, cases, proposals)
    shared, together = sharing.shared_paths(), []
    for names in connected(shared):
        editors = {name for name in names if name in proposals.edits}
        paths = sorted({path for name in names for path in shared[name]})
        if problem := sharing.why_not(names, paths, subjects):
            shown = some(relpath(path, engine.project.root) for path in paths)
            _decline(proposals, editors, f"cannot be blessed: {shown} is shared, and {problem}")
            continue
        for name in editors:
            view = sharing.views.get(name, {})
            proposals.edits[name] = tuple(_as_joined(edit, view) for edit in proposals.edits[name])
        together.append(editors)
    return together


class _Sharing:
    """How every case of the corpus sees the proposed edits, once they are joined."""

    def __init__(
        self, engine: Engine, selected: dict[str, CaseStore], proposals: Proposals
    ) -> None:
        self._engine, self._selected, self._edits = engine, selected, proposals.edits
        self._cases = {e.entry: e for e in discover(engine.project) if isinstance(e, CaseStore)}
        self._conflicts: set[str] = set()
        contents = NewContents(self._joined())
        above = {folder for path in contents.files for folder in upward(path)}
        self.views: dict[str, View] = {}
        for name, case in self._cases.items():
            with suppress(Fault, OSError):
                if case.suite.top in above and (view := case.seen_in(contents)):
                    self.views[name] = view

    def _joined(self) -> dict[str, bytes | None]:
        editors = (case for name, case in self._cases.items() if name in self._edits)
        changes = (change for case in editors for change in case.changes(self._edits[case.entry]))
        contents = {}
        for path, parts in by_path(changes).items():
            try:
                contents[path] = join(parts).new
            except ConflictError:
                self._conflicts.add(path)
        return contents

    def shared_paths(self) -> dict[str, list[str]]:
        """For each case, the real files that change for it and for another."""
        paths: dict[str, set[str]] = {}
        owners: dict[str, set[object]] = {}
        for name, case in self._cases.items():
            for file in (*self.views.get(name, ()), *(e.file for e in self._edits.get(name, ()))):
                path = case.real_path(file)
                paths.setdefault(name, set()).add(path)
                # The cases that one group cuts from a file have no line in common.
                # Two goldens of one case, such as those of two steps, may be one file too.
                owner = (case.group, case.name) if case.is_member(file) else (case.id, file)
                owners.setdefault(path, set()).add(owner)
        shared = self._conflicts | {path for path in owners if len(owners[path]) > 1}
        return {name: sorted(own & shared) for name, own in paths.items() if own & shared}

    def why_not(self, names: Sequence[str], paths: Sequence[str], subjects: Subjects | None) -> str:
        """Why these cases cannot have their joined edits. Empty if they can."""
        if self._conflicts.intersection(paths):
            return f"{some(names)} disagree on it"
        # The others have been confirmed with just what they will see.
        unconfirmed = [self._cases[name] for name in names if not self._sees_own_edits(name)]
        if not unconfirmed:
            return ""
        if subjects is None:
            return f"{some(case.entry for case in unconfirmed)} did not run with this change"
        needed = [
            e.id for e in self._engine.applying(in_configs(self._engine.project, unconfirmed))
        ]
        if left_out := [name for name in needed if name not in self._selected]:
            return f"{some(left_out)} did not run; bless them together"
        again = [self._as_changed(self._selected[name]) for name in needed]
        results = self._engine.runner.results(again, subjects, "running again").values()
        if failing := [each.id for each in results if each.status not in ("passed", "gap")]:
            return f"{some(failing)} would not pass with this change"
        return ""

    def _sees_own_edits(self, name: str) -> bool:
        own = {edit.file: edit.new for edit in self._edits.get(name, ())}
        seen = {file: blob and blob.data for file, blob in self.views.get(name, {}).items()}
        return seen.items() <= own.items()

    def _as_changed(self, case: CaseStore) -> CaseStore:
        return case.as_blessed(self._edits.get(case.entry, ())).edited(self.views[case.entry])


def _as_joined(edit: Edit, view: View) -> Edit:
    """The edit with a record of what its file will really hold."""
    blob = view.get(edit.file)
    if blob is None or blob.data == edit.new:
        return edit
    answers = ((file, blob.data if file == edit.file else data) for file, data in edit.answers)
    return replace(edit, recorded=tuple(answers))


def _decline(proposals: Proposals, entries: Iterable[str], message: str) -> None:
    declined = {name for name in entries if proposals.edits.pop(name)}
    advice = "select all that share it, give each its own file, or edit it by hand"
    for result in [each for each in proposals.results.values() if each.entry in declined]:
        finding = Finding("needs-review", message, result.path, help=advice)
        proposals.results[result.id] = result.failing(finding)
