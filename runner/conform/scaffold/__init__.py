"""Starting points: a corpus, an entry, and JSON Schemas for editors."""
