echo E1
echo E2 >&2
exit 1
