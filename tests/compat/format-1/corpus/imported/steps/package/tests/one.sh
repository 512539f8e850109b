test 1 = 1 && echo 1 passed
