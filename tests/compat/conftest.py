# The frozen corpus is run from a copy, not as items of this suite.
collect_ignore = ["format-1"]
