git -c init.defaultBranch=main init -q
echo word.txt >.gitignore
echo hello >word.txt
