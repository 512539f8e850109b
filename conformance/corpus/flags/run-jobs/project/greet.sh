echo "$PPID" >>"${0%/*}/workers.txt"
echo "hello world"
