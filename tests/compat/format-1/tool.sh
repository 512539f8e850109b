case $1 in
--version) echo "tool 1" ;;
--help) printf '  --loud\n  --debug\n' ;;
*) exec sh "$@" ;;
esac
