"""What query_file is asked, and what its engine finds."""

import os
import re
from typing import Any, NamedTuple

from tiny_context.inputs.selection import Selection, select
from tiny_context.model.context import hint
from tiny_context.search.results import Results
from tiny_context.sources.roots import absolute
from tiny_context.tools.query_file.data import DEFAULT_CONTEXT, DEFAULT_RESULTS


class Request(NamedTuple):
    paths: list[str]
    query: str
    regex: bool
    max_results: int
    context_lines: int

    @property
    def path_arguments(self) -> dict[str, Any]:
        return {"path": self.paths[0], "paths": self.paths[1:] or None}

    def again(self, **changes: Any) -> str:
        context = None if self.context_lines == DEFAULT_CONTEXT else self.context_lines
        arguments = {"query": self.query, "regex": self.regex or None, "context_lines": context} | changes
        return hint("query_file", **self.path_arguments, **arguments)


class Result(NamedTuple):
    request: Request
    selection: Selection
    found: Results


def search(request: Request) -> Result:
    selection = select(request.paths, enter_archives=True)
    query, most, context = request.query, request.max_results, request.context_lines
    if request.regex or not any(map(str.isalnum, query)):
        from tiny_context.search.patterns import search_pattern

        pattern = query if request.regex else re.escape(query.strip())
        found = search_pattern(selection, pattern, most=most, context=context)
    else:
        from tiny_context.search.pipeline import search_words

        scope = sorted({os.path.normpath(absolute(each)) for each in request.paths})
        found = search_words(selection, scope, query, most=most, context=context, keep_weak=most > DEFAULT_RESULTS)
    if found.with_formulas:
        from tiny_context.search.formulas import add_formula_hits

        add_formula_hits(found, query, is_pattern=request.regex, most=most)
    return Result(request, selection, found)
