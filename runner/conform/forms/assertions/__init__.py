"""`expect`, `ran`, and the other keys by which a step checks its own output."""
