"""query_file: the passages that best answer a question."""

import os
from collections.abc import Sequence
from typing import Annotated

from tiny_context.model.errors import ToolError
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.query_file.data import DEFAULT_CONTEXT, DEFAULT_RESULTS, MOST_RESULTS, QueryData


@tool(
    "Search PDF, Office files, mail, archives, HTML, text, logs or code, one file or whole folders, and get the best "
    "passages quoted with their locations. Ask a whole question or keywords, in the file's language; an identifier "
    "finds its definition and callers. Beats Read on anything long, and grep on documents or when unsure of the "
    "wording. To list every occurrence, use grep or extract."
)
def query_file(
    *,
    path: Annotated[AnyPath | None, Arg("File, folder or glob", flags="PATH")] = None,
    query: Annotated[str, Arg('"Quote" exact phrases', flags="QUERY")],
    paths: Annotated[Sequence[AnyPath] | None, Arg("Several paths", flags="-a --also")] = None,
    regex: Annotated[bool, Arg("query is a regex; ignores case", flags="-r --regex")] = False,
    max_results: Annotated[int, Arg(minimum=1, maximum=MOST_RESULTS, flags="-n --max-results")] = DEFAULT_RESULTS,
    context_lines: Annotated[
        int, Arg("Lines or sentences around a hit", minimum=0, maximum=50, flags="-c --context-lines")
    ] = DEFAULT_CONTEXT,
    encoding: EncodingName = None,
) -> Draft[QueryData]:
    """Find the passages that answer a question."""
    from tiny_context.inputs.selection import paths_argument
    from tiny_context.tools.query_file.result import Request, search
    from tiny_context.tools.query_file.text import reply

    if not query.strip() and not (regex and query):
        raise ToolError("The query is empty. Give a question or some words; for an outline, use file_map.")
    given = paths_argument(None if path is None else os.fspath(path), [os.fspath(each) for each in paths or []])
    return reply(search(Request(given, query, regex, max_results, context_lines)))
