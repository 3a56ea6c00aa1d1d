"""Searching the formulas of workbooks. They stay out of the index, where their words would outrank the cells' own."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, islice, product
from typing import NamedTuple

from tiny_context.inputs.selection import Selection
from tiny_context.model.document import Span
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.formula_runs import FormulaRun
from tiny_context.model.locator import CellRange, Locator
from tiny_context.search.excerpts import Hit
from tiny_context.search.results import Results
from tiny_context.tables.cells.content import Position, cell_name
from tiny_context.tables.cells.formulas import CELLS, range_name
from tiny_context.tables.cells.runs import formula_of, labelled, run_line
from tiny_context.views.workbooks import formula_runs_of

_BATCH_CELLS = 20_000
_FORMULA_SYNTAX = r"^=|\w[(*!^]|\$[A-Z]"
_LEAST_PLACES = 2
"""Of the hits, those that formulas get even if the cells' own text could fill them all, and the other way round."""


class _Match(NamedTuple):
    path: str
    run: FormulaRun
    cell: Position
    formula: str
    at: int


def add_formula_hits(selection: Selection, results: Results, query: str, *, is_pattern: bool, most: int) -> None:
    """They come first for a query that is written like a formula, and otherwise after the cells' own text."""
    runs: list[tuple[str, FormulaRun]] = []
    for source in selection.sources:
        # The search of its text has listed an unreadable file already, and has seen the formulas with no saved value.
        with suppress(UnreadableFile):
            runs += [(source.name, run) for run in formula_runs_of(source) if run.values]
    if not runs:
        return
    matches = next(filter(None, _matches(runs, query, results, is_pattern=is_pattern)), [])
    hits = [_hit(*match) for match in matches[:most]]
    results.missing = [
        each for each in results.missing if not any(each.word.lower() in hit.text.lower() for hit in hits)
    ]
    results.total += len(matches)
    results.has_more |= len(results.hits) + len(matches) > most
    leads = (
        not is_pattern
        and re.search(_FORMULA_SYNTAX, query) is not None
        and _literal(query).search(hits[0].text if hits else "")
    )
    first, second = (hits, results.hits) if leads else (results.hits, hits)
    first = first[: max(most - min(len(second), _LEAST_PLACES), 1)]
    results.hits = [*first, *second][:most]


def _matches(
    runs: list[tuple[str, FormulaRun]], query: str, results: Results, *, is_pattern: bool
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
    runs: list[tuple[str, FormulaRun]], find: Callable[[str], list[Span]], *, in_every_cell: bool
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


def _hit(path: str, run: FormulaRun, cell: Position, formula: str, at: int) -> Hit:
    place = range_name(CellRange(run.top, run.left, run.bottom, run.right))
    if cell == (run.top, run.left):
        text = run_line(place, run.label, formula, run.values)
    else:
        text = f"{cell_name(cell)} {formula}, in the run {labelled(place, run.label)}"
    locator = Locator(sheet=run.sheet, range=place if cell == (run.top, run.left) else cell_name(cell))
    return Hit(path, locator, run.sheet, text, Span(0, 0), max(text.find(formula), 0) + at, mark="formula")
