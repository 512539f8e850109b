echo exit 3 >>main.sh
