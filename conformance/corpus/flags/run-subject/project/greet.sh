echo "stale"
