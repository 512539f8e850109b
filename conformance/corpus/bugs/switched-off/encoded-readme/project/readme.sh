printf 'method: Caf\351 manners.\n'
