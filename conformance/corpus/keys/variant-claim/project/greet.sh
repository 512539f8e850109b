if [ "$1" = --bad ]; then echo "error E1"; exit 1; fi
echo "hello ${1:-${NAME:-world}}"
