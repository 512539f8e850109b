"""Entry and Subject to Observation: scratch copies, processes, terminals and workers."""
