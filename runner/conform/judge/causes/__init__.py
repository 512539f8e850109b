"""From what was expected and what came, both whole, to the causes of the difference.

Failures have one cause if they have the same:

- words removed and added in a line and, for a diagnostic, its level and code;
- text of a line that is added, dropped or moved, with names and numbers blanked. Three or more in a
  row, other than diagnostics, are one change;
- change of a name, or the same two numbers after the same word, where nothing else differs;
- `0x` or unit that a number gains or loses after the same word;
- distance that a diagnostic has moved;
- signs and kinds of token that come and go in a rewritten source file;
- crash message, without sizes, ids and addresses, and three innermost functions in the subject;
- finding, less the entry's name.

A name is text in quotes, a path, a word with a digit, a dot or an underscore or, in a diagnostic
with no quotes, a word of its source line. A failure may have several causes. A cause knows no
language, so brackets that change the meaning have the cause of those that do not. The review of a
bless blanks nothing but a number that only gains or loses such an affix.
"""
