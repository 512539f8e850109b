"""Suites that turnt runs. Each turnt.toml becomes a group, and its environments configurations."""

import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from glob import escape
from typing import Any

import msgspec
from msgspec import Struct

from conform.common import globs
from conform.common.environment import expand
from conform.common.text import some
from conform.scaffold.adopt.draft import Draft, Table
from conform.scaffold.adopt.survey import TURNT, Survey, cannot_tell, commands_in, suffix_of
from conform.scaffold.adopt.turnt_commands import Commands
from conform.system.paths import normpath

_STREAMS = {"-": "stdout", "2": "stderr"}
_CARRIED = {"command", "output", "return_code", "default", "out_dir", "out_base", "binary"}
_OPTION = re.compile(r"\b(ARGS|RETURN|CMD|OUT|TODO):\s+(.*)")
_PLAIN_WORDS = r"[\w \t./=,:+@%-]*"
"""A shell makes nothing of these but words."""
_RULES: dict[str, Table] = {
    "ARGS": {
        "means": "args",
        "pattern": rf"\bARGS:[ \t]+(?P<text>{_PLAIN_WORDS})$",
        "marker": r"\bARGS:(?:\s|$)",
    },
    "RETURN": {"means": "exit", "pattern": r"\bRETURN:[ \t]+(?P<text>.*)"},
    "OUT": {"means": "nothing", "pattern": r"\bOUT:(?=\S)", "marker": r"\bOUT:"},
}


class _Environment(Struct):
    command: str = ""
    output: dict[str, str] = msgspec.field(default_factory=lambda: {"out": "-"})
    """For each golden's suffix, this names the stream or the file that it is compared with."""
    return_code: int = 0
    out_dir: str = "."

    def goldens(self) -> dict[str, str]:
        place, goldens = posixpath.normpath(f"{self.out_dir}/{{stem}}"), {}
        for suffix, source in self.output.items():
            target = _STREAMS.get(source) or f"files/{_placeholders(source)}"
            goldens[f"run.{target}"] = f"{place}.{suffix}"
        return goldens

    def step(self, command: str, commands: Commands) -> Table:
        files = [source for source in self.output.values() if source not in _STREAMS]
        line = commands.shell_line(_placeholders(command, is_flat=commands.is_flat), files)
        if "|" in line:
            # turnt takes the status of a pipe's last command. A crash in one still shows.
            line = f"set +o pipefail; {line}"
        step: Table = {"name": "run", "shell": line}
        if self.return_code:
            step["exit"] = self.return_code
        for source, stream in _STREAMS.items():
            if source not in self.output.values():
                step[stream] = "ignore"
        return step


def turnt_drafts(survey: Survey) -> Iterator[Draft]:
    folders = list(map(posixpath.dirname, survey.turnt_files))
    configs = [_TurntConfig(survey, folder, folders) for folder in folders]
    lines = [env.command for config in configs for env in config.envs.values()]
    survey.name_among(Counter(program for line in lines for program in commands_in(line)))
    return filter(None, (config.draft() for config in configs))


