echo '{"greetings": true}'
