printf 'hello\n'
