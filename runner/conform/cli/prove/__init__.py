"""The commands that prove things about a corpus, one to a file."""
