echo hello
echo and more
