echo helo
kill -s KILL $$
