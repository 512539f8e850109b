"""Checkout to Subject: the build, its identity, other revisions and patches."""
