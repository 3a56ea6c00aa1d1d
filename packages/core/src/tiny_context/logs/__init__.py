"""Logs as records and templates.

A file's layout is learned from its first lines (`layouts`), and its text is cut into chunks (`files`). A pass over
them (`passes`) gathers lines into records (`records`) and gives each a template (`matching`), for a summary
(`counting`, `analysis`) or a table (`rows`). Whatever touches every line works on a batch at a time, inside the
standard library's C code; Python looks closely only at lines of a new shape.
"""

from tiny_context.sources.source import Source


def reads_as_log(source: Source) -> bool:
    """Whether a file's table is its log records. For JSON lines, only when the records are plainly a log's."""
    if not source.format.value_per_line:
        return source.format.is_log or source.format.is_plain
    from tiny_context.logs.structured import holds_log_records

    codec, bom, _ = source.encoding
    return holds_log_records(source.head[bom:].decode(codec, "replace").split("\n")[:200])
