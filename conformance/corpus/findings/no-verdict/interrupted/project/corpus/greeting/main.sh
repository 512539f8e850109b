echo hello
kill -s TERM "$RUNNER_PID"
exec sleep 60
