"""Comparing tables and JSON records, matched by key."""
