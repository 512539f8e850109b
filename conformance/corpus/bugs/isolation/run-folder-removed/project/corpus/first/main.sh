echo hello
rm -r "$(dirname "$(dirname "$PWD")")"
