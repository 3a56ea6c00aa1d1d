"""Searching for a regular expression. Hits come in reading order, since one match is as good as another."""

import time
from itertools import pairwise

import regex

from tiny_context.inputs.selection import Selection
from tiny_context.model.context import deadline, is_out_of_time
from tiny_context.model.document import Document, Span
from tiny_context.model.errors import ToolError
from tiny_context.model.limits import RUNAWAY_SECONDS
from tiny_context.search.deletions import Deletions
from tiny_context.search.excerpts import Quoter
from tiny_context.search.passages import stretch_at, stretches
from tiny_context.search.results import Results, Wanted
from tiny_context.sources.members import forget_head
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text
from tiny_context.views.documents import (
    awaits_extraction,
    first_part,
    is_streamed,
    left_unsearched,
    parts_in_time,
    raw_tokens,
)

_OVERRUN = (
    f"The regex ran past the limit of {RUNAWAY_SECONDS:g} seconds. Avoid nested repeats such as (a+)+, "
    "or search fewer files."
)


def search_pattern(selection: Selection, pattern: str, wanted: Wanted) -> Results:
    """`total` counts the lines or paragraphs that match."""
    results = Results()
    finder = Finder(pattern)
    has_advanced = False

    def search(source: Source) -> None:
        """Once time is out, only one more document is extracted, so that each call gets further than the last."""
        nonlocal has_advanced
        is_late = is_out_of_time() and awaits_extraction(source)
        if is_late and has_advanced:
            results.unreached.append(source.name)
            return
        _search_file(finder, results, selection, wanted, source)
        results.add_notes(source.name, left_unsearched(source))
        results.files += 1
        has_advanced |= is_late and not awaits_extraction(source)
        forget_head(source)

    for _ in selection.each(search, "Searching"):
        pass
    if not wanted.by_file:
        results.passed = min(len(results.hits), wanted.offset)
        del results.hits[: wanted.offset]
    results.total = max(results.total, len(results.hits) + results.has_more)
    return results


class Finder:
    """A pattern with one allowance of time for all the files. Reading them doesn't count."""

    def __init__(self, pattern: str) -> None:
        self._seconds_left = RUNAWAY_SECONDS
        try:
            with deadline(_OVERRUN):
                self._pattern = regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)
        except RecursionError as error:
            raise ToolError("The query's groups are nested too deeply for a regex. Flatten it.") from error
        except (regex.error, OverflowError) as error:
            raise ToolError(
                f"The query is not a valid regex: {error}. Escape the character with a backslash, "
                "or leave regex off to search for words."
            ) from error

    def spans(self, text: str) -> list[Span]:
        started = time.perf_counter()
        try:
            with deadline(_OVERRUN, self._seconds_left + 1):
                spans: list[Span] = []
                for match in self._pattern.finditer(text, timeout=self._seconds_left):
                    start, end = match.span()
                    # An empty match, as of a lookahead, stands for the character that it is at.
                    if text[start : max(end, start + 1)].strip("\n") and not (
                        spans and _repeats(text, spans[-1], start)
                    ):
                        spans.append(Span(start + (text[start] == "\n"), max(end, start + 1)))
                return spans
        except TimeoutError as error:
            raise ToolError(_OVERRUN) from error
        finally:
            self._seconds_left = max(self._seconds_left - (time.perf_counter() - started), 0.001)


def _repeats(text: str, earlier: Span, start: int) -> bool:
    """Whether a match is so near the last, on the same line, that any excerpt shows both."""
    return start - earlier.start < 20 and "\n" not in text[earlier.start : start + 1]


def _search_file(finder: Finder, results: Results, selection: Selection, wanted: Wanted, source: Source) -> None:
    # Source code is parsed only if it is quoted.
    is_unparsed = source.format.sketch is not None and not is_streamed(source)
    parts = [Document(text=read_text(source), notes=source.notes)] if is_unparsed else parts_in_time(source)
    for number, document in enumerate(parts):
        if not number:
            results.with_formulas += [source] if document.formulas else []
            results.raw_tokens += raw_tokens(source, document)
            if document.notes and (source.size or not selection.is_batch):
                results.notes[source.name] = document.notes
        spans, deletions = _outside_furniture(document, finder.spans(document.text)), Deletions(document)
        found = finder.spans(deletions.text) if deletions.text else []
        deleted = [Span(deletions.start + start, deletions.start + end) for start, end in found]
        if not (spans := spans + deleted):
            continue
        text = document.text + deletions.text
        lines = 1 + sum(text.find("\n", a.start, b.start) >= 0 for a, b in pairwise(spans))
        results.total += lines
        is_listed = source.name not in results.by_file and 0 <= len(results.by_file) - wanted.offset < wanted.most
        if is_unparsed and (is_listed if wanted.by_file else not results.has_more):
            document = first_part(source)
        if wanted.by_file:
            if is_listed:
                results.hits.append(Quoter(source, document, wanted.context).quote(spans[0]))
            results.by_file[source.name] = results.by_file.get(source.name, 0) + lines
            continue
        quoter = None if results.has_more else Quoter(source, document, wanted.context)
        for span in spans if quoter else ():
            if quoter and not quoter.has_quoted(span):
                if len(results.hits) == wanted.offset + wanted.most:
                    results.has_more = True
                    break
                results.hits.append(quoter.quote(span))
        unquoted = (each for each in deleted if not (quoter and quoter.has_quoted(each)))
        results.deleted_in += [
            (source.name, at) for at in sorted({deletions.block_at(each.start) for each in unquoted})
        ]


def _outside_furniture(document: Document, spans: list[Span]) -> list[Span]:
    if not document.furniture or not spans:
        return spans
    searchable = stretches(document, by_heading=False)
    return [span for span in spans if searchable and span.start in range(*stretch_at(searchable, span.start))]
