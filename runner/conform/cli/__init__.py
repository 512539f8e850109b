"""The command line. Each command parses its options, calls one use case, and renders."""

import gc

# The imports that follow make many objects and no garbage, so looking for it only costs time.
gc.set_threshold(100_000)
