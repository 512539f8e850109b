printf '\033[K%s\n' "$PWD" "$CHECKOUT"
