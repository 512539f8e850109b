"""Annotations: answers that stand beside the lines that cause them."""
