"""From the paths, folders and globs that a caller gives to sources, without what must not be read."""
