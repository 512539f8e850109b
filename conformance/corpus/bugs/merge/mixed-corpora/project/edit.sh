echo echo hi >corpus/greeting/main.sh
echo hi >corpus/greeting/golden/main.stdout
