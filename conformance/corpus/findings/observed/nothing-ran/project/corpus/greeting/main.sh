echo '0 passed'
