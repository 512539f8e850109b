case $1 in
--help) echo "-l, --loud" ;;
--help-all) echo "-l, --loud; --debug" ;;
-l | --loud) echo "HELLO WORLD" ;;
*) echo "hello world" ;;
esac
