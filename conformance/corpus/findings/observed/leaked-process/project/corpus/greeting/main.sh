echo hello
sleep 60 &
