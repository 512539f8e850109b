"""Leaving out the configurations that do not apply on this machine."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from conform.common.environment import placeholders
from conform.corpus.project import Project
from conform.corpus.stores.store import Found
from conform.engine.skips import crash_in_probe
from conform.model.entry import Rejection
from conform.model.schema.files import Probe, requirements
from conform.subject.build import source_of
from conform.subject.requirements import unmet


class Applicability:
    """Asks each configuration's platform and probes once."""

    def __init__(self, project: Project, build: Callable[[], object]) -> None:
        """`build` is called before a probe that names something in the source."""
        self._project, self._build = project, build
        self._reasons: dict[tuple[str, str], str] = {}

    @property
    def not_applied(self) -> dict[str, str]:
        return {name: why for (_, name), why in sorted(self._reasons.items()) if why}

    def why_not(self, found: Found) -> str:
        """Empty if the entry's configuration applies, or it has none."""
        if found.config is None or isinstance(found, Rejection):
            return ""
        table, _, path = self._project.settings(found.group).configs[found.config]
        if (key := (path, found.config)) not in self._reasons:
            requires, root = requirements(table.requires), self._project.root
            if any("{source}" in w for p in requires if isinstance(p, Probe) for w in p.run):
                self._build()
            spec = self._project.config.subject
            values = placeholders(source_of(spec, root), root)
            lack = unmet(requires, values, table.env, partial(crash_in_probe, spec))
            self._reasons[key] = lack.reason if lack and lack.kind in ("platform", "probe") else ""
        return self._reasons[key]

    def applying(self, found: Iterable[Found]) -> Iterator[Found]:
        """Those that apply. An entry with none stays, in no configuration, to be skipped."""
        listed = list(found)
        covered = {each.entry for each in listed if each.config and not self.why_not(each)}
        for each in listed:
            if isinstance(each, Rejection) or not self.why_not(each):
                yield each
            elif each.entry not in covered:
                covered.add(each.entry)
                yield each.in_config(None)
