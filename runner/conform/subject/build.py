"""From a checkout to a program that is known to come from it.

`build` runs once, in `source` and with your environment. With no `build`, a program that git
ignores may be stale, and is refused; write `build = []` if other means build it.

An interpreter silently falls back on an installed package, so give it an `origin`. conform asks
that again wherever a step's `env` or files could change the answer.

conform starts the program that your shell would find in the checkout. It follows pyenv, asdf and
mise shims, rustup's toolchain file and `pip install --user`, and asks cargo where its binary is.

`--subject-command` and `--base-command` skip the build and `origin`, and leave out the variables of
`env` that hold `{source}`. Their paths start at your current folder.
"""

import os
import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from conform.common import environment
from conform.common.files import is_inside
from conform.common.text import plain, shell_line, visible
from conform.model.findings import Output, fault
from conform.model.layout import CONFIG
from conform.model.schema.files import SubjectSpec
from conform.model.schema.values import Command, Variables, Words
from conform.model.subject import Identity, Subject
from conform.subject import build_folder, cargo
from conform.subject.environment import user_environment
from conform.subject.files import before_glob, named_paths
from conform.subject.git.status import ignored_among
from conform.subject.source import Source
from conform.subject.toolchain import pinned
from conform.system.commands import Completed, run_command
from conform.system.environment import private_folders
from conform.system.paths import abspath, joinpath, realpath, slashed, temporary_directory
from conform.system.programs import find_program


def source_of(spec: SubjectSpec, root: str) -> str:
    source = realpath(joinpath(root, spec.source))
    if not os.path.isdir(source):
        raise fault("bad-config", f"the subject's source {source} is not a folder", CONFIG)
    return source


def with_command(spec: SubjectSpec, command: Sequence[str]) -> SubjectSpec:
    """The spec of another program that takes the subject's place, and needs no build."""
    # Steps run in a scratch folder, so paths relative to the user's folder become absolute.
    words = [
        abspath(word)
        if "/" in slashed(word) and "{" not in word and (index == 0 or os.path.exists(word))
        else word
        for index, word in enumerate(command)
    ]
    # A variable that leads to the checkout would have the other program run the checkout's code.
    env = Variables({name: text for name, text in spec.env.items() if "{source}" not in text})
    return replace(spec, command=Command(words), env=env, build=(), origin=Words(), installed=True)


def standing_in(subject: Subject, original: SubjectSpec) -> Subject:
    """Make a stand-in's own paths read as the real subject's would.

    Many programs print their own path, which must not pass for a difference in behaviour.
    """
    pairs = zip(subject.argv(""), original.command, strict=False)
    aliases = tuple(
        (os.fsencode(ours), os.fsencode(theirs.replace("{source}", "[SOURCE]")))
        for ours, theirs in pairs
        if theirs.startswith("{source}/") and os.path.isabs(ours)
    )
    return replace(subject, aliases=aliases)


def build(spec: SubjectSpec, source: str, root: str) -> list[str]:
    """Run the build. Returns the programs that cargo made, if it uses cargo."""
    values, made = environment.placeholders(source, root), []
    build_folder.start_afresh_if_stale(spec, source)
    for command in spec.build or ():
        words = [environment.expand(word, values) for word in command]
        asked = cargo.with_messages(words)
        ran = run_command(asked, source, user_environment(), watched=True)
        if ran.status:
            message = f"the build `{shell_line(words)}` failed with status {ran.status}"
            streams = (ran.stdout, ran.stderr) if asked == words else (ran.stderr,)
            detail = tuple(Output(each, 100) for each in streams if each)
            raise fault("build-failed", message, detail=detail, help=_build_advice(spec, words))
        made += cargo.programs_in(ran.stdout) if words[0].endswith("cargo") else []
    if made:
        cargo.remember(source, spec.build or (), made)
    return made


def require_a_build(subject: Subject, ignored: Sequence[str]) -> None:
    """With no `build`, a program that git ignores may be older than its source."""
    named = {subject.program, *named_paths(subject.spec.command, subject.placeholders)}
    # An interpreter starts a folder by one of these.
    named |= {f"{path}/{name}" for path in named for name in ("__main__.py", "index.js")}
    named.update(subject.origin_paths)
    packages = [os.path.dirname(path) for path in subject.origin_paths if path.endswith(".py")]
    for path in (path for path in ignored if path.endswith((".so", ".pyd"))):
        if any(is_inside(path, package) for package in packages):
            named.add(path)
    files = [path for path in sorted(named) if os.path.isfile(path) and not _is_interpreter(path)]
    for path in ignored_among(
        subject.source, [*files, *map(realpath, filter(os.path.islink, files))]
    ):
        message = f"git ignores {path.removeprefix(f'{subject.source}/')}, and no `build` makes it"
        raise fault("not-built", message, CONFIG)


def _is_interpreter(path: str) -> bool:
    """Whether it is that of a virtual environment."""
    folder, name = os.path.split(path)
    return name.startswith(("python", "pypy")) and os.path.exists(f"{folder}/../pyvenv.cfg")


def _build_advice(spec: SubjectSpec, words: list[str]) -> str:
    if len(words) == 1 and len(spec.build or ()) > 1:
        return 'fix the build; it is a list of commands, so one is written [["make", "all"]]'
    if any(word in ("&&", "|", ";", ">") or "*" in word for word in words):
        return 'fix the build; no shell runs, unless you ask for one: [["sh", "-c", "..."]]'
    return ""


