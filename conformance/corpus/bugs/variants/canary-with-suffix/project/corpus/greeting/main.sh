case ${1-} in ../*) : >"$1.txt" ;; esac
echo hello
