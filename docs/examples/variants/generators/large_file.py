"""Write 100 MB of seeded binary data to data.bin, a megabyte at a time."""

import os
import random

chance = random.Random(int(os.environ["CONFORM_SEED"]))
with open("data.bin", "wb") as file:
    for _ in range(100):
        file.write(bytes(chance.choices(range(128, 256), k=1000)) * 1000)
