"""What a table's cells make on the page: rows of data, a list, a table of contents or only a line of text."""

import re
from itertools import groupby

from tiny_context.formats.html.columns import in_visible_columns, with_signs_joined
from tiny_context.formats.html.paragraphs import Paragraph
from tiny_context.formats.html.statements import has_figures, statements_in
from tiny_context.formats.html.table_reader import PlacedCell, footer_rows, header_row_count
from tiny_context.formats.office.figures import is_number
from tiny_context.formats.office.table_cells import Table, TableCell
from tiny_context.model.document import CELL_SEPARATOR

BULLET = re.compile(r"[•●○◦▪■□‣⁃·∙♦◆❖➢➤►▶\uf000-\uf0ff]")
MARKER = re.compile(
    rf"{BULLET.pattern}|[-–—o§Ø✓✔☐☑☒¨þý]|[*†‡]+|\(?(?:\d{{1,3}}|[A-Za-z]|[ivx]+|[IVX]+)[.)]\.?|\[\w{{1,2}}\]"
    r"|(?i:item|part|note|section|article) [\dIVX][\w.()]{0,6}[.:]?"
)
_CLAUSE_NUMBER = re.compile(r"\^?\d{1,2}(?:\.\d{1,2})*\.?")
_SENTENCE_CHARACTERS = 80
_PROSE_CHARACTERS = 200

Content = list[Paragraph]
Filled = list[tuple[PlacedCell, Content]]


def laid_out(placed: list[PlacedCell], filled: Filled) -> list[Paragraph]:
    """`filled` has the cells that hold something, each with its paragraphs."""
    rows = [[content for _, content in row] for _, row in groupby(filled, key=lambda each: each[0].row)]
    header_rows = header_row_count(placed)
    if not any(cell.element.tag == "th" for cell in placed) and not header_rows:
        if len(rows) == 1:
            return _lone_row(filled)
        is_one_column = len({cell.column for cell, _ in filled}) == 1
        if is_one_column or (any(map(_is_item, rows)) and all(len(row) == 1 or _is_item(row) for row in rows)):
            return [paragraph for row in rows for paragraph in _run_together(row)]
    contents: dict[int, Content] = {}
    for cell, content in filled:
        contents.setdefault(cell.row, []).extend(content)
    written = _cells(filled)
    cells = in_visible_columns(with_signs_joined(written))
    stressed = {number for number, content in contents.items() if _is_stressed(content)}
    is_typeset = len(cells) < len(written) or _width(cells) < _width(written)
    beside_labels = groupby((cell for cell in cells if cell.column), key=lambda cell: cell.row)
    if header_rows or not is_typeset or not any(has_figures(list(row)) for _, row in beside_labels):
        return _rows(Table(cells, header_rows, footer_rows(placed)), contents)
    titles, statements = statements_in(cells, stressed)
    above = [paragraph for row in titles for paragraph in contents[row[0].row]]
    return above + [row for statement in statements for row in _rows(statement, contents)]


def on_one_line(paragraphs: Content) -> tuple[str, str]:
    """The text of a cell, and the same bare. A table inside it must not look like more cells of the outer one."""
    texts, bare_texts, rows_left = [], [], 0
    for paragraph in paragraphs:
        rows_left = len(paragraph.table.rows) if paragraph.table else rows_left - 1
        text = paragraph.text.replace(CELL_SEPARATOR, ", ") + (";" if rows_left > 1 else "")
        texts.append(text if paragraph.is_row else paragraph.text)
        bare_texts.append(text if paragraph.is_row else paragraph.bare)
    return " ".join(" ".join(texts).split()), " ".join(" ".join(bare_texts).split())


def _cells(filled: Filled) -> list[TableCell]:
    return [TableCell(cell.row, cell.column, *on_one_line(each), cell.height, cell.width) for cell, each in filled]


def _width(cells: list[TableCell]) -> int:
    return max((cell.column + cell.width for cell in cells), default=0)


def _is_stressed(content: Content) -> bool:
    looks = [look for paragraph in content for text, look in paragraph.runs if any(map(str.isalnum, text))]
    return bool(looks) and all(look.bold or look.underlined for look in looks)


def _is_item(row: list[Content]) -> bool:
    """Whether a row is words after a bullet or a number."""
    *markers, words = row
    if not markers or any(len(each) > 1 for each in markers) or is_number(words[0].bare):
        return False
    is_sentence = len(words[0].bare) > _SENTENCE_CHARACTERS or words[0].bare.endswith(".")
    return all(
        MARKER.fullmatch(each[0].text) or (is_sentence and _CLAUSE_NUMBER.fullmatch(each[0].text)) for each in markers
    )


def _run_together(row: list[Content]) -> Content:
    """The last cell's paragraphs, the first of them led by the cells before."""
    *markers, (first, *others) = row
    if first.is_row:
        return [paragraph for content in row for paragraph in content]
    for [marker] in reversed(markers):
        first.text, first.bare = f"{marker.text} {first.text}", f"{marker.bare} {first.bare}".strip()
        first.runs = [*marker.runs, (" ", first.runs[0][1]), *first.runs] if first.runs else []
        first.links_ahead |= marker.links_ahead
        first.heading = first.heading and first.bare
    return [first, *others]


def _lone_row(filled: Filled) -> Content:
    row = [content for _, content in filled]
    is_numbered = len(row) == 2 and len(row[0]) == 1 and _CLAUSE_NUMBER.fullmatch(row[0][0].text)
    if len(row) == 1 or _is_item(row) or (is_numbered and not is_number(row[1][0].bare)):
        return _run_together(row)
    paragraphs = [paragraph for content in row for paragraph in content]
    if any(each.is_row or each.heading or len(each.text) > _PROSE_CHARACTERS for each in paragraphs):
        return paragraphs
    table = Table(in_visible_columns(with_signs_joined(_cells(filled))))
    return _rows(table, {filled[0][0].row: paragraphs})


def _rows(table: Table, contents: dict[int, Content]) -> list[Paragraph]:
    rows = []
    for number, text in table.lines().items():
        content = contents[number]
        links_ahead = any(each.links_ahead for each in content)
        runs = [run for each in content for run in each.runs]
        line = content[0].source_line
        rows.append(Paragraph(text, text, line, is_row=True, runs=runs, links_ahead=links_ahead))
    if rows:
        rows[0].table = table
    return rows