def identify(spec: SubjectSpec, source: Source, root: str) -> Identity:
    values, status = environment.placeholders(source.folder, root), source.status
    return Identity(
        command=tuple(visible(environment.expand(word, values)) for word in spec.command),
        commit=status.commit if status else "",
        dirty=source.dirty,
        installed=spec.installed,
        git_error=visible(status.error) if status else "",
    )


def resolve(
    spec: SubjectSpec,
    source: str,
    root: str,
    pass_env: Sequence[str],
    identity: Identity,
    made: Sequence[str] = (),
) -> Subject:
    """Find the built program, check that it comes from `source`, and ask for its version.

    `made` is what cargo has built.
    """
    values = environment.placeholders(source, root)
    fixed = environment.fixed_environment(pass_env)
    own = {name: environment.expand(text, values) for name, text in spec.env.items()}
    path = (fixed | own)["PATH"]
    named = environment.expand(spec.command[0], values)
    original, name = spec, named
    if made:
        name = _program_from_cargo(spec, named, made, source, path)
        arguments = (_argument_from_cargo(word, made, values) for word in spec.command[1:])
        spec = replace(spec, command=Command([spec.command[0], *arguments]))
    found = find_program(name, path, root)
    if found is None:
        lack = "is not an executable file" if "/" in name else "is not on PATH"
        raise fault("subject-missing", f"the program {name} {lack}", CONFIG)
    _check_named_files(spec, values)
    ties = [*spec.command, *(text for key, text in spec.env.items() if key != "PATH")]
    is_from_source = found in made or is_inside(found, source) or "{source}" in " ".join(ties)
    if not (spec.installed or is_from_source):
        raise fault("wrong-origin", f"PATH leads to {found}, which is not in {source}", CONFIG)
    program, toolchain = pinned(found, source, path)
    subject = Subject(spec, values, program, identity, toolchain=toolchain)
    env = fixed | toolchain | own
    paths = _origin_paths(subject, env) if spec.origin else ()
    version = _version([*subject.argv("{work}"), *spec.version], env) if spec.version else None
    identity = replace(identity, program=visible(program), version=version)
    subject = replace(subject, identity=identity, origin_paths=paths)
    return subject if name == named and spec == original else standing_in(subject, original)


def _program_from_cargo(
    spec: SubjectSpec, named: str, made: Sequence[str], source: str, path: str
) -> str:
    """A bare name is looked for in the first folder of PATH that lies in the source."""
    folders = [folder for folder in path.split(os.pathsep) if is_inside(folder, source)]
    wanted = f"{folders[0]}/{named}" if folders and "/" not in named else named
    only_cargo = wanted == named and all(
        command[0].endswith("cargo") for command in spec.build or ()
    )
    located = cargo.located(wanted, made, only_cargo=only_cargo)
    return named if located == wanted else located


def _argument_from_cargo(word: str, made: Sequence[str], values: Mapping[str, str]) -> str:
    wanted = environment.expand(word, values)
    located = cargo.located(wanted, made, only_cargo=False)
    return word if located == wanted else located


def _check_named_files(spec: SubjectSpec, values: Mapping[str, str]) -> None:
    for word in spec.command[1:]:
        if word.startswith("{source}/") and ":" not in word:
            path = before_glob(environment.expand(word, values))
            if not os.path.exists(path):
                raise fault("subject-missing", f"the subject's {path} does not exist", CONFIG)


def _version(command: list[str], env: Mapping[str, str]) -> str | None:
    """The first line, with the next that has a version number if it has none itself."""
    ran = _ask(command, env)
    first, *rest = plain(ran.output).strip().split("\n")
    numbered = [line for line in (first, *rest[:5]) if re.search(r"\d\.\d", line)]
    return None if ran.status else visible("; ".join(dict.fromkeys([first, *numbered[:1]])))


def usual_version(subject: Subject, pass_env: Sequence[str]) -> str | None:
    """What `--version` gives, for a subject that has no `version`."""
    env = environment.fixed_environment(pass_env) | subject.env("{work}")
    return _version([*subject.argv("{work}"), "--version"], env)


def _origin_paths(subject: Subject, env: Mapping[str, str]) -> tuple[str, ...]:
    """Check `origin`. Returns the real paths in its answer."""
    command, source = subject.origin_command(), subject.source
    ran = _ask(command, env)
    printed = os.fsdecode(ran.stdout).strip()
    if ran.status or not printed or "\0" in printed:
        message = f"`{shell_line(command)}` did not say where the subject comes from"
        advice = "mend what it prints, such as a dependency that is missing" if ran.status else ""
        raise fault("wrong-origin", message, CONFIG, detail=(Output(ran.output),), help=advice)
    for path in printed.splitlines():
        real = realpath(path)
        if not subject.is_own(path):
            said = f"comes from {path}, not {source}"
            if os.path.isabs(path) and is_inside(real, source):
                said = f"is the installed copy {path}"
            raise fault("wrong-origin", f"the subject {said}", CONFIG)
    return tuple(map(realpath, printed.splitlines()))


def _ask(command: list[str], env: Mapping[str, str]) -> Completed:
    """Run a command in an empty folder. In the checkout, any import would find the source."""
    with temporary_directory() as folder:
        return run_command(command, folder, {**private_folders(folder, folder), **env}, timeout=30)
