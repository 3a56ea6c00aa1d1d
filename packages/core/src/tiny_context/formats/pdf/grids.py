"""A PDF's tables as Grids. One that carries on over the page is one Grid."""

import re
from dataclasses import dataclass
from itertools import takewhile

import pymupdf

from tiny_context.formats.pdf.crops import table_region
from tiny_context.formats.pdf.document import lay_out, reading_notes
from tiny_context.formats.pdf.furniture import set_margins_aside
from tiny_context.formats.pdf.group_labels import Column
from tiny_context.formats.pdf.hyphens import Speller
from tiny_context.formats.pdf.pages import Page, body_size, type_sizes
from tiny_context.formats.pdf.paragraphs import Line
from tiny_context.formats.pdf.pieces import rows_of
from tiny_context.formats.pdf.scans import note_recognised, require_scans
from tiny_context.formats.pdf.strikes import worded
from tiny_context.formats.pdf.sums import mismatches
from tiny_context.formats.pdf.table_finder import NUMBER, Table
from tiny_context.model.context import report_progress
from tiny_context.model.grid import Grid
from tiny_context.model.locator import CellRange, Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Region
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source

_MARKED_NUMBER = re.compile(r"(?!10\^)([-+−(]?[$€£¥]?\d[\d.,]*[%)]?) ?\^[\w,)]{1,5}")
_FORMULA = re.compile("[=∈→⇒\ufffd\ue000-\uf8ff]")
_CONTINUED = re.compile(r"\bcont(?:inu|'?d\b|\.)|fortsetzung|\bsuite\b|\bpage \d", re.IGNORECASE)


@dataclass
class _Found:
    table: Table
    first_page: int
    last_page: int
    above: list[str]
    """The lines above it on its first page."""
    below: int
    """How many lines follow it on its last page, footnotes aside."""
    regions: list[Region]
    repeated_headers: int = 0
    rejoined_rows: int = 0


def find_grids(pdf: pymupdf.Document, pages: list[Page], source: Source) -> list[Grid]:
    """The source gains notes on the pages that could not be searched for tables."""
    require_scans(pages, source)
    set_margins_aside(pages, body_size(list(map(type_sizes, pages))))
    for page in pages:
        _part_at_spaces(page)
    laid_out = lay_out(pages)
    found: list[_Found] = []
    for page, lines in zip(pages, laid_out, strict=True):
        report_progress(page.number, len(pages), "Finding tables")
        on_page = _tables_on(page, lines)
        if found and found[-1].last_page == page.number - 1:
            following = on_page[0] if on_page and len(on_page[0].above) < 8 else _last_row(page, found[-1].table)
            if following and _carry_on(found[-1], following):
                on_page = [each for each in on_page if each is not following]
        found += on_page
    speller = Speller(line.text for lines in laid_out for line in lines)
    kept = [each for each in found if _holds_data(each)]
    grids = [_grid(str(number), each, speller) for number, each in enumerate(kept, 1)]
    for grid, each in zip(grids, kept, strict=True):
        note_recognised(grid, pages[each.first_page - 1 : each.last_page])
    for note in reading_notes(pdf, pages):
        source.note(note)
    return grids


def _part_at_spaces(page: Page) -> None:
    """Typewritten reports line their columns up with spaces."""
    pieces = [piece for row in page.rows for piece in row]
    spaced = [piece for piece in pieces if "  " in piece.text.strip()]
    if sum("   " in piece.text.strip() for piece in spaced) > 1:
        page.rows = rows_of([piece for piece in pieces if "  " not in piece.text.strip()] + page.part(spaced))


def _tables_on(page: Page, lines: list[Line]) -> list[_Found]:
    body = [line for line in lines if line.size and not line.furniture]
    found = []
    for table in dict.fromkeys(line.table for line in body if line.table):
        others = [line for line in body if line.table is not table]
        above = [line.text for line in others if line.baseline < table.baselines[0]]
        below = sum(line.rows for line in others if line.baseline > table.bottom and line.size > 0.9 * table.size)
        found.append(_Found(table, page.number, page.number, above, below, [table_region(page, table)]))
    return found


def _last_row(page: Page, table: Table) -> _Found | None:
    """A lone row at the top of a page is no table by itself, but may end one."""
    if not page.rows or len(row := page.rows[0]) < max(len(table.columns) - 1, 2):
        return None
    columns = [Column(piece.left, piece.right) for piece in row]
    lone = Table([[piece.text.strip() for piece in row]], columns, [row[0].baseline], row[0].size, row[0].baseline)
    return _Found(lone, page.number, page.number, [], len(page.rows) - 1, [table_region(page, lone)])


