"""Suites that are run by shell lines: turnt's, and cram's."""

import os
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
from conform.scaffold.adopt.survey import (
    Draft,
    Survey,
    cannot_tell,
    commands_in,
    from_source,
    suffix_of,
)
from conform.system.paths import normpath

TURNT = "turnt.toml"
CRAM_COMMAND = re.compile(r"^  \$ (.*)", re.MULTILINE)
_STREAMS = {"-": "run.stdout", "2": "run.stderr"}
_CARRIED = {"command", "output", "return_code", "default", "out_dir", "out_base", "binary"}


def cram_draft(survey: Survey) -> Draft:
    cases = [name for name in survey.candidates if (survey.wanted.match or name.endswith(".t"))]
    commands = [line for name in cases for line in CRAM_COMMAND.findall(survey.text(name))]
    survey.name_among(Counter(program for line in commands for program in commands_in(line)))
    table: dict[str, Any] = {"match": survey.glob_for(cases), "dialect": "cram"}
    if empty := [name for name in cases if not CRAM_COMMAND.search(survey.text(name))]:
        table["exclude"] = list(map(escape, empty))
        survey.lost.append(f"no command is indented by two spaces in {some(empty)}")
    if outside := [n for n in survey.files if re.search(r"TESTDIR\}?\"?/\.\.", survey.text(n))]:
        survey.lost.append(
            f"$TESTDIR/.. is used in {some(outside)}, and only $TESTDIR is copied: "
            "raise `from`, and add `with`"
        )
    for name in (each for each in survey.files if each.endswith((".cramrc", ".pryskrc"))):
        survey.lost.append(f"the options in {name} are not read")
    return Draft(table)


def turnt_drafts(survey: Survey) -> Iterator[Draft]:
    """One for each turnt.toml."""
    folders = [posixpath.dirname(n) for n in survey.files if posixpath.basename(n) == TURNT]
    readers = [_Turnt(survey, folder, folders) for folder in folders]
    survey.name_among(
        Counter(p for r in readers for env in r.envs.values() for p in commands_in(env["command"]))
    )
    return filter(None, (reader.draft() for reader in readers))


