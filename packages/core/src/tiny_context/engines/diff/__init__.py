"""Comparing two files: documents by their words or lines, tables by their rows, JSON by its records."""
