echo "helo world"
