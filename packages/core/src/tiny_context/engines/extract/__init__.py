"""Pulling values out of files: by pattern, by kind, with jq, or with a saved profile."""
