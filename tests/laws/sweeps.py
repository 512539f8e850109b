"""Law 5. In a sweep, a planted difference is always a hit, and two equal sides never give one."""

import tomllib

import tomli_w
from hypothesis import strategies as st

from conform.common.damage import OF_TEXT
from laws.projects import project_of, text_of

STEPS = {
    "a start for each": {"args": "{file}"},
    "a line for each": {"shell": '"$CONFORM_SUBJECT" {file} | cat'},
    "a batch": {
        "shell": 'for f in {files}; do "$CONFORM_SUBJECT" "$f" 2>&1 | sed "s|^|$f: |"; echo "$f: $?"; done'
    },
}
KINDS = (*OF_TEXT, "crash", "traceback", "status", "noise", "litter", "crlf", "no-newline")


def check(cases, data, program=None):
    with project_of([], program) as project:
        how = data.draw(st.sampled_from(list(STEPS)))
        step = {"name": "check", "exit": [0, 1]} | STEPS[how]
        sweep = {"name": "s", "projects": "code/*", "match": "**/*.x", "step": [step]}
        config = tomllib.loads(project.read("conform.toml").decode())
        project.config(tomli_w.dumps(config | {"sweep": [sweep]}))
        names = {}
        for case in cases:
            folder, leaf = data.draw(st.sampled_from(["p/", "q/", "q/in/"])), f"{case.name}.x"
            names[case.name] = folder + data.draw(st.sampled_from(["", "-", "a b "])) + leaf
            project.write(f"code/{names[case.name]}", text_of(case.program).encode())
        base = ("--base-command", f"{project.root}/reference/tool")
        equal = project.conform("sweep", *base)
        assert (equal.exit, equal.statuses) == (0, {}), "two equal sides give a hit"
        planted = data.draw(st.sampled_from(cases))
        # In a batch, a written file is no one input's, and `sed` hides a lost newline.
        kinds = [k for k in KINDS if how != "a batch" or k not in ("litter", "no-newline")]
        kind, side = (
            data.draw(st.sampled_from(kinds)),
            data.draw(st.sampled_from(["src", "reference"])),
        )
        # The last line of such a program varies by itself, so no difference in it can repeat.
        if kind == "no-newline" and {"pid", "time"} & set(planted.program):
            kind = "drop"
        project.write(f"{side}/damage", f"{planted.name} all {kind}\n")
        differing = project.conform("sweep", *base)
        assert (differing.exit, list(differing.statuses)) == (1, [names[planted.name]]), (
            f"{kind} on {side}, in {how}, is not the one hit"
        )
