"""Building a DocumentView."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from tiny_context.engines.outline.choice import outline_of
from tiny_context.engines.outline.documents import openings
from tiny_context.engines.outline.names import name_entries
from tiny_context.engines.read.pieces import block_mark, sheet_mark
from tiny_context.formats import Format, Layout
from tiny_context.model.document import Document
from tiny_context.model.errors import ToolError
from tiny_context.model.locator import CellRange, Unit, parse_numbers
from tiny_context.model.notes import Code, Note
from tiny_context.model.view import BlockLines, DocumentView, Symbol, line_at
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text
from tiny_context.views.documents import document_parts, is_streamed

_MOST_PARTS = 16
_STRAY_BREAKS = re.compile("[\r\v\f\x85\u2028\u2029]")
"""Some editors end a line at these, and would then count lines differently."""


def view_of(source: Source) -> DocumentView:
    parts = list(islice(document_parts(source), 1 if source.format.parts else _MOST_PARTS))
    document, notes = parts[0], list(parts[0].notes)
    if is_streamed(source) and (shown := parts[-1].first + len(parts[-1].starts) - 1) < document.block_count:
        notes.append(
            Note(
                Code.LIMIT, f"Only the first {count(shown, document.unit.noun)} of {document.block_count:,} are shown."
            )
        )
    if source.format.is_binary:
        return _extracted_view(source, document, notes)
    if source.format.is_rendered:
        return _markup_view(source, document)
    symbols = _symbols(document, lambda offset: document.index_at(offset) + 1)
    if _entry_kind(source.format):
        try:
            symbols = _outlined_symbols(source)
        except ToolError as error:
            notes.append(Note(Code.MALFORMED, str(error)))
    elif source.format.layout is not Layout.CODE and not is_streamed(source):
        symbols = _opening_symbols(document, lambda offset: document.index_at(offset) + 1) + symbols
    return DocumentView(
        kind=source.format.name, text="".join(part.text for part in parts), symbols=symbols, notes=list(map(str, notes))
    )


def _entry_kind(found: Format) -> str:
    """For a format that has no headings, what the entries of its outline are. Empty for the others."""
    if found.values or found.elements:
        return "key"
    return "column" if found.is_delimited else "level" if found.is_log else ""


def _symbols(document: Document, line_of: Callable[[int], int]) -> list[Symbol]:
    return [
        Symbol(title, name or title, kind, level, line_of(start), line_of(max(end - 1, start)))
        for title, level, start, end, name, kind in document.headings
    ]


def _opening_symbols(document: Document, line_of: Callable[[int], int]) -> list[Symbol]:
    """As in file_map: where the body has no headings, how each page or stretch of it begins."""
    if any(heading.kind != "margin" for heading in document.headings):
        return []
    kind, symbols = "page" if document.unit is Unit.PAGES else "part", []
    for entry in openings(document):
        first, last = parse_numbers(getattr(entry.locator, document.unit.value), document.unit.value)
        start, end = document.block_span(first - 1).start, document.block_span((last or first) - 1).end
        symbols.append(Symbol(entry.title, entry.title, kind, 1, line_of(start), line_of(max(end - 1, start))))
    return symbols


def _outlined_symbols(source: Source) -> list[Symbol]:
    kind, symbols = _entry_kind(source.format), []
    for entry in outline_of(source).entries:
        if entry.locator and entry.locator.lines:
            first, last = parse_numbers(entry.locator.lines, "lines")
            symbols.append(Symbol(entry.title, entry.title, kind, entry.level, first, last or first))
    return symbols


def _markup_view(source: Source, document: Document) -> DocumentView:
    lines = document.source_lines or [1]

    def line_of(offset: int) -> int:
        return lines[min(document.index_at(offset), len(lines) - 1)]

    return DocumentView(
        kind=source.format.name,
        text=read_text(source),
        symbols=_opening_symbols(document, line_of) + _symbols(document, line_of),
        notes=list(map(str, document.notes)),
        _blocks={None: BlockLines(list(range(1, len(lines) + 1)), lines)},
        _extracted_starts=document.starts,
    )


def _tables_and_names(source: Source) -> dict[str | None, list[tuple[CellRange, str, str]]]:
    """By sheet, from top to bottom: the cells, title and kind of each that file_map gives a place."""
    found: dict[str | None, list[tuple[CellRange, str, str]]] = defaultdict(list)
    names = set(name_entries(source))
    for entry in outline_of(source).entries:
        if entry.locator and entry.locator.range:
            kind = "variable" if entry in names else "table"
            found[entry.locator.sheet].append((CellRange.parse(entry.locator.range), entry.title, kind))
    for symbols in found.values():
        symbols.sort(key=lambda each: each[0].top)
    return found


def _extracted_view(source: Source, document: Document, notes: list[Note]) -> DocumentView:
    marks: dict[int, list[str]] = {}
    """Lines to put before a block, by its index."""
    if document.unit in (Unit.PAGES, Unit.SLIDES):
        marks = {index: [block_mark(document, index + 1)] for index in range(len(document.starts))}
    elif document.column_names:
        marks = {0: ["\t".join(document.column_names)]}
    for sheet in document.sheets:
        marks.setdefault(sheet.first_block, []).append(sheet_mark(sheet))

    texts, block_lines, line = [], [], 1
    for index in range(len(document.starts) + 1):
        text = document.text[slice(*document.block_span(index))]
        texts += [*(mark + "\n" for mark in marks.get(index, [])), text]
        block_lines.append(line := line + len(marks.get(index, [])))
        line += text.count("\n")
    line_starts = Document(text=document.text).starts

    def line_of(offset: int) -> int:
        index = document.index_at(offset)
        return (
            block_lines[index] + line_at(line_starts, offset) - line_at(line_starts, document.block_span(index).start)
        )

    symbols = _symbols(document, line_of)
    blocks: dict[str | None, BlockLines] = {}
    if document.sheets:
        symbols, line, inside = [], 1, _tables_and_names(source)
        for sheet in document.sheets:
            lines = block_lines[sheet.first_block : sheet.first_block + len(sheet.rows)] or [line]
            blocks[sheet.name] = BlockLines(sheet.rows or [1], lines)
            symbols.append(Symbol(sheet.name, sheet.name, "sheet", 1, line, lines[-1]))
            for cells, title, kind in inside[sheet.name]:
                first = min(bisect_left(sheet.rows, cells.top), len(lines) - 1)
                last = max(bisect_right(sheet.rows, cells.bottom or cells.top) - 1, first)
                symbols.append(Symbol(title, title, kind, 2, lines[first], lines[last]))
            line = lines[-1] + 1
    else:
        blocks[None] = BlockLines(list(range(1, len(block_lines) + 1)), block_lines)
    if document.column_names:
        symbols = [Symbol(name, name, "column", 1, 1, 1) for name in document.column_names]
    elif not document.sheets:
        symbols = _opening_symbols(document, line_of) + symbols
    return DocumentView(
        kind=source.format.name,
        text=_STRAY_BREAKS.sub(" ", "".join(texts)),
        symbols=symbols,
        notes=list(map(str, notes)),
        _blocks=blocks,
    )
