echo "hello ${1:-${NAME:-world}}"
