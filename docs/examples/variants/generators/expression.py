"""Write a random expression.json. Its value is left to an oracle."""

import json
import os
import random
from pathlib import Path

chance = random.Random(int(os.environ["CONFORM_SEED"]))


def tree(depth):
    if not depth:
        return chance.randint(-99, 99)
    return [chance.choice(["add", "sub", "mul"]), tree(depth - 1), tree(chance.randrange(depth))]


Path("expression.json").write_text(json.dumps(tree(4)) + "\n")
