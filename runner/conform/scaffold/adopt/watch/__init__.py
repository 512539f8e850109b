"""Learning a suite from its own runner: what it starts, and what it compares that with."""
