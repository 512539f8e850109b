"""The one matcher of diagnostics. It pairs the printed ones with the expected ones."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from conform.model.diagnostics import UNCODED, Diagnostic, Expected

_MOST_CHOICES = 1000
"""How many ways to meet the `one_of` and `some_of` tags are tried."""

E = TypeVar("E", bound=Expected)
_Edges = dict[Expected, list[int]]
"""For each distinct expectation, the printed diagnostics that fit it."""


class Pairing(NamedTuple, Generic[E]):
    missing: list[E]
    extra: list[Diagnostic]
    unmet_tags: list[tuple[E, ...]]
    """The `one_of` and `some_of` sets of which none was printed."""


def fits(expected: Expected, printed: Diagnostic) -> bool:
    return (
        expected.path in (None, printed.path)
        and expected.line in (None, printed.line)
        and expected.level.lower() in ("", printed.level.lower())
        and expected.code.lower() in ("", printed.code.lower() or UNCODED)
        and expected.column in (None, printed.column)
        and (printed.is_placeless or not expected.is_placeless)
        and expected.has_message(printed.message)
    )


def _claim(expected: Expected) -> Expected:
    """All of an expectation that a diagnostic is held against."""
    return Expected(
        expected.code.lower(),
        expected.path,
        expected.line,
        expected.level,
        expected.message,
        expected.column,
        expected.is_placeless,
        expected.match,
    )


def out_of_order(expected: Sequence[E], printed: Sequence[Diagnostic]) -> tuple[E, E] | None:
    """Two neighbours, of which the second was printed only before the first."""
    ahead = iter(_with_first_lines_moved(expected, printed))
    for index, one in enumerate(expected):
        if not any(fits(one, other) for other in ahead):
            return expected[index - 1], one
    return None


def paired(expected: Sequence[E], printed: Sequence[Diagnostic], *, as_sets: bool) -> Pairing[E]:
    """With `as_sets`, one expectation may serve several diagnostics, and the other way round."""
    wanted = list(map(_claim, expected))
    edges = _edges(wanted, _with_first_lines_moved(expected, printed))
    required, spare, tags = _by_role(expected)
    # The most exact claim is served first, so a bare code never takes a pinned one's place.
    required.sort(key=lambda index: (wanted[index].path is None, wanted[index].line is None))
    options, unmet = [], []
    for members in tags:
        if fitting := [index for index in members if edges[wanted[index]]]:
            options.append(fitting)
        else:
            unmet.append(tuple(expected[index] for index in members))
    tried = []
    for chosen in islice(product(*options), _MOST_CHOICES):
        matching = _Sets(edges) if as_sets else _Matching(edges)
        lacking = [index for index in (*required, *chosen) if not matching.add(wanted[index])]
        for index in sorted(set(spare) - set(chosen)):
            matching.add(wanted[index])
        extra = [one for index, one in enumerate(printed) if index not in matching.partner]
        tried.append(Pairing([expected[index] for index in sorted(lacking)], extra, unmet))
        tried = [min(tried, key=lambda pairing: len(pairing.missing) + len(pairing.extra))]
        if not (lacking or extra):
            break
    return tried[0]


def _by_role(expected: Sequence[Expected]) -> tuple[list[int], list[int], list[list[int]]]:
    """The indices of those that must be printed, of those that may be, and of each tag's."""
    tags: dict[tuple[str, str], list[int]] = {}
    required, spare = [], []
    for index, one in enumerate(expected):
        if one.tag:
            tags.setdefault((one.one_of, one.some_of), []).append(index)
        if not (one.optional or one.tag):
            required.append(index)
        elif not one.one_of:
            spare.append(index)
    return required, spare, list(tags.values())


def _with_first_lines_moved(
    expected: Sequence[Expected], printed: Sequence[Diagnostic]
) -> Sequence[Diagnostic]:
    """Where a variant has moved line 1, a diagnostic may stay there."""
    moved = {one.path: one.line for one in expected if one.was_first}
    for one in expected:
        if one.line == 1:
            moved.pop(one.path, None)
    return [
        replace(p, line=moved[p.path]) if p.line == 1 and p.path in moved else p for p in printed
    ]


def _edges(wanted: Sequence[Expected], printed: Sequence[Diagnostic]) -> _Edges:
    """An index by code and place spares each expectation a look at every diagnostic."""
    candidates: dict[tuple[str, str | None, int | None], list[int]] = {
        (one.code, one.path, one.line): [] for one in wanted
    }
    for index, one in enumerate(printed):
        for key in product(("", one.code.lower() or UNCODED), {one.path, None}, {one.line, None}):
            if key in candidates:
                candidates[key].append(index)
    return {
        one: [i for i in candidates[one.code, one.path, one.line] if fits(one, printed[i])]
        for one in set(wanted)
    }


class _Sets:
    """Each expectation takes every diagnostic that fits it."""

    def __init__(self, edges: _Edges) -> None:
        self._edges = edges
        self._added: set[Expected] = set()
        self.partner: dict[int, Expected] = {}

    def add(self, wanted: Expected) -> bool:
        if wanted not in self._added:
            self._added.add(wanted)
            self.partner.update(dict.fromkeys(self._edges[wanted], wanted))
        return bool(self._edges[wanted])


class _Matching:
    """A maximum matching, grown by augmenting paths. A diagnostic that is paired stays so."""

    def __init__(self, edges: _Edges) -> None:
        self._edges = edges
        self._untried: dict[Expected, Iterator[int]] = {}
        self._exhausted: set[Expected] = set()
        self.partner: dict[int, Expected] = {}

    def add(self, wanted: Expected) -> bool:
        """Whether one more such expectation could be paired, if need be by moving others."""
        # Each one that is reached could hand a diagnostic over to the one that reached it.
        handing: dict[Expected, tuple[int, Expected] | None] = {wanted: None}
        queue = deque([wanted])
        while queue:
            holder = queue.popleft()
            if holder in self._exhausted:
                continue
            if (free := self._free_for(holder)) is not None:
                self.partner[free] = holder
                while handover := handing[holder]:
                    index, holder = handover
                    self.partner[index] = holder
                return True
            for index in self._edges[holder]:
                if self.partner[index] not in handing:
                    handing[self.partner[index]] = index, holder
                    queue.append(self.partner[index])
        self._exhausted.update(handing)
        return False

    def _free_for(self, wanted: Expected) -> int | None:
        untried = self._untried.setdefault(wanted, iter(self._edges[wanted]))
        return next((index for index in untried if index not in self.partner), None)
