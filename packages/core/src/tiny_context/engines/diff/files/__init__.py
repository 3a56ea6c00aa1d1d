"""Comparing two folders or archives by file."""
