echo 'panic: no greeting'
