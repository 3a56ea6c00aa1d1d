"""Where the cells of an HTML table lie, and whether it holds data or only lays out a page."""

from collections.abc import Iterator
from typing import NamedTuple

from tiny_context.formats.html.elements import Element, all_text, is_hidden, whole_number

_CELLS = ("td", "th")
_WRAPPERS = frozenset({*_CELLS, "p", "div", "span", "font", "b", "br"})
_MOST_COLUMNS_SPANNED = 1000


class PlacedCell(NamedTuple):
    """Rows and columns count from zero."""

    element: Element
    row: int
    column: int
    height: int
    width: int


def holds_data(table: Element) -> bool:
    if table.get("role") in ("presentation", "none"):
        return False
    rows = [row for group in _row_groups(table, []) for row in group]
    if any(cell.tag == "th" for row in rows for cell in row):
        return True
    full_rows = sum(len(row) > 1 for row in rows)
    holds_page = next(table.iterdescendants("table", "h1", "h2", "h3", "pre", "nav"), None) is not None
    return full_rows >= (4 if holds_page else 1)


def placed_cells(table: Element) -> tuple[list[PlacedCell], list[Element | str]]:
    """The cells, and whatever else the table holds."""
    strays: list[Element | str] = []
    placed = []
    row = 0
    for group in _row_groups(table, strays):
        end = row + len(group)
        free_from: dict[int, int] = {}
        for cells in group:
            column = 0
            for cell in cells:
                while free_from.get(column, 0) > row:
                    column += 1
                width = min(max(whole_number(cell, "colspan", 1), 1), _MOST_COLUMNS_SPANNED)
                # A span of zero rows reaches the end of its group.
                height = min(max(whole_number(cell, "rowspan", 1) or end, 1), end - row)
                placed.append(PlacedCell(cell, row, column, height, width))
                if height > 1:
                    free_from.update(dict.fromkeys(range(column, column + width), row + height))
                column += width
            row += 1
    return placed, strays


def is_spacer(cell: Element) -> bool:
    """Most cells of a typeset table are, and need not be laid out."""
    return all(each.tag in _WRAPPERS for each in cell.iter()) and not all_text(cell)


def header_row_count(cells: list[PlacedCell]) -> int:
    """The rows that the markup sets before the first that holds data."""
    for cell in cells:
        if not _is_header_cell(cell.element) and all_text(cell.element):
            return cell.row if any(_is_header_cell(each.element) for each in cells if each.row < cell.row) else 0
    return 1


def _is_header_cell(cell: Element) -> bool:
    return cell.tag == "th" or next(cell.iterancestors("thead", "table")).tag == "thead"


def footer_rows(cells: list[PlacedCell]) -> set[int]:
    """Those in a `tfoot`, unless that is where all of the data is."""
    groups = {cell.row: next(cell.element.iterancestors("thead", "tfoot", "table")).tag for cell in cells}
    return {row for row, group in groups.items() if group == "tfoot"} if "table" in groups.values() else set()


def _row_groups(table: Element, strays: list[Element | str]) -> list[list[list[Element]]]:
    """The head comes first and the foot last, wherever they were written."""
    groups: dict[Element, list[list[Element]]] = {}
    rows: dict[Element, list[Element]] = {}
    for group, row, cell in _cells(table, table, table, strays):
        if row not in rows:
            groups.setdefault(group, []).append(rows.setdefault(row, []))
        if cell is not None:
            rows[row].append(cell)
    return [groups[group] for group in sorted(groups, key=lambda each: {"thead": 0, "tfoot": 2}.get(each.tag, 1))]


def _cells(
    parent: Element, group: Element, row: Element, strays: list[Element | str]
) -> Iterator[tuple[Element, Element, Element | None]]:
    """Each cell with its group and row, through any form or other element that was wrapped around them."""
    strays += [parent.text] if parent.text and parent.text.strip() else []
    for child in parent:
        if is_hidden(child):
            strays.append(child)
        elif child.tag in _CELLS:
            yield group, row, child
        elif child.tag == "tr":
            yield group, child, None
            yield from _cells(child, group, child, strays)
        elif child.tag in ("thead", "tbody", "tfoot"):
            yield from _cells(child, child, child, strays)
        elif child.tag not in ("table", "caption", "template") and next(child.iter(*_CELLS), None) is not None:
            yield from _cells(child, group, row, strays)
        else:
            strays.append(child)
        strays += [child.tail] if child.tail and child.tail.strip() else []
