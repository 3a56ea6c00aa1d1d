"""Comparing documents word by word, and other text line by line."""
