"""`conform sweep`: from the [[sweep]] tables to a report that is true at every moment.

Steps start at the top of a fresh copy of the project, and cannot have `when`, `tree`, `cwd`,
`ready` or `dialogue`. Written files are compared as the last step leaves them, by `compare_files`.
A line belongs to the file that it names, and any other to the project.

Both sides get the same batches. One that fails is halved until the files at fault are found, and a
set that will not split is the hit. Splitting ends after 4 files that hang, or 16 that fail while no
part passes. If both sides fail on what is left, the status is 3. A crash is shared if both sides
give the same message, whatever its frames.

A URL is fetched once, with no hook, filter or submodule. The copy lacks `.git`, folders that a
build or a virtual environment made, and links that lead out. Nothing in `node_modules` is selected.
A name like a flag is given as `./NAME`.
"""

import json
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress

from msgspec.structs import replace

from conform.common.text import suggestion, visible
from conform.engine.engine import Engine
from conform.engine.history import write_state
from conform.engine.selection import selection_hash
from conform.model.findings import Fault, Finding, fault
from conform.model.layout import CONFIG
from conform.model.results import Result
from conform.model.schema.files import Sweep
from conform.model.sweeps import LINKS, NOTHING_SWEPT, SHARED, UNSTABLE, WITHOUT_FILES, Progressed
from conform.prove.checkouts import Checkouts, own_source
from conform.report.causes import grouped
from conform.report.text import subject_line
from conform.subject.git.revisions import commit_of, repository_of
from conform.sweep.batches import Sides
from conform.sweep.fetching import fetch
from conform.sweep.hits import Swept
from conform.sweep.projects import Target, selected, targets_of, tree_of
from conform.sweep.worker import Share, Sweeper, shares_of

EXAMPLES = "sweep.json"
"""In .conform/, it names the smallest example of each cause of the last sweep."""
_MOST_DIFFS = 2000
"""Further files are reported with their causes alone."""
Base = str | Sequence[str] | None


def chosen_sweeps(engine: Engine, names: Sequence[str]) -> list[Sweep]:
    known = {str(sweep.name): sweep for sweep in engine.project.config.sweep}
    if not known:
        advice = "add one with `name`, `projects`, `match` and `step`; see docs/sweep.md"
        raise fault("bad-usage", f"{CONFIG} has no [[sweep]]", help=advice)
    for name in names:
        if name not in known:
            raise fault("no-match", f"no sweep is called `{name}`{suggestion(name, known)}")
    return [sweep for name, sweep in known.items() if name in names or not names]


@contextmanager
def sides_for(engine: Engine, sweeps: Sequence[Sweep], base: Base) -> Iterator[Sides]:
    project = engine.project
    if isinstance(base, str):
        base = commit_of(repository_of(own_source(project)), base)
    steps = (step for sweep in sweeps for step in project.sweep_steps[sweep.name])
    here = engine.prepare([], further=filter(None, (step.subject for step in steps)))
    names = [name for name, each in here.named.items() if each and each.spec.mentions_source]
    checkouts = Checkouts(project, here, engine.progress)
    with nullcontext() if base is None else checkouts.base(base, names) as other:
        if other:
            identity = other.main.identity
            engine.note(f"the base is {subject_line(identity)}")
            engine.report.details["base"] = (
                identity.commit if isinstance(base, str) else identity.version
            )
        yield Sides(here, other)


def made_ready(engine: Engine, target: Target) -> None:
    """Raises a Fault if the project cannot be had."""
    if target.remote and not os.path.isdir(target.folder):
        with engine.progress.busy(f"fetching {target.remote.shown}"):
            fetch(target.remote)
    elif not os.path.isdir(target.folder):
        raise fault("not-swept", f"there is no folder {target.folder}")


