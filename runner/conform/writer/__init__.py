"""The one writer. Every command changes a user's files through this folder."""
