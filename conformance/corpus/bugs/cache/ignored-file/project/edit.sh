echo bye >word.txt
