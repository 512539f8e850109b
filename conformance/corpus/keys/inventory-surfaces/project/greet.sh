echo "hello ${GREET_NAME:-world}"
