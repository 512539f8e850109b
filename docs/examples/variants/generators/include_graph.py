"""Write an include graph, with diamonds and cycles, and the files that main.txt reaches.

The answer is chosen first and the graph is built to fit it, so nothing here searches a graph.
"""

import os
import random
from pathlib import Path

chance = random.Random(int(os.environ["CONFORM_SEED"]))
names = [f"part{number}.txt" for number in range(10)]
reached = chance.sample(names, chance.randint(4, 8))

includes = {name: [] for name in ["main.txt", *names]}
for index, name in enumerate(reached):
    includes[chance.choice(["main.txt", *reached[:index]])].append(name)
# Any file may also include one that is reached already: that reaches nothing new.
for name in chance.choices(names, k=8):
    includes[name].append(chance.choice(reached))

for name, targets in includes.items():
    Path(name).write_text("".join(f"include {target}\n" for target in targets))
answer = "".join(f"{name}\n" for name in sorted(reached))
Path(os.environ["CONFORM_GOLDEN"], "deps.stdout").write_text(answer)
