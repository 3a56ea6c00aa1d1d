"""What query_file is asked, and what its engine finds."""

import os
import re
from typing import Any, NamedTuple

from tiny_context.inputs.selection import Selection, select
from tiny_context.model.context import hint
from tiny_context.search.results import Results, Wanted
from tiny_context.sources.roots import absolute
from tiny_context.tools.query_file.data import DEFAULT_CONTEXT, DEFAULT_RESULTS


class Request(NamedTuple):
    paths: list[str]
    query: str
    wordings: list[str]
    regex: bool
    max_results: int
    context_lines: int
    by_file: bool
    offset: int

    @property
    def path_arguments(self) -> dict[str, Any]:
        return {"path": self.paths[0], "paths": self.paths[1:] or None}

    def again(self, **changes: Any) -> str:
        context = None if self.context_lines == DEFAULT_CONTEXT else self.context_lines
        optional = {"wordings": self.wordings, "regex": self.regex, "by_file": self.by_file, "offset": self.offset}
        given = {name: value for name, value in optional.items() if value}
        arguments = {"query": self.query, **given, "context_lines": context} | changes
        return hint("query_file", **self.path_arguments, **arguments)


class Result(NamedTuple):
    request: Request
    selection: Selection
    found: Results


def search(request: Request) -> Result:
    selection = select(request.paths, enter_archives=True)
    query, most, offset = request.query, request.max_results, request.offset
    wanted = Wanted(
        most, offset, request.context_lines, request.by_file, keep_weak=most > DEFAULT_RESULTS or offset > 0
    )
    wordings = [query, *request.wordings]
    if request.regex or not any(map(str.isalnum, query)):
        from tiny_context.search.patterns import search_pattern

        patterns = wordings if request.regex else [re.escape(each.strip()) for each in wordings]
        pattern = "|".join(f"(?:{each})" for each in patterns) if request.wordings else patterns[0]
        found = search_pattern(selection, pattern, wanted)
    else:
        from tiny_context.search.pipeline import search_words

        scope = sorted({os.path.normpath(absolute(each)) for each in request.paths})
        found = search_words(selection, scope, [each for each in wordings if any(map(str.isalnum, each))], wanted)
    if found.with_formulas:
        from tiny_context.search.formulas import add_formula_hits

        add_formula_hits(found, query, wanted, is_pattern=request.regex)
    return Result(request, selection, found)
