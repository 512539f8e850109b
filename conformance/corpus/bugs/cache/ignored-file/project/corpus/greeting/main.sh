cat "$WORD"
