"""How scripts reach the subjects, and what conform sees of that.

A script reaches the subject by one of its `names`, or as `$CONFORM_SUBJECT`. A small launcher
stands between, with another path and process id. So a script finds files beside the subject through
`{source}`, and its process id in a pid file. If it replaces a search path of the subject's, such as
`PYTHONPATH`, the launcher puts the subject's folders back in front.

The usual launcher is `sh`, which may drop a variable whose name no shell takes, and cannot tell a
signal from a status above 128. An entry that meets one runs again with an exact launcher, about 25
ms slower for each start. A high status that does not come again is a crash.
"""

import os
from functools import cached_property
from typing import NamedTuple

from conform.common.environment import SEARCH_PATHS
from conform.common.paths_in_text import Aliases
from conform.execute.scratch import Scratch
from conform.model.observation import TESTED, Death
from conform.model.plan import Plan
from conform.model.subject import Subject
from conform.system.programs import LOST_IN_A_SHELL, program_name, write_launcher, write_stand_in

_SIGNALS = range(1, 65)


class LauncherEvents(NamedTuple):
    """What the launchers have seen since they were last asked."""

    started: set[str]
    deaths: tuple[Death, ...]
    high_statuses: tuple[Death, ...]
    stopped_with: tuple[int, ...]


class Doubts(NamedTuple):
    """What a quick launcher cannot vouch for. It is a shell, which knows only statuses."""

    signals: frozenset[Death] = frozenset()
    """Each status that may stand for a signal, as the death that it would be."""
    was_cut_off: bool = False
    """Whether a launcher did not see its subject to the end, as when it is sent a signal."""


class Launchers:
    """A program for $CONFORM_SUBJECT and for each of the subjects' `names`, made on first use."""

    def __init__(self, plan: Plan, scratch: Scratch, *, is_quick: bool) -> None:
        self._plan, self._scratch, self._is_quick = plan, scratch, is_quick
        self._written: list[tuple[str, str]] = []
        """For each label in the log: the subject, and the name that the launcher has."""
        self._events_read: set[str] = set()
        self._high_statuses: set[Death] = set()
        self._running = 0
        self.aliases: Aliases = ()

    @cached_property
    def subject(self) -> str:
        """The path for $CONFORM_SUBJECT. It has the name of the real program."""
        tested = self._plan.subject
        path = f"{self._scratch.launchers}/subject/{program_name(tested.program)}"
        return self.write(path, tested, TESTED, "")

    @cached_property
    def folders(self) -> list[str]:
        """What goes first on PATH: the folder of the names, if there are any."""
        folder, subjects = f"{self._scratch.launchers}/names", self._plan.subjects
        # A variant's or a configuration's subject answers to the main one's names too.
        wanted = [(name, self._plan.subject, TESTED) for name in subjects.main.spec.names]
        for key, other in subjects.named.items():
            if other:
                label = TESTED if other is self._plan.subject else key
                wanted += [(name, other, label) for name in other.spec.names]
        for name, subject, label in wanted:
            self.write(f"{folder}/{name}", subject, label, name)
        return [folder] if wanted else []

    def put_at(self, path: str, name: str) -> None:
        """Make a path of the package start the subject, unless that has been done."""
        if (TESTED, name) in self._written:
            return
        subject = self._plan.subject
        if len(subject.spec.command) == 1:
            self.write(path, subject, TESTED, name)
            return
        # A script may hand that path to the subject's interpreter.
        launcher = self.write(f"{self._scratch.launchers}/at/subject", subject, TESTED, name)
        write_stand_in(path, launcher, subject.program)

    def write(self, path: str, subject: Subject, key: str, name: str) -> str:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        # Steps have the variables of the subject under test, which another must not inherit.
        work, tested = self._scratch.work, self._plan.subject
        foreign = dict.fromkeys(tested.spec.env.keys() - {"PATH", "HOME", "TMPDIR"})
        lost = {n: text for n, text in subject.env(work).items() if n.startswith(LOST_IN_A_SHELL)}
        env = lost if key == TESTED else {**foreign, **subject.env(work)}
        command, label = subject.argv(work), str(len(self._written))
        kept = {
            name: str(text)
            for name, text in subject.env(work).items()
            if name in SEARCH_PATHS and "{source}" in subject.spec.env.get(name, "")
        }
        path = write_launcher(
            path, command, env, self._log, label, search_paths=kept, is_quick=self._is_quick
        )
        self._written.append((key, name))
        self.aliases += ((os.fsencode(path), subject.alias),)
        return path

    @property
    def _log(self) -> str:
        return f"{self._scratch.launchers}/log"

    def new_events(self) -> LauncherEvents:
        started, deaths, high, statuses = set[str](), list[Death](), list[Death](), list[int]()
        events = os.listdir(self._log) if self._written and os.path.exists(self._log) else ()
        for label, event, number, _ in (e.split("-") for e in events if e not in self._events_read):
            key, name = self._written[int(label)]
            started.add(key)
            self._running += {"started": 1, "ended": -1}.get(event, 0)
            if event == "died":
                deaths.append(Death(int(number), name))
            elif event == "ended" and int(number) - 128 in _SIGNALS:
                high.append(Death(int(number) - 128, name))
            elif event == "stopped":
                statuses.append(int(number))
        self._events_read.update(events)
        self._high_statuses.update(high)
        return LauncherEvents(started, tuple(deaths), tuple(high), tuple(statuses))

    def doubts(self) -> Doubts:
        """Those among the events that have been read."""
        return Doubts(frozenset(self._high_statuses), self._running > 0)
