echo hello
exec sleep 60
