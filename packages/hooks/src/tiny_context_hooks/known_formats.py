"""Generated from the registry of formats by scripts/write_format_lists.py."""

EXTENSIONS = (
    "md",
    "markdown",
    "mdx",
    "html",
    "htm",
    "xhtml",
    "log",
    "csv",
    "tsv",
    "tab",
    "psv",
    "jsonl",
    "ndjson",
    "pdf",
    "docx",
    "docm",
    "dotx",
    "pptx",
    "pptm",
    "ppsx",
    "potx",
    "xlsb",
    "xlsx",
    "xlsm",
    "xltx",
    "xls",
    "ods",
    "parquet",
    "pq",
)
"""Of the files that a prompt may ask about."""
SIGNATURES = (
    b"%PDF-",
    b"PK\x03\x04",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    b"PAR1",
)
"""Of the files that an agent can't read as text."""
