echo "hi from $$, bye"
