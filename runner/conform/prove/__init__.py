"""Proof about a corpus: witnesses, bug classes, mutants, the fix contract and inventories."""
