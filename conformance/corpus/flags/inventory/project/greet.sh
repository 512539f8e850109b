if [ "$1" = --loud ]; then echo "HELLO WORLD"; else echo "hello world"; fi
