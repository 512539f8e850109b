git -c init.defaultBranch=main init -q
echo built.sh >.gitignore
echo echo hello >built.sh
