"""Results to the console, JSON, JUnit, GitHub and HTML."""
