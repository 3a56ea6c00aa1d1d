"""query_file: the passages that best answer a question."""

import os
import re
from collections.abc import Sequence
from typing import Annotated, NotRequired, TypedDict

from tiny_context.model.errors import Skipped, ToolError
from tiny_context.model.locator import LocatorData
from tiny_context.reply.page import Draft
from tiny_context.tools.declaration import ReplyData, tool
from tiny_context.tools.parameters import AnyPath, Arg, EncodingName

DEFAULT_RESULTS, MOST_RESULTS = 8, 30
DEFAULT_CONTEXT = 2


class MatchData(TypedDict):
    offset: int
    """In characters from the start of the first line, paragraph, page, slide or row that the locator names."""
    length: int


class HitData(TypedDict):
    path: str
    locator: LocatorData
    heading: str
    text: str
    """Verbatim."""
    match: MatchData
    """The best sentence or line in the text."""
    header: NotRequired[str]
    """For a table row, the header row, unless the text has it."""
    footnotes: NotRequired[list[str]]
    """Those that the best sentence or row refers to."""


class QueryData(ReplyData):
    hits: list[HitData]
    total: int
    """Passages that match."""
    skipped: list[Skipped]


@tool(
    "Search PDF, DOCX, PPTX, workbooks, HTML, text, logs or code, one file or whole folders, and get the best "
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
    from tiny_context.files.paths import absolute
    from tiny_context.files.selection import paths_argument, select
    from tiny_context.tools.query_file_text import Request, reply

    if not query.strip() and not (regex and query):
        raise ToolError("The query is empty. Give a question or some words; for an outline, use file_map.")
    given = paths_argument(None if path is None else os.fspath(path), [os.fspath(each) for each in paths or []])
    selection = select(given)
    if regex or not any(map(str.isalnum, query)):
        from tiny_context.search.patterns import search_pattern

        pattern = query if regex else re.escape(query.strip())
        results = search_pattern(selection, pattern, most=max_results, context=context_lines)
    else:
        from tiny_context.search.words import search_words

        scope = sorted({os.path.normpath(absolute(each)) for each in given})
        keep_weak = max_results > DEFAULT_RESULTS
        results = search_words(selection, scope, query, most=max_results, context=context_lines, keep_weak=keep_weak)
    return reply(Request(given, query, regex, max_results, context_lines), selection, results)
