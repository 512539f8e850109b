digest=$("$CONFORM_SUBJECT" run --bless | sed -n 's/.*--accept \([0-9a-f][0-9a-f]*\).*/\1/p')
exec "$CONFORM_SUBJECT" run --bless $(sed "s/DIGEST/$digest/" options)
