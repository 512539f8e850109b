echo "name?"
read -r name
echo "hello $name"
if read -r _; then echo "more input"; else echo "end of input"; fi
