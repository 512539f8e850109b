echo took 5 ms
