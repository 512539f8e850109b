echo "main.sh:1: E1"; echo "main.sh:2: E2"; echo "main.sh:2: E3"; exit 1
