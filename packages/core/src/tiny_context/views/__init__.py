"""A source's document, tables, values and log summary, whatever its format, through the cache."""
