echo hello
: >"$TMPDIR/.lock"
