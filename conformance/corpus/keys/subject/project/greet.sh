if [ "$1" = --version ]; then echo "greet 1.2"; exit; fi
echo "warning: no name given" >&2
echo "hello ${NAME:-world}"
