"""A group that is not written yet."""

import copy
import posixpath
from glob import escape
from typing import Any

from msgspec import Struct

from conform.model.schema.cases import FROM
from conform.system.paths import relpath

Table = dict[str, Any]
SUBJECT = "$CONFORM_SUBJECT"


class Draft(Struct):
    top: str
    """The absolute path of its `from`."""
    cases: Table
    tables: Table = {}
    by_case: dict[str, Table] = {}
    """For each key of [entries], its value for every case."""
    folder: str = ""
    """Its name below the new group, where a suite needs several."""
    guessed: list[str] = []
    lost: list[str] = []
    """The checks that it does not carry over."""
    is_start_known: bool = False
    """Whether the user, the suite's own settings or its runner say how the subject starts."""
    learns_statuses: bool = False
    """Whether nothing says which status a case must have, so that trials must."""
    needs_proof: bool = False
    """It is one of several guesses, and counts only if a case prints its answer."""

    def changed(self, guess: str = "") -> "Draft":
        """A copy to change."""
        new = copy.deepcopy(self)
        if guess:
            new.guessed.append(guess)
        return new

    @property
    def step(self) -> Table | None:
        """The last step that starts the subject by itself."""
        steps = reversed(self.tables.get("step", ()))
        return next((s for s in steps if "args" in s or s.get("run", [""])[0] == SUBJECT), None)

    def listed(self, key: str) -> list[str]:
        """A key of [cases] that may be one glob or several."""
        value = self.cases.get(key, [])
        return [value] if isinstance(value, str) else list(value)

    def add(self, key: str, *globs: str) -> None:
        if globs:
            self.cases[key] = list(dict.fromkeys([*self.listed(key), *globs]))

    def add_rules(self, *rules: Table) -> None:
        if rules:
            self.tables["annotation"] = [*self.tables.get("annotation", ()), *rules]

    def rules(self, means: str) -> list[Table]:
        rules = self.tables.get("annotation", ())
        return [rule for rule in rules if rule.get("means", "diagnostic") == means]

    def rename_golden(self, old: str, new: str) -> None:
        """Make what was the answer for one output the answer for another."""
        if old in self.cases.get("golden", ()):
            self.cases["golden"][new] = self.cases["golden"].pop(old)
        for pattern, name in self.cases.get("members", {}).items():
            if name == f"golden/{old}":
                self.cases["members"][pattern] = f"golden/{new}"

    def has_golden(self, name: str) -> bool:
        members = self.cases.get("members", {}).values()
        return name in self.cases.get("golden", ()) or f"golden/{name}" in members

    def raise_to(self, top: str) -> None:
        """Make `from` a folder further up. The cases stay the same."""
        if (inner := relpath(self.top, top)) == ".":
            return
        self.top, start = top, f"{escape(inner)}/"
        for key in ("match", "exclude"):
            if globs := [start + glob for glob in self.listed(key)]:
                self.cases[key] = globs[0] if len(globs) == 1 else globs
        if further := self.listed("with"):
            self.cases["with"] = [glob.replace(FROM, FROM + start, 1) for glob in further]
        for key in ("cwd", "subject_at"):
            if key in self.cases:
                self.cases[key] = posixpath.normpath(f"{inner}/{self.cases[key]}")
        for key, values in self.by_case.items():
            self.by_case[key] = {f"{inner}/{name}": value for name, value in values.items()}
        if "entries" in self.tables:
            entries = self.tables["entries"].items()
            self.tables["entries"] = {start + glob: table for glob, table in entries}
