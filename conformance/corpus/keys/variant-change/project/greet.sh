echo "hello ${1:-${NAME:-$(grep -v "^#" name.txt)}}"
