echo "$GREETING$1"
