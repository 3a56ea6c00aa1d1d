"""A page that has been laid out by itself, with only as much of its print as the whole document needs."""

from collections import Counter
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import Any

import pymupdf

from tiny_context.formats.pdf.furniture import EDGE_ROWS
from tiny_context.formats.pdf.group_labels import Column
from tiny_context.formats.pdf.pages import Page
from tiny_context.formats.pdf.paragraphs import Line
from tiny_context.formats.pdf.pieces import Piece
from tiny_context.formats.pdf.strikes import Strike
from tiny_context.formats.pdf.table_finder import Table
from tiny_context.model.pictures import Box

_FACTS = [each.name for each in fields(Page) if each.default_factory is not list and each.name != "pdf"]
_facts_of = attrgetter(*_FACTS)
_placed_text = attrgetter("text", "left", "right", "baseline", "size")
_line_facts = attrgetter("text", "baseline", "size", "bold", "rows", "furniture")


@dataclass
class Draft:
    page: Page
    """As it was read, but with only the rows at its top and bottom."""
    type_sizes: Counter[float]
    scanned: list[Box | None]
    """What OCR should read. None is the whole page."""
    margins: tuple[int, int]
    """How many rows were taken for headers and for footers. Only the other pages can confirm that."""
    lines: list[Line]

    def to_data(self) -> list[Any]:
        """For the cache, and to cross between processes several times faster than objects do."""
        page = self.page
        tables = {table: at for at, table in enumerate(dict.fromkeys(line.table for line in self.lines if line.table))}
        return [
            _facts_of(page),
            [list(map(_placed_text, row)) for row in page.rows],
            page.attachments,
            list(map(tuple, page.strikes)),
            list(self.type_sizes.items()),
            self.scanned,
            self.margins,
            [
                (table.cells, list(map(tuple, table.columns)), table.baselines, table.size, table.bottom)
                for table in tables
            ],
            [(_line_facts(line), line.table and tables[line.table]) for line in self.lines],
        ]

    @classmethod
    def from_data(cls, pdf: pymupdf.Document, data: list[Any]) -> "Draft":
        facts, rows, attachments, strikes, sizes, scanned, (headers, footers), tables, lines = data
        page = Page(pdf, **dict(zip(_FACTS, facts, strict=True)))
        page.rows = [[Piece(*each) for each in row] for row in rows]
        page.attachments, page.strikes = attachments, [Strike(*each) for each in strikes]
        tables = [Table(cells, [Column(*each) for each in columns], *rest) for cells, columns, *rest in tables]
        return cls(
            page,
            Counter(dict(sizes)),
            [box and tuple(box) for box in scanned],
            (headers, footers),
            [
                Line(text, baseline, size, bold, rows, None if at is None else tables[at], furniture)
                for (text, baseline, size, bold, rows, furniture), at in lines
            ],
        )


def with_edges_only(page: Page) -> Page:
    """A copy with the rows that decide its headers and footers."""
    rows = page.rows
    return replace(page, rows=rows[:EDGE_ROWS] + rows[max(EDGE_ROWS, len(rows) - EDGE_ROWS) :])
