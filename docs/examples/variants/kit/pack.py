"""pack in|out FILE: to or from frames, each a four-byte length and that many bytes."""

import sys

FRAME = 1 << 20


def main(direction, path):
    out = sys.stdout.buffer
    with open(path, "rb") as file:
        if direction == "in":
            while data := file.read(FRAME):
                out.write(len(data).to_bytes(4) + data)
        else:
            while header := file.read(4):
                out.write(file.read(int.from_bytes(header)))
