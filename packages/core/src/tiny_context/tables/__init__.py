"""From cells to a table: where it lies, what its header is, and the type of each column. No file is read here."""
