echo usage: ox FILE
