name=$(cat ../names/name.txt 2>/dev/null)
echo "hello ${1:-${name:-world}}"
