"""Searching for a question's words, in three stages: retrieve, rank, quote."""

import json
from collections.abc import Sequence
from contextlib import ExitStack

from tiny_context.inputs.selection import Selection
from tiny_context.model.errors import UnsupportedFile
from tiny_context.model.notes import notes_from
from tiny_context.search.index import Index
from tiny_context.search.indexing import update_index
from tiny_context.search.other_forms import with_numbers_as_written
from tiny_context.search.query import parse_query
from tiny_context.search.quoting import quote
from tiny_context.search.ranking import rank
from tiny_context.search.results import Results
from tiny_context.search.retrieval import retrieve
from tiny_context.search.segments import DamagedIndex


def search_words(
    selection: Selection, scope: Sequence[str], text: str, *, most: int, context: int, keep_weak: bool
) -> Results:
    """`scope` names the index: the paths that the selection came from."""

    def attempt(*, trust_cache: bool) -> Results:
        with ExitStack() as files:
            index = Index(update_index(selection.sources, scope, files, trust_cache=trust_cache))
            results = Results()
            query = parse_query(with_numbers_as_written(index, text), index.languages)
            retrieved = retrieve(index, query)
            results.total, results.missing, results.cut_short = retrieved.total, retrieved.missing, query.cut_short
            results.has_more = retrieved.total > len(retrieved.candidates)
            matches = rank(query, retrieved.weights, retrieved.candidates)
            quote(index, matches, results, most, context, keep_weak=keep_weak)
            _account(index, selection, results)
            return results

    try:
        return attempt(trust_cache=True)
    except DamagedIndex:
        return attempt(trust_cache=False)


def _account(index: Index, selection: Selection, results: Results) -> None:
    for position, source in enumerate(selection.sources):
        if position in index.errors:
            selection.skip(source.name, index.errors[position])
        elif (facts := index.facts[position]).unsupported:
            selection.skip(source.name, UnsupportedFile(source.name, facts.unsupported))
        else:
            results.files += 1
            results.with_formulas += [source] if facts.has_formulas else []
            results.raw_tokens += facts.tokens
            if facts.notes and (source.size or not selection.is_batch):
                results.notes[source.name] = notes_from(json.loads(facts.notes))
    results.total = max(results.total, len(results.hits) + results.has_more)