class Sweeping:
    """`done` is told of each project, once all its files are swept."""

    def __init__(
        self, engine: Engine, sweeps: Sequence[Sweep], done: Callable[[Progressed], None]
    ) -> None:
        self._engine, self._report, self._done = engine, engine.report, done
        self._targets = targets_of(engine.project, sweeps)
        if shard := engine.request.selection.shard:
            self._report.shard = "{}/{}".format(*shard)
            self._report.selection = selection_hash(target.name for target in self._targets)
            self._targets = self._targets[shard[0] - 1 :: shard[1]]
        self._report.selected = len(self._targets)
        self._swept = self._report.details["projects"] = dict[str, int]()
        self._sections = self._report.details["sections"] = dict[str, list[tuple[str, str]]]()
        self._waiting, self._hits = Counter[str](), Counter[str]()
        self._places: dict[str, int] = {}
        self._mended = 0

    def run(self, sides: Sides) -> None:
        engine = self._engine
        shares = deque(share for target in self._targets for share in self._shares(target))
        arriving = engine.runner.answers(Sweeper(engine.project, sides).sweep, shares)
        try:
            with engine.progress.counting(len(shares), "sweeping"), closing(arriving):
                for share, swept in arriving:
                    died = Finding("not-swept", "the process that swept it died")
                    self._take(share.target, swept or Swept(findings=[died]))
                    engine.progress.advance(failed=bool(swept and swept.results))
        finally:
            for rows in self._sections.values():
                rows.sort()
            examples = {group.cause.id: group.example_in for group in grouped(self._report.entries)}
            with suppress(OSError):
                write_state(engine.project.root, EXAMPLES, json.dumps(examples).encode())
        if not any(self._swept.values()) and not self._report.entries:
            why = (
                "both sides fail on every file" if SHARED in self._sections else "no file was swept"
            )
            engine.add(Finding(NOTHING_SWEPT, why))
        elif 1 < self._mended == sum(self._swept.values()):
            self._give_no_verdict()

    def _give_no_verdict(self) -> None:
        """A base that fails on every file has been compared with nothing."""
        first = self._report.entries[0].findings[0]
        self._report.entries.clear()
        message = f"the base fails on every file; {first.message}"
        advice = "see that it starts, and that it takes the arguments of the steps"
        self._engine.add(Finding("not-swept", message, detail=first.detail, help=advice))

    def _shares(self, target: Target) -> list[Share]:
        self._swept[target.name] = 0
        try:
            made_ready(self._engine, target)
            tree, outward = tree_of(target.folder)
        except Fault as error:
            self._add(target, error.findings)
            return []
        except OSError as error:
            self._add(target, [Finding("not-swept", f"{error.strerror}: {error.filename}")])
            return []
        self._list(LINKS, [(target.name_of(name), "") for name in outward])
        shares = list(shares_of(self._engine.project, target, selected(tree, target.sweep)))
        if not shares:
            self._list(WITHOUT_FILES, [(target.name, "")])
        self._waiting[target.name] = len(shares)
        return shares

    def _list(self, title: str, rows: Sequence[tuple[str, str]]) -> None:
        if rows:
            self._sections.setdefault(title, []).extend(rows)

    def _add(self, target: Target, findings: Sequence[Finding]) -> None:
        for finding in findings:
            named = replace(finding, message=f"{target.name}: {visible(finding.message)}")
            if all(named.message != known.message for known in self._report.findings):
                self._engine.add(named)

    def _take(self, target: Target, swept: Swept) -> None:
        name = target.name
        for result in swept.results:
            self._hits[name] += sum(
                hits.count for each in result.findings for hits in each.causes or ()
            )
            self._keep(result)
        self._list(SHARED, swept.shared)
        self._list(UNSTABLE, swept.unstable)
        self._add(target, swept.findings)
        self._swept[name] += swept.swept
        self._mended += swept.mended
        self._waiting[name] -= 1
        if not self._waiting[name]:
            left = sum(map(bool, self._waiting.values()))
            self._done(Progressed(name, self._swept[name], self._hits[name], left))

    def _keep(self, result: Result) -> None:
        """Each share of a project may have hits that are about the project as a whole."""
        entries, findings = self._report.entries, result.findings
        if len(entries) >= _MOST_DIFFS:
            findings = tuple(
                replace(f, detail=()) if f.code == "sweep-hit" else f for f in findings
            )
        if (place := self._places.setdefault(result.id, len(entries))) < len(entries):
            entries[place] = result.failing(*entries[place].findings, *findings)
        else:
            entries.append(result.failing(*findings))
