"""Filling a budget with a place's blocks, numbered as their reader would see them."""

import itertools
from dataclasses import dataclass, field

from tiny_context.engines.read.places import Block, Place
from tiny_context.model.document import CELL_SEPARATOR, Document, Sheet
from tiny_context.model.locator import Locator, Unit, column_letters
from tiny_context.reply.phrases import clip, count
from tiny_context.reply.tokens import budget_cost, longest_prefix


@dataclass
class Piece:
    shown: list[str]
    """Lines of the reply."""
    text: str
    """The same content, bare."""
    cost: float
    next: Locator | None = None
    remainder: str = ""
    """How much is left, in words."""
    blocks: list[tuple[int, str]] = field(default_factory=list)
    """The number of each block, and its part of `text`."""


def read_piece(place: Place, tokens: float) -> Piece:
    """As much as fits, and never nothing, so that paging always advances. The place can be read again."""
    blocks, place.blocks = itertools.tee(place.blocks)
    shown: list[str] = []
    texts: list[str] = []
    read: list[tuple[int, str]] = []
    room, previous = tokens, None
    for block in blocks:
        opening = _opening(place, block, previous, tokens)
        size = len(block.text)
        if size > 5 * room or _cost(opening + _body(place, block)) > room:
            splits_freely = place.document.unit in (Unit.PAGES, Unit.SLIDES) and room > 60
            if not texts and _cost(opening) > room / 2:
                opening = []
            size = (
                _fitting(place, block, room - _cost(opening)) if not texts or splits_freely or room > tokens / 2 else 0
            )
            size = size if texts else max(size, 1)
        if size:
            lines = opening + _body(place, block._replace(text=block.text[:size]))
            shown += lines
            room -= _cost(lines)
            texts.append(block.text[:size])
            read.append((block.number, texts[-1]))
        if size < len(block.text):
            text, rest = "".join(texts), block._replace(skipped=block.skipped + size)
            return Piece(shown, text, tokens - room, place.resume(rest, len(text)), _remainder(place, rest), read)
        previous = block
    return Piece(shown, "".join(texts), tokens - room, blocks=read)


def _cost(lines: list[str]) -> float:
    return sum(budget_cost(line + "\n") for line in lines)


def _fitting(place: Place, block: Block, room: float) -> int:
    """The characters of a block that fit, ending at a line or a word where that wastes little."""
    size = longest_prefix(block.text, room)
    while size and (excess := _cost(_body(place, block._replace(text=block.text[:size]))) - room) > 0:
        size = max(size - 1 - int(excess / 2), 0)
    for gap in "\n ":
        if (end := block.text.rfind(gap, 0, size) + 1) > 0.7 * size:
            return end
    return size


def _body(place: Place, block: Block) -> list[str]:
    text, unit = block.text.removesuffix("\n"), place.document.unit
    if unit in (Unit.PAGES, Unit.SLIDES):
        return [text] if text else []
    if not text.strip():
        return [""] if unit is Unit.LINES else []
    text = "…" + text if block.skipped else text
    if block.is_listing:
        return [text]
    if unit is Unit.ROWS:
        return [CELL_SEPARATOR.join([str(block.number), *text.split("\t")])]
    return [f"{block.number}\t{text}"]


def block_mark(document: Document, number: int, *, continued: bool = False) -> str:
    marks = ", ".join(filter(None, [document.marks.get(number), "continued" * continued]))
    return f"[{document.unit.noun} {number}{f': {marks}' if marks else ''}]"


def sheet_mark(sheet: Sheet) -> str:
    return f'[sheet "{sheet.name}"{": hidden" * sheet.hidden}]'


def _opening(place: Place, block: Block, previous: Block | None, tokens: float) -> list[str]:
    """The marks that go before a block: its page, or its sheet and columns."""
    document = place.document
    if document.unit in (Unit.PAGES, Unit.SLIDES):
        return [block_mark(document, block.number, continued=block.skipped > 0)]
    goes_on = previous and previous.sheet is block.sheet and previous.is_listing == block.is_listing
    if document.unit is not Unit.ROWS or goes_on:
        return []
    if block.is_listing:
        return [f'[formulas of sheet "{block.sheet.name}", each as in its first cell]'] if block.sheet else []
    sheet, cells = block.sheet, place.cells
    columns = sheet.columns if sheet else list(range(1, len(document.column_names) + 1))
    chosen = [index for index, column in enumerate(columns) if cells.left <= column <= (cells.right or column)]
    rows = [["row", *(column_letters(columns[i]) if sheet else document.column_names[i] for i in chosen)]]
    for number, header in _header_rows(place, sheet, block.number) if sheet else []:
        rows.append([f"({number})", *(header[index] for index in chosen if index < len(header))])
    lines = [clip(CELL_SEPARATOR.join(row), int(tokens / 3)) for row in rows]
    return [sheet_mark(sheet), *lines] if sheet else lines


def _header_rows(place: Place, sheet: Sheet, row: int) -> list[tuple[int, list[str]]]:
    """The header above a row, for a read that starts in the middle of a table."""
    document = place.document
    offset = document.starts[sheet.first_block + sheet.rows.index(row)]
    for start, header_end, end in document.tables:
        if start < header_end <= offset < end:
            indexes = range(document.index_at(start), document.index_at(header_end - 1) + 1)[-2:]
            texts = [document.text[slice(*document.block_span(index))].rstrip("\n") for index in indexes]
            return [(document.number_of(index), text.split("\t")) for index, text in zip(indexes, texts, strict=True)]
    return []


def _remainder(place: Place, rest: Block) -> str:
    if place.remainder and (said := place.remainder(rest)):
        return said
    if place.last_number is not None:
        return count(place.last_number - rest.number + 1, place.document.unit.noun)
    assert rest.sheet
    later = len(place.document.starts) - rest.sheet.first_block - rest.sheet.rows.index(rest.number)
    return count(later, "row")
