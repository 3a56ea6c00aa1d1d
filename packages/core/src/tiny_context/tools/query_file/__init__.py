"""query_file: the passages that best answer a question."""

import os
from collections.abc import Sequence
from typing import Annotated

from tiny_context.model.context import active_call
from tiny_context.model.errors import ToolError
from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName
from tiny_context.tools.query_file.data import DEFAULT_CONTEXT, DEFAULT_RESULTS, MOST_RESULTS, MOST_WORDINGS, QueryData


@tool(
    "Search PDF, Office files, mail, archives, HTML, text, logs or code, one file or whole folders, and get the best "
    "passages quoted with their locations. Ask a whole question or keywords, in the file's language; an identifier "
    "finds its definition and callers. It matches words, so always add wordings in the terms that the file may use. "
    "Beats Read on anything long, and grep on documents. To list every occurrence, use grep or extract."
)
def query_file(
    *,
    path: Annotated[AnyPath | None, Arg("File, folder or glob", flags="PATH")] = None,
    query: Annotated[str, Arg('"Quote" exact phrases', flags="QUERY")],
    wordings: Annotated[
        Sequence[str] | None,
        Arg('2-4 other phrasings, ranked as one: for "being sued", ["legal proceedings", "litigation"]', flags="--or"),
    ] = None,
    paths: Annotated[Sequence[AnyPath] | None, Arg("Several paths", flags="-a --also")] = None,
    regex: Annotated[bool, Arg("query is a regex; ignores case", flags="-r --regex")] = False,
    max_results: Annotated[int, Arg(minimum=1, maximum=MOST_RESULTS, flags="-n --max-results")] = DEFAULT_RESULTS,
    context_lines: Annotated[
        int, Arg("Lines or sentences around a hit", minimum=0, maximum=50, flags="-c --context-lines")
    ] = DEFAULT_CONTEXT,
    by_file: Annotated[bool, Arg("Which files match: each once, with a count")] = False,
    offset: Annotated[int, Arg("Hits to skip", minimum=0)] = 0,
    encoding: EncodingName = None,
) -> Draft[QueryData]:
    """Find the passages that answer a question."""
    from tiny_context.inputs.selection import paths_argument
    from tiny_context.tools.query_file.result import Request, search
    from tiny_context.tools.query_file.text import reply

    if not query.strip() and not (regex and query):
        raise ToolError("The query is empty. Give a question or some words; for an outline, use file_map.")
    given = paths_argument(None if path is None else os.fspath(path), [os.fspath(each) for each in paths or []])
    others = [each for each in dict.fromkeys(wordings or ()) if each.strip() and each != query]
    if len(others) > MOST_WORDINGS:
        active_call().notes.append(Note(Code.ARGUMENT, f"Only the first {MOST_WORDINGS} wordings were used."))
    request = Request(given, query, others[:MOST_WORDINGS], regex, max_results, context_lines, by_file, offset)
    return reply(search(request))
