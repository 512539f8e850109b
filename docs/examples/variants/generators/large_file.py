"""Write 100 MB of random bytes to data.bin, a megabyte at a time."""

import os
import random

chance = random.Random(int(os.environ["CONFORM_SEED"]))
with open("data.bin", "wb") as file:
    for _ in range(100):
        file.write(chance.randbytes(1_000_000))
