"""Print a file's commonest words."""

import argparse
import os
import sys
import tomllib
from collections import Counter
from pathlib import Path

SETTINGS = {"top": "2", "fold": "no"}
"""Each comes from --set, or else TALLY_NAME, or else tally.toml, or else here."""
CODES = {"T001": "the file is missing", "T002": "the file is not UTF-8"}


def refuse(code):
    sys.exit(f"error[{code}]: {CODES[code]}")


def read_settings(assignments):
    file = Path("tally.toml")
    saved = tomllib.loads(file.read_text()) if file.exists() else {}
    variables = {name: os.environ.get(f"TALLY_{name.upper()}") for name in SETTINGS}
    given = dict(each.split("=", 1) for each in assignments)
    return SETTINGS | saved | {name: value for name, value in variables.items() if value} | given


def read_text(name):
    try:
        return Path(name).read_text(encoding="utf-8")
    except FileNotFoundError:
        refuse("T001")
    except UnicodeDecodeError:
        refuse("T002")


def main():
    parser = argparse.ArgumentParser(prog="tally", description=__doc__)
    parser.add_argument("file", nargs="?", default="words.txt")
    parser.add_argument("--lines", action="store_true", help="count lines, not words")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--list", choices=["settings", "codes"], help="list these and stop")
    options = parser.parse_args()
    if options.list:
        print(*{"settings": SETTINGS, "codes": CODES}[options.list], sep="\n")
        return
    settings, text = read_settings(options.set), read_text(options.file)
    if settings["fold"] == "yes":
        text = text.lower()
    items = text.splitlines() if options.lines else text.split()
    for item, number in Counter(items).most_common(int(settings["top"])):
        print(number, item)


main()
