: >"$TMPDIR/litter"
echo "hello ${NAME:-world}${http_proxy:+, by proxy}"
