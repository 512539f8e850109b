"""A line of the table of forms, and how an entry gets its checks from that table."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from msgspec.structs import replace

from conform.model.checks import Check
from conform.model.entry import Entry


class Form(NamedTuple):
    check: str
    """Its class, as `MODULE:NAME`. The module is imported when an entry first uses the form."""
    when: Callable[[Entry], bool] = lambda entry: True
    dialect: str | None = None
    """If it has one, only a suite with this `dialect` uses it."""

    def is_used(self, entry: Entry) -> bool:
        if self.dialect is None:
            return self.when(entry)
        return entry.case is not None and entry.case.dialect == self.dialect


Forms = Sequence[Form]


@cache
def _imported(check: str) -> type[Check]:
    module, _, name = check.partition(":")
    found: type[Check] = getattr(import_module(module), name)
    return found


def with_checks(entry: Entry, forms: Forms) -> Entry:
    """The entry with a check for each form that it uses. Those that it has are not read again."""
    present = {type(check): check for check in entry.checks}
    classes = [_imported(form.check) for form in forms if form.is_used(entry)]
    return replace(entry, checks=tuple(present.get(cls) or cls.read(entry) for cls in classes))
