echo hello >out.txt
