"""Wrap every node of expression.json in up to three harmless layers, and the root in one more."""

import json
import os
import random
from pathlib import Path

chance = random.Random(int(os.environ["CONFORM_SEED"]))


def wrapped(node, least=0):
    if isinstance(node, list):
        node = [node[0], *map(wrapped, node[1:])]
    for _ in range(least + chance.randrange(4)):
        node = [chance.choice(["paren", "cast", "note"]), node]
    return node


path = Path("expression.json")
path.write_text(json.dumps(wrapped(json.loads(path.read_text()), least=1)) + "\n")
