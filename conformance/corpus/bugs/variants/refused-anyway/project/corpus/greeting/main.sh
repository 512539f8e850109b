echo E1; exit 1
