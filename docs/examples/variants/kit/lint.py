"""lint: each `key = value` line of the *.ini files here whose value is `unsafe`."""

import os


def settings(path):
    with open(path, encoding="utf-8", newline="") as file:
        for line in file:
            line = line.rstrip("\r\n")
            if not line or line.startswith("#"):
                continue
            yield line.partition(" = ")


def main():
    for name in sorted(os.listdir()):
        if name.endswith(".ini"):
            # Settings are counted, not lines, so that a report survives a change of layout.
            for number, (key, _, value) in enumerate(settings(name), 1):
                if value == "unsafe":
                    print(f"{name}: setting {number}, {key}, is unsafe")
