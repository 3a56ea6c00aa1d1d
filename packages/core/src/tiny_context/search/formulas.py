"""Searching the formulas of workbooks. They stay out of the index, where their words would outrank the cells' own."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate, islice, product
from typing import NamedTuple

from tiny_context.model.document import Span
from tiny_context.model.formula_runs import FormulaRun
from tiny_context.model.locator import CellRange, Locator
from tiny_context.reply.masking import SECRET_WORD
from tiny_context.search.excerpts import FORMULA, Hit
from tiny_context.search.results import Results, Wanted
from tiny_context.sources.source import Source
from tiny_context.tables.cells.content import Position, cell_name
from tiny_context.tables.cells.formulas import CELLS, STRING, range_name
from tiny_context.tables.cells.runs import formula_of, labelled, run_line
from tiny_context.views.documents import first_part
from tiny_context.views.workbooks import formula_runs_of

_BATCH_CELLS = 20_000
_CONTEXT_CHARACTERS = 400
_FORMULA_SYNTAX = r"^=|\w[(*!^]|\$[A-Z]"
_LEAST_PLACES = 2
"""Of the hits, those that formulas get even if the cells' own text could fill them all, and the other way round."""


class _Match(NamedTuple):
    source: Source
    run: FormulaRun
    cell: Position
    formula: str
    at: int


def add_formula_hits(results: Results, query: str, wanted: Wanted, *, is_pattern: bool) -> None:
    """They come first for a query that is written like a formula, and otherwise after the cells' own text."""
    # A formula with no saved value stands in its cell's text, and was searched there.
    runs = [(source, run) for source in results.with_formulas for run in formula_runs_of(source) if run.values]
    matches = next(filter(None, _matches(runs, query, results, is_pattern=is_pattern)), [])
    if not matches:
        return
    results.total += len(matches)
    if wanted.by_file:
        _count_by_file(results, matches, wanted)
        return
    most = wanted.most
    if wanted.offset:
        # The whole list has the formulas last. A first reply only draws a few of them forward.
        matches, shown = matches[wanted.offset - results.passed :], 0 if results.has_more else most - len(results.hits)
    else:
        # A plain word that the cells hold is seldom asked of the formulas, which may name a sheet after it.
        shown = max(most // 4, 1) if results.hits and not is_pattern and query.replace(" ", "").isalpha() else most
    may_leak = cache(_may_leak)
    hits = [_hit(match, is_bare=may_leak(match.source)) for match in matches[:shown]]
    results.missing = [
        each for each in results.missing if not any(each.word.lower() in hit.text.lower() for hit in hits)
    ]
    results.is_weak &= not hits
    results.has_more_formulas = len(matches) > shown
    is_formula = hits and not is_pattern and not wanted.offset and re.search(_FORMULA_SYNTAX, query)
    leads = is_formula and _literal(query).search(hits[0].text)
    first, second = (hits, results.hits) if leads else (results.hits, hits)
    first = first[: max(most - min(len(second), _LEAST_PLACES), 1)]
    kept = [*first, *second][:most]
    results.has_more |= any(hit not in kept for hit in results.hits)
    results.has_more_formulas |= any(hit not in kept for hit in hits)
    results.hits = kept


def _count_by_file(results: Results, matches: list[_Match], wanted: Wanted) -> None:
    for match in matches:
        name = match.source.name
        if name not in results.by_file and 0 <= len(results.by_file) - wanted.offset < wanted.most:
            results.hits.append(_hit(match, is_bare=_may_leak(match.source)))
        results.by_file[name] = results.by_file.get(name, 0) + 1


def _matches(
    runs: list[tuple[Source, FormulaRun]], query: str, results: Results, *, is_pattern: bool
) -> Iterator[list[_Match]]:
    """For a pattern; or for the whole query, and failing that for its parts that are no ordinary words."""
    if is_pattern:
        from tiny_context.search.patterns import Finder

        yield _found(runs, Finder(query).spans, in_every_cell=True)
        return
    missing = {each.word.casefold() for each in results.missing}
    parts = [
        part
        for part in re.findall(r"[\w$][\w$.:!%]*(?<![.:!])", query)
        if re.search(r"[_$!]|\d\.\d", part) or (part.casefold() in missing and not part.islower())
    ]
    for texts in filter(None, [[query], parts]):
        pattern = _literal(*texts)
        names_cells = any(re.search(rf"(?<![\w.]){CELLS}", text) for text in texts)
        yield _found(runs, partial(_spans, pattern), in_every_cell=names_cells)


def _literal(*texts: str) -> re.Pattern[str]:
    """As whole words and numbers, whatever their case, their spaces and the `$` in their references."""
    choices = []
    for text in map(str.strip, texts):
        pieces = re.findall(r"[^\W\d]+|[\d.]+|[^\s$]", text) or [text]
        start = r"(?<![\w.])" if re.match(r"\$?\w", text) else ""
        end = r"(?!\w|\.\d)" if text[-1:].isalnum() else ""
        choices.append(start + r"[\s$]*".join(map(re.escape, pieces)) + end)
    return re.compile("|".join(choices), re.IGNORECASE)


def _spans(pattern: re.Pattern[str], text: str) -> list[Span]:
    return [Span(*match.span()) for match in pattern.finditer(text)]


def _found(
    runs: list[tuple[Source, FormulaRun]], find: Callable[[str], list[Span]], *, in_every_cell: bool
) -> list[_Match]:
    """The first match in each run. The formulas are searched a batch at a time, as the lines of one text."""
    found: dict[int, _Match] = {}
    cells = (
        (index, cell, " ".join(formula.at(*cell).splitlines()))
        for index, (_, run) in enumerate(runs)
        for formula in [formula_of(run)]
        for cell in islice(
            product(range(run.top, run.bottom + 1), range(run.left, run.right + 1)), None if in_every_cell else 1
        )
    )
    while batch := list(islice(cells, _BATCH_CELLS)):
        starts = list(accumulate((len(text) + 1 for *_, text in batch), initial=0))
        for span in find("\n".join(text for *_, text in batch)):
            index, cell, text = batch[line := bisect_right(starts, span.start) - 1]
            if span.end <= starts[line + 1] and index not in found:
                found[index] = _Match(*runs[index], cell, text, span.start - starts[line])
    return list(found.values())


def _may_leak(source: Source) -> bool:
    """Masking knows a password by its column's header, which a formula's line lacks."""
    return not source.is_named and bool(re.search(rf"(?i)(?:{SECRET_WORD})[\t\n]", first_part(source).text))


def _hit(match: _Match, *, is_bare: bool) -> Hit:
    source, run, cell, formula, at = match
    place = range_name(CellRange(run.top, run.left, run.bottom, run.right))
    if is_bare:
        formula = re.sub(STRING, lambda text: '"{}"'.format("*" * (len(text[0]) - 2)), formula)
    start, end = max(at - _CONTEXT_CHARACTERS, 0), at + _CONTEXT_CHARACTERS
    formula = ("…" if start else "") + formula[start:end] + ("…" if end < len(formula) else "")
    if cell != (run.top, run.left):
        text = f"{cell_name(cell)} {formula}, in the run {place if is_bare else labelled(place, run.label)}"
        place = cell_name(cell)
    else:
        text = f"{place} {formula}" if is_bare else run_line(place, run.label, formula, run.values)
    locator, match_at = Locator(sheet=run.sheet, range=place), max(text.find(formula), 0) + at - start
    return Hit(source.name, locator, run.sheet, text, Span(0, 0), match_at, mark=FORMULA)
