# Print an entry.toml whose expected value is 2,048 tables deep.
keys=.a
for _ in 1 2 3 4 5 6 7 8 9 10 11; do keys=$keys$keys; done
cat <<END
[[step]]
name = "main"
args = "main.sh"
expect = [{ at = "", equals$keys = 1 }]
END
