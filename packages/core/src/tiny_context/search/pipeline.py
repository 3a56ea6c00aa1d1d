"""Searching for a question's words, in three stages: retrieve, rank, quote."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import chain, zip_longest

from tiny_context.inputs.selection import Selection
from tiny_context.model.context import active_call
from tiny_context.model.errors import UnreadableFile, UnsupportedFile
from tiny_context.model.notes import Code, Note, notes_from
from tiny_context.search.by_file import FileTally
from tiny_context.search.candidates import Candidate
from tiny_context.search.confidence import coverage, is_weak, main_headings
from tiny_context.search.fusion import Ranking, fused
from tiny_context.search.index import Index
from tiny_context.search.indexing import update_index
from tiny_context.search.lookup import look_up
from tiny_context.search.quoting import quote
from tiny_context.search.ranking import Match, rank, without_earlier_copies
from tiny_context.search.results import Results, Wanted
from tiny_context.search.retrieval import Retrieval
from tiny_context.search.segments import DamagedIndex
from tiny_context.semantic.store import usable_models
from tiny_context.views.documents import left_unsearched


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
        rankings, relevance = self._with_meaning(next(tiers))
        best = fused(rankings)
        coverages = [(each.query, covered) for each, (_, covered) in zip(self._retrievals, rankings, strict=True)]
        results.is_weak = is_weak(coverages, best, relevance)
        later = without_earlier_copies(best, map(self._rank, tiers))
        quote(self._index, chain([best], later), results, self._wanted)
        if results.is_weak and not self._wanted.offset and (best or len(self._index.facts) == 1):
            position = best[0].file.position if best else next(iter(self._index.facts))
            with suppress(UnreadableFile):
                results.headings = main_headings(self._index.document(position))

    def _list_files(self) -> None:
        results, wanted, tally = self._results, self._wanted, FileTally(self._retrievals)
        positions = tally.ranked()
        shown = positions[wanted.offset : wanted.offset + wanted.most]
        best = [match for position in shown for match in tally.best_match(position, self._rank)]
        quote(self._index, iter([best]), results, wanted._replace(offset=0, keep_weak=True))
        results.by_file = {self._index.sources[position].name: tally.counts[position] for position in positions}
        results.total, results.is_weak = tally.counts.total(), tally.is_partial

    def _with_meaning(self, candidates: Sequence[list[Candidate]]) -> tuple[list[Ranking], float | None]:
        """With a model, if one suits the candidates; and then also the most relevance that it found."""
        rankings = self._rankings(candidates)
        if not (models := usable_models() if active_call().context.ranks_by_meaning else []):
            return rankings, None
        from tiny_context.search.meaning import Meaning, model_for
        from tiny_context.semantic.networks import BrokenModel

        if not (model := model_for(models, self._index, self._retrievals[0].query, rankings[0].matches)):
            return rankings, None
        meaning = Meaning(self._index, model, len(rankings))
        try:
            reranked = [
                ranking._replace(matches=meaning.rerank(retrieval, own, ranking.matches))
                for retrieval, own, ranking in zip(self._retrievals, candidates, rankings, strict=True)
            ]
        except BrokenModel:
            mend = f"Mend it with: tiny-context models install {model.name}"
            self._results.method = Note(Code.METHOD, f"The model is damaged, so only words were matched. {mend}")
            return rankings, None
        self._results.method = meaning.note
        return reranked, meaning.relevance if meaning.note else None

    def _rank(self, candidates: Sequence[list[Candidate]]) -> list[Match]:
        return fused(self._rankings(candidates))

    def _rankings(self, candidates: Sequence[list[Candidate]]) -> list[Ranking]:
        """Of each wording's own candidates."""
        rankings = []
        for retrieval, own in zip(self._retrievals, candidates, strict=True):
            matches = rank(retrieval.query, retrieval.weights, own)
            rankings.append(Ranking(matches, coverage(retrieval, matches)))
        return rankings


def _account(index: Index, selection: Selection, results: Results) -> None:
    results.files, results.raw_tokens = len(index.facts), index.tokens
    notable = index.positions_where(
        lambda facts: facts.unsupported or facts.has_formulas or facts.notes or facts.scanned
    )
    for position in sorted({*notable, *index.errors}):
        source, facts = index.sources[position], index.facts.get(position)
        if facts is None or position in index.errors:
            selection.skip(source.name, index.errors[position])
            results.files -= facts is not None
        elif facts.unsupported:
            selection.skip(source.name, UnsupportedFile(source.name, facts.unsupported))
            results.files -= 1
        else:
            results.with_formulas += [source] if facts.has_formulas else []
            if facts.notes and (source.size or not selection.is_batch):
                results.notes[source.name] = notes_from(json.loads(facts.notes))
            results.add_notes(source.name, left_unsearched(source) if facts.scanned else [])
    if len(index.facts) < len(index.sources):
        reached = index.facts.keys() | index.errors.keys()
        results.unreached = [source.name for position, source in enumerate(index.sources) if position not in reached]
    results.total = max(results.total, len(results.hits) + results.has_more)
