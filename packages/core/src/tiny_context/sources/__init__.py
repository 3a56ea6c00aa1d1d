"""One input as bytes or text: a file, a gzip stream, an unsaved buffer or a member of an archive. Also safe output."""
