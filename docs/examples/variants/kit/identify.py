"""identify FILE: an id for a program, which blank lines, comments and line ends do not affect."""

import zlib


def main(path):
    with open(path, "rb") as file:
        lines = [line.rstrip() for line in file]
    code = [line for line in lines if line and not line.startswith(b"#")]
    print(format(zlib.crc32(b"\n".join(code)), "08x"))