class _Turnt:
    """One turnt.toml. Its environments become configurations."""

    def __init__(self, survey: Survey, folder: str, folders: list[str]) -> None:
        self._survey, self._folder, self._path = survey, folder, posixpath.join(folder, TURNT)
        self._prefix = f"{folder}/" if folder else ""
        self._inner = [
            each[len(self._prefix) :]
            for each in folders
            if each != folder and each.startswith(self._prefix)
        ]
        try:
            config = tomllib.loads(survey.text(self._path).removeprefix("\ufeff"))
            envs = msgspec.convert(config.get("envs", {"": config}), dict[str, dict[str, Any]])
            for env in envs.values():
                msgspec.convert(env, _Environment)
        except ValueError as error:
            raise cannot_tell(f"{self._path} cannot be read: {error}", "correct it") from None
        self.envs = {
            name: env for name, env in envs.items() if env.get("default", True) and "command" in env
        }
        if others := sorted(envs.keys() - self.envs.keys()):
            survey.lost.append(
                f"{self._path}: the environments {some(others)} are not run by default"
            )
        for key in sorted({key for env in self.envs.values() for key in env} - _CARRIED):
            survey.lost.append(f"{self._path}: `{key}` has no counterpart")

    def _goldens(self, env: dict[str, Any]) -> dict[str, str]:
        outputs = env.get("output", {"out": "-"}).items()
        place = posixpath.normpath(f"{env.get('out_dir', '.')}/{{stem}}")
        return {
            _STREAMS.get(source) or f"run.files/{_placeholders(source)}": f"{place}.{suffix}"
            for suffix, source in outputs
        }

    def _step(self, env: dict[str, Any], command: str) -> dict[str, Any]:
        """turnt starts in the folder of turnt.toml, so paths from there are made whole."""

        def whole(match: re.Match[str]) -> str:
            path = normpath(f"{self._survey.top}/{self._folder}/{match[0]}")
            is_known = os.path.exists(path) and path != f"{self._survey.top}/{self._folder}".rstrip(
                "/"
            )
            return from_source(self._survey.project, path) if is_known else match[0]

        line = re.sub(
            r"(?<![^\s<=])[\w./-]*[./][\w./-]+(?![^\s;|)])", whole, _placeholders(command)
        )
        step: dict[str, Any] = {"name": "run", "shell": line}
        step |= {"exit": env["return_code"]} if env.get("return_code") else {}
        checked = self._goldens(env)
        return step | {key[4:]: "ignore" for key in _STREAMS.values() if key not in checked}

    def _cases(self) -> list[str]:
        own = [n[len(self._prefix) :] for n in self._survey.files if n.startswith(self._prefix)]
        own = [name for name in own if not globs.matches_any(name, self._inner)]
        templates = {each for env in self.envs.values() for each in self._goldens(env).values()}

        def goldens_of(name: str) -> set[str]:
            folder, leaf = posixpath.split(name)
            values = {"stem": posixpath.splitext(leaf)[0]}
            return {
                posixpath.normpath(posixpath.join(folder, expand(t, values))) for t in templates
            } - {name}

        present, match = set(own), self._survey.wanted.match
        goldens = {each for name in own for each in goldens_of(name)}
        paired = [
            n
            for n in own
            if goldens_of(n) & present
            and n not in goldens
            and (not match or globs.names(n, [match]))
        ]
        suffixes = [suffix for suffix, _ in Counter(map(suffix_of, paired)).most_common(1)]
        cases = [name for name in own if suffix_of(name) in suffixes and name not in goldens]
        if others := [name for name in paired if name not in cases]:
            self._survey.lost.append(
                f"{self._path}: {some(others)} could be cases too; add them to `match`"
            )
        self._excluded = [
            *self._inner,
            *(escape(n) for n in own if suffix_of(n) in suffixes and n in goldens),
        ]
        claimed = {each for name in cases for each in goldens_of(name)}
        ends = tuple(template.partition("{stem}")[2] for template in templates)
        for name in (
            each
            for each in own
            if each.endswith(ends) and each not in claimed and each not in cases
        ):
            self._survey.lost.append(f"{self._prefix}{name} is the output of no case")
            end = max((each for each in ends if name.endswith(each)), key=len)
            self._excluded += [escape(name.removesuffix(end) + suffix) for suffix in suffixes]
        return cases

    def draft(self) -> Draft | None:
        if not self.envs or not (cases := self._cases()):
            self._survey.lost.append(f"{self._path}: no case has an output beside it")
            return None
        table: dict[str, Any] = {"match": self._survey.glob_for(cases)}
        table |= {"exclude": self._excluded} if self._excluded else {}
        steps = {name: [self._step(env, env["command"])] for name, env in self.envs.items()}
        goldens = {name: self._goldens(env) for name, env in self.envs.items()}
        first = next(iter(self.envs))
        if all(each == goldens[first] for each in goldens.values()):
            table["golden"] = goldens[first]
        else:
            table["golden"] = {
                f"@{name}/{key}": t for name, own in goldens.items() for key, t in own.items()
            }
        tables: dict[str, Any] = (
            {"step": steps[first]}
            if len(steps) == 1
            else {"config": [{"name": n, "step": s} for n, s in steps.items()]}
        )
        return Draft(table, tables | self._overrides(cases), self._folder)

    def _overrides(self, cases: list[str]) -> dict[str, Any]:
        """What the cases' own `ARGS:`, `RETURN:` and `CMD:` lines come to."""
        entries, used, env = dict[str, Any](), set[str](), next(iter(self.envs.values()))
        for name in cases:
            options = dict(
                reversed(
                    re.findall(
                        r"\b(ARGS|RETURN|CMD|OUT|TODO):[ \t]+(.*)",
                        self._survey.text(self._prefix + name),
                    )
                )
            )
            used |= options.keys()
            if "CMD" in options:
                entries[escape(name)] = {"step": [self._step(env, options["CMD"])]}
                self._survey.lost.append(
                    f"{self._prefix}{name}: its CMD: is copied into the group, and no longer read"
                )
            if "OUT" in options or options.get("TODO") == "true":
                self._survey.lost.append(
                    f"{self._prefix}{name}: OUT: and TODO: are not read; use `golden` or [gap]"
                )
        rules = [
            {"means": means, "pattern": rf"\b{key}:[ \t]+(?P<text>.*)"}
            for key, means in (("ARGS", "args"), ("RETURN", "exit"))
            if key in used
            and (key != "ARGS" or any("{args}" in e["command"] for e in self.envs.values()))
        ]
        return {key: value for key, value in (("annotation", rules), ("entries", entries)) if value}


class _Environment(Struct):
    command: str = ""
    output: dict[str, str] = {}
    return_code: int = 0
    out_dir: str = "."


def _placeholders(text: str) -> str:
    return (
        text.replace("{filename}", "{file}")
        .replace("{base}", "{stem}")
        .replace("{{", "{")
        .replace("}}", "}")
    )
