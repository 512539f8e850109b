echo '# generated' >>main.sh
exit 1
