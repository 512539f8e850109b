cat "$CHECKOUT/language/word.txt"
