"""Sheets as a Document: a line for each row, with its cells as they are displayed."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable

from tiny_context.formats.office.marks import STRUCK_OUT, struck_out
from tiny_context.formats.office.wording import link_suffix
from tiny_context.formats.workbook.headers import FoundTable, found_tables
from tiny_context.model.document import Document, DocumentBuilder, Heading, Sheet, TableSpan
from tiny_context.model.formula_runs import FormulaRun
from tiny_context.model.locator import CellRange, Unit, column_letters
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import clip, count, listing, number_ranges
from tiny_context.tables.cells.content import SheetContent, cell_name, shown_text, unsaved_notes
from tiny_context.tables.cells.runs import formula_runs

Texts = dict[int, dict[int, str]]
"""By row and then column."""

_BREAKS = re.compile(r"[ ]*[\x00-\x1f\x85\u2028\u2029][\x00-\x20\x85\u2028\u2029]*")
_LABEL_CHARACTERS = 80


def build_document(contents: Iterable[SheetContent]) -> Document:
    builder, notes = DocumentBuilder(Unit.ROWS), _Notes()
    sheets, headings, spans, formulas = [], [], [], list[FormulaRun]()
    for content in contents:
        tables = found_tables(content)
        texts = _cell_texts(content, tables)
        rows, columns = sorted(texts), sorted(set().union(*texts.values()))
        first_block, start = len(builder.starts), builder.size
        for row in rows:
            cells = texts[row]
            reached = columns[: bisect_right(columns, max(cells))]
            builder.add_block("\t".join([cells.get(column, "") for column in reached]))
        starts = [*builder.starts[first_block:], builder.size]
        for top, header_bottom, bottom in tables:
            edges = bisect_left(rows, top), bisect_right(rows, header_bottom), bisect_right(rows, bottom)
            spans.append(TableSpan(*(starts[edge] for edge in edges)))
        sheets.append(Sheet(content.info.name, first_block, rows, columns, content.info.hidden))
        headings.append(Heading(content.info.name, 1, start, builder.size, kind="sheet"))
        formulas += formula_runs(content)
        notes.add(content, sheets[-1])
    document = builder.finish(sheets=sheets, tables=spans, formulas=formulas, notes=notes.lines())
    document.headings = headings
    return document


def one_cell(text: str) -> str:
    return (text if text.isprintable() else _BREAKS.sub(" ", text)).strip()


def _cell_texts(content: SheetContent, tables: list[FoundTable]) -> Texts:
    texts: Texts = {}
    for row, cells in content.rows.items():
        if shown := {column: text for column, cell in cells.items() if (text := one_cell(shown_text(cell)))}:
            texts[row] = shown
    for row, column in content.struck:
        if column in texts.get(row, ()) and STRUCK_OUT not in texts[row][column]:
            texts[row][column] = struck_out(texts[row][column])
    rows = sorted(texts)
    _repeat_merged_labels(texts, rows, content.merges, tables)
    for (top, left, bottom, right), address in content.links:
        # A link over many cells is given once, on the first that has words.
        places = (
            (row, column)
            for row in _between(rows, top, bottom or top)
            for column in texts[row]
            if left <= column <= (right or left)
        )
        row, column = next(places, (top, left))
        words = texts.get(row, {}).get(column, "")
        if linked := one_cell(words + link_suffix(words, address)):
            texts.setdefault(row, {})[column] = linked
    for (row, column), remarks in content.remarks.items():
        shown = texts.setdefault(row, {})
        shown[column] = one_cell(" ".join([shown.get(column, ""), *remarks]))
    if content.margins:
        # They belong to no cell, yet need a place at which to be found and read.
        words, column = "; ".join(dict.fromkeys(content.margins)), min(map(min, texts.values()), default=1)
        texts[max(texts, default=0) + 1] = {column: one_cell(f"[printed header or footer: {words}]")}
    return texts


def _between(numbers: list[int], first: int, last: int) -> list[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


def _repeat_merged_labels(texts: Texts, rows: list[int], merges: list[CellRange], tables: list[FoundTable]) -> None:
    """Down every row that holds something else, and in a header, across the columns that are named below."""
    named_below = {
        row: sorted(texts.get(table.header_bottom, ()))
        for table in tables
        for row in _between(rows, table.top, table.header_bottom - 1)
    }
    for top, left, bottom, right in merges:
        if label := clip(texts.get(top, {}).get(left, ""), _LABEL_CHARACTERS):
            for row in _between(rows, top, bottom or top):
                for column in [left, *_between(named_below.get(row, []), left, right or left)]:
                    texts[row].setdefault(column, label)


class _Notes:
    """What a reader should know about all the sheets, in a line for each matter."""

    def __init__(self) -> None:
        self._hidden: list[str] = []
        self._unsaved: list[str] = []
        self._unread = Counter[str]()
        self._compiled: list[str] = []

    def add(self, content: SheetContent, sheet: Sheet) -> None:
        rows = content.hidden_rows.intersection(sheet.rows)
        columns = [column_letters(column) for column in sheet.columns if column in content.hidden_columns]
        parts = [f"row{'s' if len(rows) > 1 else ''} {number_ranges(rows, 6)}"] if rows else []
        parts += [f"column{'s' if len(columns) > 1 else ''} {listing(columns, 6)}"] if columns else []
        if parts:
            self._hidden.append(f'"{sheet.name}" {" and ".join(parts)}')
        self._unsaved += [f"{sheet.name}!{cell_name(position)}" for position in content.unsaved]
        self._unread += content.unread
        self._compiled += [f"{sheet.name}!{cell_name(position)}" for position in content.formula_codes]

    def lines(self) -> list[Note]:
        lines = unsaved_notes(self._unsaved)
        if self._compiled:
            cells = listing(self._compiled, 4)
            text = (
                f"The text of {count(len(self._compiled), 'formula')} ({cells}) can't be shown or searched, "
                "only the saved values. Save the file as XLSX to get it."
            )
            lines.append(Note(Code.NOT_READ, text, cells))
        if self._hidden:
            lines.append(
                Note(Code.HIDDEN, f"Hidden in the workbook, but shown here: {listing(self._hidden, 5, '; ')}.")
            )
        if self._unread:
            lines.append(
                Note(
                    Code.NOT_READ,
                    f"Not read: {', '.join(count(number, noun) for noun, number in self._unread.items())}.",
                )
            )
        return lines
