"""Giving a draft the answers and the statuses that the runner held its starts to."""

import os
import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence

from conform.common.lines import Lines
from conform.common.text import count, decode, some
from conform.model.schema.values import REFUSING
from conform.scaffold.adopt.companions import add_files_beside, companions, kind_of_template
from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.sections import sections_draft
from conform.scaffold.adopt.survey import Style, Survey, common_folder
from conform.scaffold.adopt.watch.answers import (
    AnswerFiles,
    Holder,
    Outputs,
    directive_for,
    header_before,
)
from conform.scaffold.adopt.watch.placing import Placed, shown
from conform.scaffold.adopt.watch.running import Watched
from conform.scaffold.adopt.watch.shapes import Shaper
from conform.subject.git.commands import try_git_paths

_STREAMS = ("stdout", "stderr")
_MOST_SHARED = 4096


class Outcomes:
    """It changes the draft, and the steps of each case."""

    def __init__(
        self,
        survey: Survey,
        watched: Watched,
        shaper: Shaper,
        cases: Mapping[str, Sequence[Placed]],
        draft: Draft,
        steps: Mapping[str, list[Table]],
    ) -> None:
        self._survey, self._watched, self._shaper = survey, watched, shaper
        self._cases, self._draft, self._steps = dict(cases), draft, steps
        self._names = [case.removeprefix(f"{survey.top}/") for case in cases]
        self._files = AnswerFiles(survey, shaper, list(cases), watched.rewritten)
        self._outputs: dict[str, dict[str, bytes]] = {}
        """For the name of each golden that a step could have, what each case gave."""
        for case, starts in cases.items():
            for step, placed in zip(steps[case], starts, strict=True):
                own = {"stdout": placed.start.stdout, "stderr": placed.start.stderr}
                for path, data in placed.start.written.items():
                    own[f"files/{shaper.local_name(placed, path)}"] = data
                for target, data in own.items():
                    self._outputs.setdefault(f"{step['name']}.{target}", {})[case] = data
        self._statuses = {case: starts[-1].start.status for case, starts in cases.items()}
        self._answered: dict[str, set[str]] = {}
        """For each golden, the cases that state it themselves."""
        self._recorded: set[str] = set()
        self.answer_files: set[str] = set()

    def fit_annotations(self) -> None:
        """A suite may borrow a style's marks, and have statuses of its own."""
        refusal = self._draft.tables.get("refusal")
        seen = sorted({status for status in self._statuses.values() if status in REFUSING})
        stated = refusal.get("exit", [1]) if refusal else []
        if (
            refusal
            and seen
            and not set(seen) <= set(stated if isinstance(stated, list) else [stated])
        ):
            refusal["exit"] = seen
            for rule in self._draft.rules("diagnostic"):
                if rule.get("exit") not in (None, 0, *seen):
                    del rule["exit"]
            self._draft.guessed.append(f"a refusal exits with {some(map(str, seen))}")

    def find_answers(self) -> Style:
        style: Style = "examples" if os.path.isdir(next(iter(self._cases))) else "pairs"
        for name, outputs in self._outputs.items():
            if holder := self._holder(name, outputs):
                self._take(name, holder)
        if not self._answered:
            self._take_overwritten()
        if not self._answered and style == "pairs":
            style = self._in_the_cases() or style
        if not self._answered and self._by_their_names():
            return style
        self._drop_idle_starts()
        self._add_unstated()
        self._add_statuses()
        self._list_unread_files()
        if self._recorded:
            self._set("recorded", {case: case in self._recorded for case in self._cases})
        self._reach_answer_files()
        return style

    def _take_overwritten(self) -> None:
        """A runner may write over its answers, and then ask git whether they have changed."""
        survey = self._survey
        tracked = {f"{survey.top}/{name}" for name in try_git_paths(survey.top, "ls-files")}
        if tracked.isdisjoint(self._watched.rewritten):
            return
        untracked = self._watched.rewritten - tracked
        self._files = AnswerFiles(survey, self._shaper, list(self._cases), untracked)
        for name, outputs in self._outputs.items():
            if holder := self._files.holder(outputs):
                self._take(name, holder)
                self._draft.guessed.append(
                    f"the runner writes over {holder.template}; after it fails, restore those files"
                )

    def _holder(self, name: str, outputs: Outputs) -> Holder | None:
        is_answer = all(starts[0].mention.way == "answer" for starts in self._cases.values())
        if is_answer and name.endswith(".stdout"):
            return self._files.in_the_cases(outputs)
        return self._files.holder(outputs)

    def _set(self, key: str, values: Mapping[str, object]) -> None:
        top = f"{self._draft.top}/"
        self._draft.by_case[key] = {case.removeprefix(top): value for case, value in values.items()}

    def _steps_named(self, name: str) -> list[Table]:
        return [step for own in self._steps.values() for step in own if step["name"] == name]

    def _take(self, name: str, holder: Holder) -> None:
        step, _, target = name.partition(".")
        self._draft.cases.setdefault("golden", {})[name] = holder.template
        self._answered[name] = set(holder.cases | holder.differing)
        if differing := sorted(map(posixpath.basename, holder.differing - holder.cases)):
            self._draft.lost.append(
                f"the answer of {some(differing, 1)} differed under the runner too: "
                "it filters that, or lets a known failure pass"
            )
        having = holder.cases | holder.alike
        self.answer_files.update(self._files.path(case, holder.template) for case in having)
        what = "each case" if holder.template == "{file}" else holder.template
        self._draft.guessed.append(f"{what} is the expected {target.removeprefix('files/')}")
        if holder.mode == "exact":
            return
        # The runner may forgive less than the comparison, so a few such cases loosen no others.
        is_usual = len(holder.inexact) * 2 >= len(holder.cases)
        loose = frozenset(self._cases) if is_usual else holder.inexact
        for own in (own for case in loose for own in self._steps[case] if own["name"] == step):
            own[target if target in _STREAMS else "compare_files"] = holder.mode
        cases = count(len(loose), "case has", "cases have")
        self._draft.guessed.append(
            f"{cases} the comparison `{holder.mode}`; see that the runner forgives as much"
        )

    def _in_the_cases(self) -> Style | None:
        survey, draft = self._survey, self._draft
        headers = {}
        for stream in _STREAMS:
            if header := header_before(survey, self._outputs[f"run.{stream}"]):
                headers[header] = stream
                having = (case for case in self._cases if header in survey.text_at(case))
                self._answered[f"run.{stream}"] = set(having)
        if headers:
            cut = sections_draft(survey, self._names, headers)
            draft.cases["members"] = cut.cases["members"]
            draft.add_rules(*cut.tables.get("annotation", ()))
            draft.guessed += cut.guessed
            return "sections"
        for stream in _STREAMS:
            lines = {
                case: Lines(data).texts for case, data in self._outputs[f"run.{stream}"].items()
            }
            if pattern := directive_for(survey, lines):
                draft.add_rules({"means": stream, "pattern": pattern})
                self._answered[f"run.{stream}"] = {case for case, own in lines.items() if own}
                draft.guessed.append(f"`{pattern.partition(' ?(')[0]}` states a line of {stream}")
        return None

    def _answer_like(self) -> Counter[str]:
        """The templates of files beside the cases whose names say that they are answers."""
        beside = sum(companions(self._survey, self._names).values(), Counter[str]())
        found = Counter({t: times for t, times in beside.items() if kind_of_template(t)})
        rewritten = self._watched.rewritten
        for template in list(found):
            if any(self._files.path(case, template) in rewritten for case in self._cases):
                del found[template]
        return found

    def _by_their_names(self) -> bool:
        """If no file has what the subject gave, its answers are for something that comes later."""
        templates, draft = self._answer_like(), self._draft
        if not (templates or self._survey.wanted.golden):
            return False
        # Only the goldens are wanted, so the step is one that takes no stdin from a name.
        draft.tables["step"] = [{"name": "run", "stdin": ""}]
        add_files_beside(self._survey, draft, self._names, "run")
        draft.guessed.append("no file holds just what the subject printed, so their names decide")
        if any(self._statuses.values()):
            self._add_statuses()
        else:
            draft.learns_statuses = True
        return True

    def _drop_idle_starts(self) -> None:
        """A start after the last that has an answer stays only if it needs none."""
        answered = {name.partition(".")[0] for name in self._answered}
        dropped = []
        for case, starts in self._cases.items():
            steps, kept = self._steps[case], list(starts)
            while answered and len(kept) > 1 and steps[-1]["name"] not in answered:
                later = [one.start for one in kept[1:]]
                if not any(start.stdout or start.stderr or start.status for start in later):
                    break
                name = steps.pop()["name"]
                dropped.append(kept.pop().start)
                for golden, outputs in self._outputs.items():
                    if golden.startswith(f"{name}."):
                        outputs.pop(case, None)
            self._cases[case], self._statuses[case] = kept, kept[-1].start.status
        if dropped:
            number = count(len(dropped), "further start has", "further starts have")
            self._draft.lost.append(f"{number} no answer in the suite, such as {shown(dropped[0])}")

    def _add_unstated(self) -> None:
        """Say what holds for each stream in the cases that have no answer for it."""
        shared: dict[str, dict[str, str]] = {case: {} for case in self._cases}
        answered = set[str]().union(*self._answered.values())
        for name, outputs in self._outputs.items():
            step, _, stream = name.partition(".")
            rest = {c: data for c, data in outputs.items() if c not in self._answered.get(name, ())}
            if stream not in _STREAMS or not any(rest.values()):
                continue
            may_be_idle = name not in self._answered and (answered or stream == "stderr")
            if may_be_idle and self._is_unseen(stream):
                for own in self._steps_named(step):
                    own[stream] = "ignore"
                self._draft.guessed.append(
                    f"the runner does not look at {stream}, so it is ignored"
                )
            elif name == "run.stdout" and self._is_unchanged(rest):
                self._draft.cases["unstated"] = "unchanged"
                self._draft.guessed.append("a case with no answer must be printed unchanged")
                return
            elif (text := self._shared(rest)) is not None:
                for case in (case for case, data in rest.items() if data):
                    shared[case][name] = text
                cases = count(len(rest), "case")
                self._draft.guessed.append(
                    f"the {cases} with no answer print the same {stream}, now recorded"
                )
            else:
                printing = [case for case, data in rest.items() if data]
                names = some(map(posixpath.basename, printing), 1)
                self._draft.lost.append(f"no file holds {name} of {names}")
                self._make_room_for(name)
                answered.update(printing)
        self._record(shared, answered | self._only_writing(answered, shared))

    def _only_writing(self, answered: set[str], shared: Mapping[str, object]) -> set[str]:
        """The cases whose one answer is a file of another template. Silence is not theirs."""
        found = set[str]()
        for name, outputs in self._outputs.items():
            if not name.partition(".")[2].startswith("files/") or name.endswith("/{file}"):
                continue
            own = {c: data for c, data in outputs.items() if c not in answered and not shared[c]}
            if holder := own and self._files.holder(own):
                cases = count(len(holder.cases), "case")
                self._draft.lost.append(
                    f"{holder.template} is the answer of {cases}; give them a group of their own"
                )
                found |= holder.cases
        return found

    def _record(self, shared: dict[str, dict[str, str]], answered: set[str]) -> None:
        """Give each case that has no answer the output that it shares with others, or silence."""
        if any(shared.values()):
            self._set("golden", shared)
            self._recorded |= {case for case, own in shared.items() if own}
        silent = [case for case in self._cases if case not in answered and not shared[case]]
        if silent and self._draft.rules("stdout") + list(self._draft.cases.get("members", ())):
            self._draft.cases["unstated"] = "clean"
            self._draft.guessed.append("a case with no answer must print nothing")
        elif silent:
            last = {case: self._steps[case][-1]["name"] for case in silent}
            self._set("golden", shared | {case: {f"{last[case]}.stdout": ""} for case in silent})
            self._recorded.update(silent)
            self._draft.guessed.append(
                f"{count(len(silent), 'case')} with no answer must print nothing, as today"
            )

    def _is_unseen(self, stream: str) -> bool:
        return all(stream in one.start.unseen for starts in self._cases.values() for one in starts)

    def _is_unchanged(self, outputs: Outputs) -> bool:
        return all(
            data.strip() == self._survey.bytes_at(case).strip() for case, data in outputs.items()
        )

    def _shared(self, outputs: Outputs) -> str | None:
        """The one text that they all are, if a group can hold it."""
        (first, *others) = set(outputs.values())
        if others or len(first) > _MOST_SHARED or os.fsencode(self._watched.copy) in first:
            return None
        text = decode(first)
        return text if text.encode(errors="ignore") == first and "\0" not in text else None

    def _make_room_for(self, name: str) -> None:
        """A bless needs a place for the golden."""
        if "members" not in self._draft.cases and not self._draft.rules("stdout"):
            place = "{stem}." + name.removeprefix("run.")
            self._draft.cases.setdefault("golden", {}).setdefault(name, place)

    def _add_statuses(self) -> None:
        draft, statuses = self._draft, self._statuses
        self._list_crashes()
        self._add_earlier_statuses()
        refusing = {case: status for case, status in statuses.items() if status in REFUSING}
        if draft.rules("exit") or not refusing:
            return
        outputs = {case: b"%d\n" % status for case, status in statuses.items()}
        taken = list(draft.cases.get("golden", {}).values())
        holder = self._files.holder(outputs, taken)
        lines = {case: [str(status)] if status else [] for case, status in statuses.items()}
        if (
            holder
            and not holder.cases.isdisjoint(refusing)
            and len(set(map(len, self._steps.values()))) == 1
        ):
            self._take(
                f"{next(iter(self._steps.values()))[-1]['name']}.exit",
                holder._replace(mode="exact"),
            )
            refusing = {
                case: status for case, status in refusing.items() if case not in holder.cases
            }
        elif pattern := directive_for(
            self._survey, lines, lambda text: text.strip().lstrip("0") or "0"
        ):
            draft.add_rules({"means": "exit", "pattern": pattern})
            draft.guessed.append(f"a case states its status as `{pattern.partition(' ?(')[0]}`")
            return
        if refusing:
            self._set("exit", {case: refusing.get(case, 0) for case in statuses})
            self._recorded.update(refusing)
            seen = some(map(str, sorted(set(refusing.values()))))
            cases = count(len(refusing), "case exits", "cases exit")
            draft.guessed.append(f"statuses are recorded: {cases} with {seen}")

    def _list_crashes(self) -> None:
        """A crash, or a status that a shell gives, is never learnt. Such a case fails."""
        statuses = self._statuses.items()
        if odd := sorted(case for case, status in statuses if status and status not in REFUSING):
            names = some(map(posixpath.basename, odd), 3)
            self._draft.lost.append(
                f"the runner passes a crash or a status from 126 up, in {names}"
            )

    def _add_earlier_statuses(self) -> None:
        for case, starts in self._cases.items():
            for step, (start, _) in zip(self._steps[case], starts[:-1], strict=False):
                if start.status in REFUSING:
                    step["exit"] = start.status

    def _list_unread_files(self) -> None:
        draft = self._draft
        read = (*draft.cases.get("golden", {}).values(), *draft.listed("with"))
        if "{file}" in read:
            return
        for template, times in self._answer_like().items():
            if template in read:
                continue
            name = f"run.{kind_of_template(template)}"
            paths = (self._files.path(case, template) for case in self._cases)
            is_empty = not any(map(self._survey.bytes_at, paths))
            if is_empty and name in self._outputs and name not in draft.cases.get("golden", ()):
                draft.cases.setdefault("golden", {})[name] = template
            else:
                draft.lost.append(
                    f"nothing reads {template}, which {count(times, 'case has', 'cases have')}"
                )

    def _reach_answer_files(self) -> None:
        folders = map(posixpath.dirname, self.answer_files)
        self._draft.raise_to(common_folder([self._draft.top, *folders]))
