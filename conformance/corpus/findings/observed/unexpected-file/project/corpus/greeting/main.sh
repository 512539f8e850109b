cat input.txt
: >input.txt
