"""The only code that changes an existing golden."""
