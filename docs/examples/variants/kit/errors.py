class Refused(Exception):
    """A code and a message, for input that kit will not guess at."""
