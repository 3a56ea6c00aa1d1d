"""diff_files: what changed between two documents, tables, sets of records, folders or archives."""

import os
from typing import Annotated, Literal

from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.diff_files.data import USUAL_CHANGES, DiffData
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName


@tool(
    "Compare two files without reading either. Documents (PDF, DOCX, Markdown, code; formats may differ): changed "
    "words under their headings, and moves; reflow and renumbering don't count. CSV and workbooks: rows added, "
    "removed and changed, by cell. JSON or JSONL with key: records matched by ID. Folders and archives: by file. "
    "Logs: by template. Lock files: by package. In any tool, HEAD~1:path is a file or folder at a git revision. "
    "For a patch of tracked source, use git diff."
)
def diff_files(
    *,
    a: Annotated[AnyPath, Arg("Old file", flags="A")],
    b: Annotated[AnyPath, Arg("New file", flags="B")],
    mode: Annotated[Literal["summary", "unified", "records"], Arg(flags="-m --mode")] = "summary",
    max_hunks: Annotated[int, Arg("Changes to show", minimum=1, maximum=100, flags="-n --max-hunks")] = USUAL_CHANGES,
    key: Annotated[list[str] | None, Arg("Columns, or JSON Pointers such as /id, that identify a row")] = None,
    fields: Annotated[list[str] | None, Arg("Compare only these columns or pointers")] = None,
    ignore: Annotated[list[str] | None, Arg("Columns or pointers to leave out")] = None,
    records_path: Annotated[str | None, Arg("Pointer to the array of records")] = None,
    out: Annotated[AnyPath | None, Arg("New .jsonl, .csv or .patch file for every change")] = None,
    offset: Annotated[int | None, Arg("Changes to skip", minimum=0)] = None,
    encoding: EncodingName = None,
) -> Draft[DiffData]:
    """Compare two documents, tables, sets of JSON records, folders or archives."""
    from tiny_context.engines.diff.scope import Scope
    from tiny_context.tools.diff_files.result import Request, compared, sides, unified
    from tiny_context.tools.diff_files.text import comparison_reply, unified_reply

    scope = Scope(key or [], fields or [], ignore or [], records_path)
    old, new = sides(os.fspath(a), os.fspath(b), mode, scope)
    request = Request(old, new, mode, scope, max_hunks, offset or 0, None if out is None else os.fspath(out))
    if mode == "unified":
        return unified_reply(unified(request))
    with compared(request) as result:
        return comparison_reply(result)
