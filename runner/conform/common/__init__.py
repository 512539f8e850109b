"""Small helpers that know nothing of corpora."""
