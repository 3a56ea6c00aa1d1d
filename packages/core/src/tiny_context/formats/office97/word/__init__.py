"""Word 97-2003 to DOCX, following [MS-DOC]. A position counts 16-bit units through all the stories in turn."""
