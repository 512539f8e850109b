"""Making a program out of a command, and reaching a shell."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence

from conform.system.environment import search_path

SUFFIXES = ("",)
"""What the name of a program ends in."""
_READ_MASK = (
    "[ -r /proc/$$/status ] && while read conform_key conform_mask; "
    'do [ "$conform_key" = SigIgn: ] && break; done </proc/$$/status'
)
_MOST_ARGUMENT_BYTES = 120_000
"""Linux takes little more in one argument."""


def write_program(path: str, command: Sequence[str]) -> str:
    return _write_script(path, f'exec {shlex.join(command)} "$@"')


def write_stand_in(path: str, program: str, interpreter: str, original: str) -> str:
    """A script that starts a program, by itself and also when that interpreter is given it.

    A test that imports it as a module gets the `original`, if there is one.
    """
    import json

    name, quoted = os.path.basename(interpreter), json.dumps(program)
    text, module = f'exec {shlex.quote(program)} "$@"', json.dumps(original)
    # To the interpreter, the shell's line is a string and a comment.
    if name.startswith(("python", "pypy")):
        start = f"os.execv({quoted}, [{quoted}, *sys.argv[1:]])"
        if original:
            load = f"exec(compile(open({module}, 'rb').read(), {module}, 'exec'))"
            start = f"if __name__ == '__main__': {start}\n{load}"
        text = f"''':'\n{text}\n'''\nimport os, sys\n{start}"
    elif name in ("node", "nodejs"):
        ran = f'c.spawnSync({quoted}, process.argv.slice(2), {{stdio: "inherit"}})'
        end = "r.signal ? process.kill(process.pid, r.signal) : process.exit(r.status)"
        start = f'import("node:child_process").then((c) => {{ const r = {ran}; {end}; }});'
        if original:
            is_required = 'typeof require === "function" && require.main !== module'
            start = f"if ({is_required}) module.exports = require({module}); else {start}"
        text = f'":" //; {text}\n{start}'
    return _write_script(path, text)


def write_launcher(
    path: str, before: Sequence[str], after: Sequence[str], search_paths: Mapping[str, str]
) -> str:
    """These are the arguments of launcher.py, before and from its variables on."""
    return _write_script(path, _keeping(search_paths) + _exact_launcher(before, after))


def _exact_launcher(before: Sequence[str], after: Sequence[str]) -> str:
    python = [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "launcher.py")]
    # Python may set LC_CTYPE as it starts, so the launcher is told what that was.
    known = '"$conform_mask" ${LC_CTYPE+"LC_CTYPE=$LC_CTYPE"}'
    start = f'exec {shlex.join([*python, *before])} {known} {shlex.join(after)} "$@"'
    return f"{{ {_READ_MASK}; {start}; }}"


def _keeping(search_paths: Mapping[str, str]) -> str:
    """Lines that put the subject's own folders back in front, where a script has replaced them."""
    lines = []
    for name, folders in search_paths.items():
        own = shlex.quote(folders)
        restore = f'export {name}={own}"${{{name}:+:${name}}}"'
        lines.append(f'case ":${name}:" in *:{own}:*) ;; *) {restore};; esac\n')
    return "".join(lines)


def write_quick_launcher(
    path: str, before: Sequence[str], after: Sequence[str], search_paths: Mapping[str, str]
) -> str:
    """It starts no Python, and only logs `started` and the status that it `ended` with."""
    variables, command = after[: after.index("--")], after[after.index("--") + 1 :]
    if not all(re.fullmatch(r"[A-Za-z_]\w*(=.*)?", one, re.ASCII | re.DOTALL) for one in variables):
        return write_launcher(path, before, after, search_paths)
    event = shlex.quote("/".join(before))
    lines = [
        f"{{ true >{event}-started-0-$$; }} 2>/dev/null || {_exact_launcher(before, after)}",
        *(f"{'export' if '=' in one else 'unset'} {shlex.quote(one)}" for one in variables),
        f'{shlex.join(command)} "$@"',
        "set -- $?",
        f"{{ true >{event}-ended-$1-$$; }} 2>/dev/null",
        "exit $1",
    ]
    os.makedirs(before[0], exist_ok=True)
    return _write_script(path, _keeping(search_paths) + "\n".join(lines))


def _write_script(path: str, text: str) -> str:
    with open(path, "wb") as file:
        file.write(os.fsencode(f"#!/bin/sh\n{text}\n"))
    os.chmod(path, 0o755)
    return path


def shell_folders(name: str) -> list[str]:
    return ["/bin" if name == "sh" else search_path()]


def script_arguments(shell: str, script: str, path: str) -> list[str]:
    if len(data := os.fsencode(script)) <= _MOST_ARGUMENT_BYTES:
        return ["-c", script]
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(data)
    return [path]