class _TurntConfig:
    """One turnt.toml, and the files that it is for. Their names are relative to its folder."""

    def __init__(self, survey: Survey, folder: str, folders: list[str]) -> None:
        self._survey, self._folder, self._path = survey, folder, posixpath.join(folder, TURNT)
        self._prefix = f"{folder}/" if folder else ""
        self._excluded = self._below([other for other in folders if other != folder])
        files = self._below(survey.files)
        self._files = [name for name in files if not globs.matches_any(name, self._excluded)]
        self.envs = self._read_environments()
        self._templates = {path for env in self.envs.values() for path in env.goldens().values()}

    def _below(self, paths: list[str]) -> list[str]:
        return [path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix)]

    def _lose(self, what: str) -> None:
        self._survey.lost.append(f"{self._path}: {what}")

    def _read_environments(self) -> dict[str, _Environment]:
        """Only those that turnt runs by default are returned."""
        try:
            config = tomllib.loads(self._survey.text(self._path))
            tables = msgspec.convert(config.get("envs", {"": config}), dict[str, dict[str, Any]])
            envs = {name: msgspec.convert(table, _Environment) for name, table in tables.items()}
        except ValueError as error:
            raise cannot_tell(f"{self._path} cannot be read: {error}", "correct it") from None
        usual = [
            n for n, table in tables.items() if table.get("default", True) and "command" in table
        ]
        if others := sorted(tables.keys() - usual):
            self._lose(f"the environments {some(others)} are not run by default")
        for key in sorted({key for name in usual for key in tables[name]} - _CARRIED):
            self._lose(f"`{key}` has no counterpart")
        return {name: envs[name] for name in usual}

    def _goldens_of(self, *names: str) -> set[str]:
        goldens = set[str]()
        for name in names:
            folder, leaf = posixpath.split(name)
            values = {"stem": posixpath.splitext(leaf)[0]}
            paths = (posixpath.join(folder, expand(path, values)) for path in self._templates)
            goldens |= set(map(posixpath.normpath, paths)) - {name}
        return goldens

    def _cases(self) -> list[str]:
        """The cases have the commonest suffix of the files that have a golden."""
        present, goldens = set(self._files), self._goldens_of(*self._files)
        paired = [n for n in self._files if n not in goldens and self._goldens_of(n) & present]
        if match := self._survey.wanted.match:
            paired = [name for name in paired if globs.names(name, [match])]
        suffixes = [suffix for suffix, _ in Counter(map(suffix_of, paired)).most_common(1)]
        alike = [name for name in self._files if suffix_of(name) in suffixes]
        cases = [name for name in alike if name not in goldens]
        if others := [name for name in paired if suffix_of(name) not in suffixes]:
            self._lose(f"{some(others)} could be cases too; add them to `match`")
        self._excluded += [escape(name) for name in alike if name in goldens]
        self._exclude_orphans(cases, suffixes)
        return cases

    def _exclude_orphans(self, cases: list[str], suffixes: list[str]) -> None:
        """A golden whose case has gone would be an error, unless that case is excluded."""
        known = {*cases, *self._goldens_of(*cases)}
        endings = [template.partition("{stem}")[2] for template in self._templates]
        for name in self._files:
            fitting = [ending for ending in endings if name.endswith(ending)]
            if fitting and name not in known:
                self._survey.lost.append(f"{self._prefix}{name} is the output of no case")
                stem = name.removesuffix(max(fitting, key=len))
                self._excluded += [escape(stem + suffix) for suffix in suffixes]

    def draft(self) -> Draft | None:
        if not self.envs or not (cases := self._cases()):
            self._lose("no case has an output beside it")
            return None
        table: dict[str, Any] = {"match": self._survey.glob_for(cases)}
        if self._excluded:
            table["exclude"] = self._excluded
        table["golden"] = self._golden_table()
        if any("/" in name for name in cases):
            table["cwd"] = "."
        top = normpath(f"{self._survey.top}/{self._folder}")
        commands = Commands(self._survey, top, [f"{top}/{name}" for name in cases])
        configs = [
            {"name": name, "step": [env.step(self._taking_args(env.command), commands)]}
            for name, env in self.envs.items()
        ]
        tables = {"config": configs} if len(configs) > 1 else {"step": configs[0]["step"]}
        return Draft(top, table, tables | self._overrides(cases, commands), folder=self._folder)

    @property
    def _takes_args(self) -> bool:
        return any("{args}" in env.command for env in self.envs.values())

    def _taking_args(self, command: str) -> str:
        """A case's arguments need a step that takes them in each configuration."""
        return f": {{args}}; {command}" if self._takes_args and "{args}" not in command else command

    def _golden_table(self) -> dict[str, str]:
        goldens = {name: env.goldens() for name, env in self.envs.items()}
        first, *others = goldens.values()
        if all(other == first for other in others):
            return first
        return {f"@{name}/{key}": own[key] for name, own in goldens.items() for key in own}

    def _overrides(self, cases: list[str], commands: Commands) -> Table:
        """These tables say what the cases' own `ARGS:`, `RETURN:` and `CMD:` lines do."""
        entries, used = Table(), {"ARGS"} if self._takes_args else set()
        for name in cases:
            options = _OPTION.findall(self._survey.text(self._prefix + name))
            used |= {key for key, _ in options} & {"RETURN", "OUT"}
            if table := self._spelt_out(self._prefix + name, options, commands):
                entries[escape(name)] = table
        rules = [rule for key, rule in _RULES.items() if key in used]
        if entries and rules:
            return {"entries": {"**": {"annotation": rules}, **entries}}
        return {key: value for key, value in (("annotation", rules), ("entries", entries)) if value}

    def _spelt_out(self, path: str, found: list[tuple[str, str]], commands: Commands) -> Table:
        """The keys of a case whose lines no annotation can read as turnt does."""
        # Of two lines with one key, turnt takes the first.
        options, keys = dict(reversed(found)), [key for key, _ in found]
        if options.get("TODO") == "true":
            self._survey.lost.append(f"{path}: `TODO: true` is not read; use a [gap]")
        args, status = options.get("ARGS", ""), options.get("RETURN", "").strip()
        is_shell_text = self._takes_args and not re.fullmatch(_PLAIN_WORDS, args)
        is_repeated = keys.count("ARGS") > 1 or keys.count("RETURN") > 1
        if not ("CMD" in options or is_shell_text or is_repeated) or "OUT" in options:
            return {}
        first, *others = self.envs.values()
        if others and ("CMD" not in options or any(e.output != first.output for e in others)):
            # One step cannot stand for several environments, so the marker rejects the case.
            marker = r"\b(?:ARGS|RETURN|CMD):"
            return {
                "annotation": [
                    {"means": "nothing", "pattern": rf"{marker}(?=\S)", "marker": marker}
                ]
            }
        self._survey.lost.append(
            f"{path}: its options are copied into the group, and no longer read"
        )
        command = options.get("CMD", first.command)
        step = first.step(
            command.replace("{args}", args.replace("{", "{{").replace("}", "}}")), commands
        )
        if status.isdecimal():
            step["exit"] = int(status)
        table = {"step": [step], "annotation": []}
        return table | {"configs": list(self.envs)} if others else table


def _placeholders(text: str, *, is_flat: bool = True) -> str:
    """`{base}` has no folder, and `{stem}` has one where steps start above their cases."""
    base = "{stem}" if is_flat else '"$(basename {stem})"'
    text = text.replace("{filename}", "{file}").replace("{base}", base)
    return text.replace("{{", "{").replace("}}", "}")
