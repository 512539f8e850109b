echo hello
kill -s KILL $PPID
