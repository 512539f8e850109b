ln -s "$ROOT/corpus/greeting/golden/main.files/out.txt" out.txt
