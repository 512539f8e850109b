exec "$CONFORM_SUBJECT" main.sh
