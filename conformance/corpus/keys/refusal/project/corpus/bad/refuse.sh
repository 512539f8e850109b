printf 'error %s\n' "$@"
exit 1
