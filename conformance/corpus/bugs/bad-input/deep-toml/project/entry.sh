# Print an entry.toml whose expected value is $DEPTH tables deep.
keys=
while [ ${#keys} -lt $((2 * DEPTH)) ]; do keys=$keys.a; done
cat <<END
[[step]]
name = "main"
args = "main.sh"
expect = [{ at = "", equals$keys = 1 }]
END