def _carry_on(found: _Found, following: _Found) -> bool:
    """Add the first table of a page to the last of the page before, if it is more of the same."""
    table, more = found.table, following.table
    same_header = table.cells[0] == more.cells[0]
    places = list(range(len(table.columns))) if same_header else _matching_columns(table.columns, more.columns)
    is_introduced = any(text not in found.above and not _CONTINUED.search(text) for text in following.above)
    if not places or found.below > 3 or is_introduced:
        return False
    rows = [[""] * len(table.columns) for _ in more.cells]
    for row, cells in zip(rows, more.cells, strict=True):
        for place, cell in zip(places, cells, strict=True):
            row[place] = cell
    repeated = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(table.cells[:4], rows, strict=False))))
    if not repeated and _is_header_of(table, rows[0]):
        return False
    found.repeated_headers += bool(repeated)
    if repeated < len(rows) and _is_rest_of_last_row(table, rows[repeated]):
        table.cells[-1] = [" ".join(filter(None, pair)) for pair in zip(table.cells[-1], rows[repeated], strict=True)]
        found.rejoined_rows += 1
        repeated += 1
    shift = len(table.cells) - repeated
    table.merges += [
        CellRange(top + shift, places[left - 1] + 1, (bottom or top) + shift, places[(right or left) - 1] + 1)
        for top, left, bottom, right in more.merges
        if top > repeated
    ]
    table.cells += rows[repeated:]
    found.regions += following.regions
    found.last_page, found.below = following.last_page, following.below
    return True


def _is_rest_of_last_row(table: Table, row: list[str]) -> bool:
    """Whether a page's first row only finishes wrapped text, and lacks the label that every other row has."""
    if row[0] or len(table.cells) < 3 or not all(cells[0] for cells in table.cells[1:]):
        return False
    continued = [(start, rest) for start, rest in zip(table.cells[-1], row, strict=True) if rest]
    return bool(continued) and all(" " in start and not NUMBER.fullmatch(rest) for start, rest in continued)


def _matching_columns(columns: list[Column], others: list[Column]) -> list[int]:
    """For each of the others, the column that it lies under. Empty if they don't pair off."""

    def overlap(a: Column, b: Column) -> float:
        return min(a.right, b.right) - max(a.left, b.left)

    places = [max(range(len(columns)), key=lambda at: overlap(columns[at], other)) for other in others]
    fits = len(others) == len(columns) or all(overlap(columns[a], b) > 0 for a, b in zip(places, others, strict=True))
    return places if fits and len(set(places)) == len(places) and 3 * len(places) >= 2 * len(columns) else []


def _is_header_of(table: Table, row: list[str]) -> bool:
    """Whether a row has words in every column that has held numbers."""
    body = table.cells[1:][-10:]
    numeric = [at for at in range(len(row)) if 2 * sum(bool(NUMBER.fullmatch(e[at])) for e in body) > len(body)]
    return bool(numeric) and all(row[at] and not NUMBER.fullmatch(row[at]) for at in numeric)


def _holds_data(found: _Found) -> bool:
    """Formulas, code and the labels of a chart line up too, but loosely."""
    cells = found.table.cells
    filled = [cell for row in cells for cell in row if cell]
    if len(cells) < 2 or len(cells[0]) < 2:
        return False
    if found.table.is_ruled and (all(cells[0]) or 2 * sum(len(cell) > 3 for cell in filled) > len(filled)):
        return True
    is_formula = 4 * sum(bool(_FORMULA.search(cell)) for cell in filled) > len(filled)
    is_code = 3 * sum("".join(row).endswith((";", "{", "}")) for row in cells) > len(cells)
    is_dense = len(filled) > (0.4 if len(cells) > 5 else 0.7 if len(cells) > 2 else 0.8) * len(cells) * len(cells[0])
    return is_dense and not (is_formula or is_code) and any(re.search(r"[^\W\d]{2}|\d\d", cell) for cell in filled)


def _grid(name: str, found: _Found, speller: Speller) -> Grid:
    grid = Grid(
        name=name,
        rows=[],
        merges=found.table.merges,
        regions=found.regions,
        locator=Locator.of(Unit.PAGES, found.first_page, found.last_page),
    )
    marked = 0
    for cells in found.table.cells:
        # A raised number after 10 or 2 is more likely a power than a footnote.
        numbers = [
            None if re.fullmatch(r"(?:10|2)\^-?[0-9]+", cell) else _MARKED_NUMBER.fullmatch(cell) for cell in cells
        ]
        marked += sum(map(bool, numbers))
        grid.rows.append([m[1] if m else worded(speller.mend(cell)) for m, cell in zip(numbers, cells, strict=True)])
    if not found.table.is_ruled:
        grid.notes.append(Note(Code.INFERRED, "Its columns are inferred from how the text lines up."))
    if wrong := mismatches(found.table.cells):
        figures = listing([found.table.cells[row][column] for row, column in wrong], 3)
        doubt = f"DOUBTFUL: its figures don't add up to its own totals ({figures}), so some may be misread."
        grid.notes.append(Note(Code.DOUBTFUL, doubt, str(grid.locator)))
    if found.repeated_headers:
        grid.notes.append(
            Note(Code.LEFT_OUT, f"Left out its header where it repeats, on {count(found.repeated_headers, 'page')}.")
        )
    if found.rejoined_rows:
        grid.notes.append(
            Note(Code.METHOD, f"Rejoined {count(found.rejoined_rows, 'row')} that a page break had divided.")
        )
    if marked:
        grid.notes.append(Note(Code.LEFT_OUT, f"Left out the footnote marks after {count(marked, 'number')}."))
    return grid
