"""The engine of file_map: an Outline of a file, by the views that its format offers, or of a folder."""
