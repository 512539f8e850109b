echo E3
exit 1
