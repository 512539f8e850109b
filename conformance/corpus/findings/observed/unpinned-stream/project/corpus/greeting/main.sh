echo hello
echo 'warning: data lost' >&2
