"""The ways in which an entry can state its answer. table.py lists them."""
