"""cram and prysk files: shell commands, each with the lines that it must print."""
