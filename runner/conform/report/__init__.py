r"""Results to text, JSON, JUnit, GitHub and HTML. Text is escaped and cut short only here.

Every report agrees with the exit status, even after a failed build or a signal. With `-` for a
file, the console's lines go to standard error. In JUnit, gaps and skips are `skipped`, and past 8
MiB of detail failures keep only a headline. The page loads nothing else, and with scripts off lacks
only its search and its table. It has 4,000 lines of a diff, and of a line past 2,000 characters
what is near a change.

On GitHub, conform writes up to ten annotations and a summary. No text of yours can issue a workflow
command, so Markdown and pytest's output spell `##[` as `##\x5b`.
"""
