"""validate_file: every problem that can be found in a file, each at its line and column."""

import os
from typing import Annotated

from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.validate_file.data import ValidateData


@tool(
    "Check files without reading them, e.g. after an edit: JSON, JSONL, YAML, TOML, XML and code syntax; CSV rows and "
    "quoting; local links in Markdown and HTML; encoding; optionally a JSON Schema. Gives each problem's line and "
    "column. Not a linter."
)
def validate_file(
    *,
    path: Annotated[AnyPath, Arg("File, folder or glob", flags="PATH")],
    schema: Annotated[
        AnyPath | None, Arg("Path of a JSON Schema, for each document, record or CSV row", flags="-s --schema")
    ] = None,
    offset: Annotated[int | None, Arg("Problems to skip", minimum=0)] = None,
    encoding: EncodingName = None,
) -> Draft[ValidateData]:
    """Check a file's syntax, rows, links and encoding, and test it against a JSON Schema."""
    from tiny_context.tools.validate_file.result import check
    from tiny_context.tools.validate_file.text import reply

    return reply(check(os.fspath(path), None if schema is None else os.fspath(schema)), offset or 0)
