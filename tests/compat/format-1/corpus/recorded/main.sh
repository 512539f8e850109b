printf 'pid %s in %s\r\n\377' $$ "$PWD"
