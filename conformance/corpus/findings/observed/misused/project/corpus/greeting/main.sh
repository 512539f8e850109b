echo 'usage: greet [--invalid-ok] NAME'
exit 1
