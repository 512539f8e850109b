"""An entry's steps and the answers that they are held to, in one configuration."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from conform.common import wildcard
from conform.common.content import Content
from conform.common.text import decode, encode
from conform.corpus import goldens, steps
from conform.corpus.configs import through_config
from conform.corpus.entry_file import OwnSettings
from conform.corpus.goldens import Layers
from conform.corpus.input_file import steps_with_file, unfilled_names
from conform.corpus.project import Project
from conform.corpus.reading import text_of
from conform.corpus.stores.store import Store
from conform.corpus.validation import has_own_check, when_files
from conform.model.checks import dialects_of
from conform.model.diagnostics import Expected, Refuses
from conform.model.entry import Case, Entry
from conform.model.findings import Fault, Finding, fault
from conform.model.goldens import (
    GAP_OVERLAY,
    STDOUT,
    Golden,
    GoldenName,
    golden_file,
    golden_name_of,
    in_config,
    in_folder,
)
from conform.model.layout import GOLDEN, REFUSES
from conform.model.places import Place
from conform.model.step import Step, last_step
from conform.model.tree import Blob, Tree


def inline_goldens(entry: Entry) -> dict[str, Blob]:
    """The goldens that are no files, by the names that they would have."""
    return {
        name.file(): Blob(golden.content.read())
        for name, golden in entry.goldens.items()
        if golden.written_in != "file"
    }


def _by_step(refuses: Refuses, entry: Entry, last: Step) -> Refuses:
    """The last step must refuse, with the status that the entry states for it, if any."""
    last = next((step for step in entry.steps if step.name == last.name), last)
    is_stated = last.status_from != "step" or (last.own and last.own.exit)
    statuses = entry.refusal.possible_statuses
    if is_stated:
        statuses = last.statuses
    elif entry.refusal.pattern is None and any(last.statuses):
        statuses = tuple(status for status in last.statuses if status)
    return replace(refuses, step=last.name, exit=statuses)


def _states_nothing(entry: Entry) -> bool:
    if entry.goldens or entry.refuses or not entry.steps or has_own_check(entry):
        return False
    return not any(dialect.states_an_answer(entry) for dialect in dialects_of(entry))


class AnswerReader:
    """Completes an entry. It adds to `faults` what it can read past."""

    def __init__(
        self, project: Project, store: Store, own: OwnSettings, faults: list[Finding]
    ) -> None:
        self._project, self._store, self._own, self._faults = project, store, own, faults
        self._settings = project.settings(store.group)
        self._stored_names: dict[str, str] = {}

    def read(self, entry: Entry, stored: Tree) -> Entry:
        # An entry that runs in no configuration here is still checked, as its first one sees it.
        config = entry.config or next(iter(entry.configs), None)
        files, self._stored_names = through_config(stored, config, entry.configs)
        implied = self._implied(entry, files)
        files = files.edited(implied) if implied else files
        refuses = self._refuses(files, implied) if REFUSES in files.files else None
        declared = self._steps(entry, config, refuses)
        running = tuple(s for s in declared if s.when is None or when_files(s, entry.package))
        layers = self._layers(files, implied)
        if entry.gap and entry.gap.configs and config not in entry.gap.configs:
            entry = replace(entry, gap=None)
            self._drop_shared_pins(layers)
        if len(entry.configs) > 1:
            self._leave_to_other_configs(layers, declared, entry, stored)
        entry = replace(
            entry,
            steps=running,
            left_out=tuple(str(step.name) for step in declared if step not in running),
            goldens=layers.own,
            overlays=layers.overlays,
            places=replace(entry.places, overlaid=self._stored_names),
            refuses=refuses if declared else None,
        )
        entry = steps.with_statuses(entry, self._own)
        for dialect in dialects_of(entry):
            entry = dialect.apply(entry, config)
        if refuses and declared:
            entry = replace(entry, refuses=_by_step(refuses, entry, last_step(declared)))
        if entry.case and entry.case.unstated != "rejected" and _states_nothing(entry):
            entry = self._with_unstated_answer(entry, entry.case)
        return entry

    def _drop_shared_pins(self, layers: Layers) -> None:
        """They are for the gap's configurations. This one's own stay, as orphans."""
        pins = layers.overlays.pop(GAP_OVERLAY, {})
        own = {name: pins[name] for name in pins if name.file(GAP_OVERLAY) in self._stored_names}
        if own:
            layers.overlays[GAP_OVERLAY] = own

    def _with_unstated_answer(self, entry: Entry, case: Case) -> Entry:
        text = ""
        if case.unstated == "unchanged":
            text = decode(entry.package.read(case.path_of(case.file)).read())
            for rule in (rule for rule in entry.normalizers if rule.applies_to(STDOUT)):
                text = rule.pattern.sub(rule.replace, text)
        step, data = last_step(entry.steps), encode(text)
        if step.stdout == "wildcard":
            data = wildcard.escape(data)
        name = GoldenName(step.name, STDOUT)
        golden = Golden(Content(data), Place.at(entry.path, None), written_in="settings")
        return replace(entry, goldens={name: golden})

    def _steps(self, entry: Entry, config: str | None, refuses: Refuses | None) -> tuple[Step, ...]:
        own, settings = self._own, self._settings
        table = settings.configs[config].table if config else None
        dialect = next((one for one in dialects_of(entry) if one.gives_steps), None)
        if dialect is None:
            declared = steps.declared_steps(own, settings, config, refuses)
            if declared is settings.steps:
                self._faults += settings.default_step_faults
        elif own.steps or refuses or own.table.exit or own.table.golden:
            problem = f"a {dialect.noun} is its own step and answer, so it can have no other"
            raise fault("bad-entry", f"{own.path}: {problem}", own.path)
        else:
            declared = dialect.steps(entry, settings.defaults)
        if table and (dialect or not steps.takes_config_steps(own, settings, refuses)):
            self._faults += steps.idle_config(own, table)
        self._faults += steps.adaptation_faults(declared, own, table, self._project.config.subjects)
        declared = steps.adapted(declared, own.table, table)
        if entry.case:
            from conform.corpus.cases.placing import Placer

            return tuple(map(Placer(entry.case).step, declared))
        self._faults += unfilled_names(declared, entry)
        return steps_with_file(declared, entry)

    def _implied(self, entry: Entry, files: Tree) -> dict[str, Blob]:
        """The goldens that [entries] states, and the entry has no file for."""
        folder = entry.case.folder if entry.case else ""
        texts = {
            in_folder(golden_file(key), folder): t for key, t in self._own.table.golden.items()
        }
        for text in texts.values():
            if "\n" not in text and ("{stem}" in text or "{file}" in text):
                message = f"`golden` in [entries] is text, but `{text}` looks like a path"
                advice = "give paths in the `golden` of [cases]; for this text, write a golden file"
                raise fault("unread-setting", message, self._own.path, help=advice)
        if REFUSES in files.files:
            # It runs its own steps or that of [refusal], and not the group's.
            names = [str(step.name) for step in self._own.table.step] or ["refusal"]
            texts = {f: t for f, t in texts.items() if golden_name_of(f).step in names}
        return {
            file: Blob(text.encode()) for file, text in texts.items() if file not in files.files
        }

    def _place(self, file: str) -> str:
        return self._store.place(self._stored_names.get(file, file))

    def _layers(self, files: Tree, implied: dict[str, Blob]) -> Layers:
        layers = goldens.read_goldens(
            files.below(GOLDEN), lambda name: self._place(f"{GOLDEN}/{name}")
        )
        for name, golden in layers.own.items():
            if name.file() in implied:
                place = Place.at(self._own.path, None)
                layers.own[name] = replace(golden, path=place, written_in="settings")
        return layers

    def _refuses(self, files: Tree, implied: dict[str, Blob]) -> Refuses:
        from conform.corpus.refuses import parse_refuses

        path = self._own.path if REFUSES in implied else self._place(REFUSES)
        try:
            return parse_refuses(text_of(files.read(REFUSES), path, "bad-entry"), path)
        except Fault as error:
            self._faults += error.findings
        # A stand-in, so that the entry's other faults show in the same pass.
        return Refuses((Expected("unreadable"),), path=path)

    def _leave_to_other_configs(
        self,
        layers: Layers,
        own_steps: Sequence[Step],
        entry: Entry,
        stored: Tree,
    ) -> None:
        """Drop the shared goldens that only another configuration's steps read."""
        others = []
        for name in entry.configs:
            lists = [file for file in (in_config(REFUSES, name), REFUSES) if file in stored.files]
            with suppress(Fault):
                listed = None
                if lists:
                    from conform.corpus.refuses import parse_refuses

                    listed = parse_refuses(text_of(stored.read(lists[0]), "", "bad-entry"), "")
                others.append(steps.declared_steps(self._own, self._settings, name, listed))
        for overlay, layer in [(None, layers.own), *layers.overlays.items()]:
            for golden in [each for each in layer if each.file(overlay) not in self._stored_names]:
                is_read = [
                    goldens.why_unread(each, golden) is None for each in (own_steps, *others)
                ]
                if any(is_read) and not is_read[0]:
                    del layer[golden]
