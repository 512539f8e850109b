"""From what was expected and what came, both whole, to the causes of the difference."""
