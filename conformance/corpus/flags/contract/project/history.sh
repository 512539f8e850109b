set -e
export GIT_CONFIG_NOSYSTEM=1
commit() { git add "$2" && git -c user.name=test -c user.email=test@example.com commit -qm "$1"; }
git -c init.defaultBranch=main init -q
commit "Greet" .
echo 'echo "hello world"' >greet.sh
commit "Fix the spelling" greet.sh
