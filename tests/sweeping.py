"""A small linter, its base, and some projects to sweep with them."""

import tomli_w

# It reports each line with `odd` in it, and then how many files it read.
# `holds WORD` searches the file as grep would, but starts no process.
LINT = """#!/bin/sh
echo "$# $*" >>{log}
holds() {{
  while read -r line || [ -n "$line" ]; do case $line in *"$1"*) return 0;; esac; done <"$f"
  return 1
}}
for f; do
  [ -f "$f" ] || {{ echo "no such file: $f" >&2; exit 2; }}
  case $f in -*) echo "unknown flag" >&2; exit 2;; esac
  {more}
  [ -f "$f" ] && holds odd && grep -an odd "$f" | while IFS=: read -r n rest; do printf '%s:%s: warning: {word} `%s`\\n' "$f" $n "$rest"; done
done
echo "read $# files"
"""


def plant(project, files, *, here="", base="", word="odd", step=None, **sweep):
    """`here` and `base` are what each side also does with a file, `$f`."""
    for side, more, said in (("tool", here, word), ("old", base, "odd")):
        project.write(side, LINT.format(log=project.root / f"../{side}.log", more=more, word=said))
    for name, text in files.items():
        project.write(f"../code/{name}", text)
    steps = step if isinstance(step, list) else [{"args": "{files}"} | (step or {})]
    steps = [{"name": f"s{number}"} | each for number, each in enumerate(steps)]
    table = {"name": "lint", "projects": "../code/*", "match": "**/*.x", "step": steps} | sweep
    config = {"format": 2, "subject": {"command": "{source}/tool"}, "sweep": [table]}
    project.config(tomli_w.dumps(config))


def many(number, folder="p"):
    return {f"{folder}/f{n:02}.x": f"line {n}\n" for n in range(number)}


def beside_base(project, *options, **keys):
    return project.conform("sweep", "--base-command", project.root / "old", *options, **keys)


def causes(ran):
    return {cause["text"]: cause["files"] for cause in ran.report["details"]["causes"]}


def listed(ran, word):
    sections = ran.report["details"]["sections"]
    return [name for title in sections if word in title.lower() for name, _ in sections[title]]


def starts(project, side):
    return project.read(f"../{side}.log").decode().splitlines()
