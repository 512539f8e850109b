"""wrap FILE [--width=N]: its words, N to a line, or all on one line where N is 0.

The flag wins over KIT_WIDTH, and that over `width` in kit.json. Null or empty means not set.
"""

import os

DEFAULT = 4


def configured():
    if not os.path.exists("kit.json"):
        return None
    import json

    with open("kit.json", encoding="utf-8") as file:
        return json.load(file).get("width")


def main(path, flag=None):
    given = (flag and flag.removeprefix("--width="), os.environ.get("KIT_WIDTH"), configured())
    width = int(next((each for each in given if each not in (None, "")), DEFAULT))
    with open(path, encoding="utf-8") as file:
        words = file.read().split()
    width = width or len(words) or 1
    for start in range(0, len(words), width):
        print(*words[start : start + width])
