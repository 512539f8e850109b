echo wrong
