"""Searching for a question's words, in three stages: retrieve, rank, quote."""

import json
import math
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import chain, zip_longest

from tiny_context.inputs.selection import Selection
from tiny_context.model.context import active_call
from tiny_context.model.errors import UnreadableFile, UnsupportedFile
from tiny_context.model.notes import Code, Note, notes_from
from tiny_context.search.by_file import FileTally
from tiny_context.search.candidates import Candidate
from tiny_context.search.confidence import WEAK_COVERAGE, WEAK_RELEVANCE, coverage, main_headings
from tiny_context.search.fusion import fused
from tiny_context.search.index import Index
from tiny_context.search.indexing import update_index
from tiny_context.search.lookup import look_up
from tiny_context.search.quoting import quote
from tiny_context.search.ranking import Match, rank, without_earlier_copies
from tiny_context.search.results import Results, Wanted
from tiny_context.search.retrieval import Retrieval
from tiny_context.search.segments import DamagedIndex
from tiny_context.semantic.store import usable_models


def search_words(selection: Selection, scope: Sequence[str], wordings: Sequence[str], wanted: Wanted) -> Results:
    """`scope` names the index: the paths that the selection came from."""

    def attempt(*, trust_cache: bool) -> Results:
        with ExitStack() as files:
            index = Index(update_index(selection.sources, scope, files, trust_cache=trust_cache))
            results = _Search(index, wordings, wanted).run()
            _account(index, selection, results)
            return results

    try:
        return attempt(trust_cache=True)
    except DamagedIndex:
        return attempt(trust_cache=False)


class _Search:
    def __init__(self, index: Index, wordings: Sequence[str], wanted: Wanted) -> None:
        self._index, self._wanted = index, wanted
        self._retrievals = [Retrieval(index, look_up(index, each, wanted.offset + wanted.most)) for each in wordings]
        self._results = Results()
        self._relevance = -math.inf

    def run(self) -> Results:
        results, lookups = self._results, [each.lookup for each in self._retrievals]
        results.missing = [word for lookup in lookups for word in lookup.missing]
        results.cut_short = any(lookup.query.cut_short for lookup in lookups)
        if self._wanted.by_file:
            self._list_files()
        else:
            self._list_passages()
        return results

    def _list_passages(self) -> None:
        results, first, *others = self._results, *self._retrievals
        results.total = len(set(first.scores).union(*(each.scores for each in others)) if others else first.scores)
        results.total += max(sum(scan.kinds.total() for scan in each.lookup.scans) for each in self._retrievals)
        tiers = zip_longest(*(each.tiers() for each in self._retrievals), fillvalue=[])
        best, covered = self._rank_first(next(tiers))
        results.is_weak = covered < WEAK_COVERAGE and self._relevance < WEAK_RELEVANCE
        later = without_earlier_copies(best, (self._rank(tier)[0] for tier in tiers))
        quote(self._index, chain([best], later), results, self._wanted)
        if results.is_weak and not self._wanted.offset and (best or len(self._index.facts) == 1):
            position = best[0].file.position if best else next(iter(self._index.facts))
            with suppress(UnreadableFile):
                results.headings = main_headings(self._index.document(position))

    def _list_files(self) -> None:
        results, wanted, tally = self._results, self._wanted, FileTally(self._retrievals)
        positions = tally.ranked()
        shown = positions[wanted.offset : wanted.offset + wanted.most]
        best = [match for position in shown for match in tally.best_match(position, lambda tier: self._rank(tier)[0])]
        quote(self._index, iter([best]), results, wanted._replace(offset=0, keep_weak=True))
        results.by_file = {self._index.sources[position].name: tally.counts[position] for position in positions}
        results.total, results.is_weak = tally.counts.total(), tally.is_partial

    def _rank_first(self, candidates: Sequence[list[Candidate]]) -> tuple[list[Match], float]:
        """The best candidates, with a model if there is one that suits them."""
        rankings = self._rankings(candidates)
        if not (models := usable_models() if active_call().context.ranks_by_meaning else []):
            return _as_one(rankings)
        from tiny_context.search.meaning import Meaning, model_for
        from tiny_context.semantic.networks import BrokenModel

        if model := model_for(models, self._index, self._retrievals[0].query, rankings[0][0]):
            meaning = Meaning(self._index, model, len(rankings))
            try:
                rankings = [
                    (meaning.rerank(retrieval, own, matches), covered)
                    for retrieval, own, (matches, covered) in zip(self._retrievals, candidates, rankings, strict=True)
                ]
                self._results.method, self._relevance = meaning.note, meaning.relevance
            except BrokenModel:
                mend = f"Mend it with: tiny-context models install {model.name}"
                self._results.method = Note(Code.METHOD, f"The model is damaged, so only words were matched. {mend}")
        return _as_one(rankings)

    def _rank(self, candidates: Sequence[list[Candidate]]) -> tuple[list[Match], float]:
        """Each wording's candidates as one list of matches, with how much of a wording the best of them hold."""
        return _as_one(self._rankings(candidates))

    def _rankings(self, candidates: Sequence[list[Candidate]]) -> list[tuple[list[Match], float]]:
        rankings = []
        for retrieval, own in zip(self._retrievals, candidates, strict=True):
            matches = rank(retrieval.query, retrieval.weights, own)
            rankings.append((matches, coverage(retrieval, matches)))
        return rankings


def _as_one(rankings: list[tuple[list[Match], float]]) -> tuple[list[Match], float]:
    return (fused(rankings), max(covered for _, covered in rankings)) if len(rankings) > 1 else rankings[0]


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
