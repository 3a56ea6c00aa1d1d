"""The columns that a reader sees in a typeset table, whose signs, indents and gaps have cells of their own."""

import re
from bisect import bisect_left
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from tiny_context.formats.office.figures import CURRENCY, is_number
from tiny_context.formats.office.table_cells import TableCell

_OPENING = re.compile(rf"\(?(?:{CURRENCY}) ?\(?|\(")
_CLOSING = re.compile(r"[)%][ )%]*(?:\(\w{1,2}\)|\*+)?|\) ?(?:x|bps?|pp|p?pts?\.?)")
_UNIT = re.compile(r"x|bps?|pp|p?pts?\.?")
_NOTE_MARK = re.compile(r"(?:\([a-z]\),? ?)+|[*†‡]+")
_NO_AMOUNT = re.compile(rf"(?:{CURRENCY})? ?([-–—−]+) ?%?")
_NOTED_AMOUNT = re.compile(r"([$€£¥][\d(][\d.,)]*|\(?\d{1,3}(?:,\d{3})+[\d.)]*|\(?[\d.]+\)?%) ?\^[\d(), ]+")
"""No one raises money or a percentage to a power."""
_INNER_SPACE = re.compile(r"(?<=[($€£¥]) | (?=[)%])")


def with_signs_joined(cells: list[TableCell]) -> list[TableCell]:
    """`$`, `(1,850` and `)` become one cell. The cells given all hold something."""
    top = [cell for cell in cells if cell.row == cells[0].row]
    others = {(each.column, each.column + each.width) for each in cells if not _may_trail(each)}
    joined: list[TableCell] = []
    for cell in cells:
        last = joined[-1] if joined and joined[-1].row == cell.row else None
        if last and _belong_together(last, cell, others) and not _are_headed_apart(last, cell, top):
            joined[-1] = _joined(last, cell)
        else:
            joined.append(cell)
    return list(map(_tidied, joined))


def _belong_together(left: TableCell, right: TableCell, others: set[tuple[int, int]]) -> bool:
    if _OPENING.fullmatch(left.value):
        return (is_number(right.value) or right.value[:1].isdigit()) and not _OPENING.match(right.value.lstrip("("))
    if _CLOSING.fullmatch(right.value):
        return is_number(left.value) or right.value[0] == ")"
    if not _may_trail(right) or not (is_number(left.value) or _is_raised(right)):
        return False
    # An `x` or `**` in a column that holds other things stands in place of a value.
    edge = left.column + left.width
    return not any(edge <= start < right.column + right.width and end > right.column for start, end in others)


def _may_trail(cell: TableCell) -> bool:
    return bool(_CLOSING.fullmatch(cell.value) or _UNIT.fullmatch(cell.value)) or _is_note_mark(cell)


def _is_note_mark(cell: TableCell) -> bool:
    return _is_raised(cell) or _NOTE_MARK.fullmatch(cell.value) is not None


def _is_raised(cell: TableCell) -> bool:
    """A raised `(1)` is in a cell's text but not in its value, and a raised `1` is written `^1`."""
    return cell.text == f"^{cell.value}" or (not cell.value and cell.text[0] in "(*†‡")


def _are_headed_apart(left: TableCell, right: TableCell, top: list[TableCell]) -> bool:
    """As under `Currency | Amount` or `Value | Unit`, where the sign is a column in its own right."""
    names = {(cell.column, cell.width) for cell in top if cell.row < left.row and any(map(str.isalpha, cell.value))}
    return right.value[:1] != ")" and {(left.column, left.width), (right.column, right.width)} <= names


def _joined(left: TableCell, right: TableCell) -> TableCell:
    if _OPENING.fullmatch(left.value):
        gap = " " if left.text[-1].isalpha() else ""
        width = right.column + right.width - left.column
        return replace(left, text=left.text + gap + right.text, value=left.value + gap + right.value, width=width)
    if _is_note_mark(right):
        return replace(left, text=f"{left.text} {right.text}")
    gap = " " if right.text[0].isalpha() else ""
    sign = re.sub(r"\(\w+\)|\*+", "", right.value)
    return replace(left, text=left.text + gap + right.text, value=left.value + gap + sign)


def _tidied(cell: TableCell) -> TableCell:
    if noted := _NOTED_AMOUNT.fullmatch(cell.value):
        cell = replace(cell, value=noted[1])
    if not is_number(cell.value):
        return cell
    dash = _NO_AMOUNT.fullmatch(cell.value)
    value = dash[1] if dash else _INNER_SPACE.sub("", cell.value)
    return replace(cell, text=_INNER_SPACE.sub("", cell.text), value=value)


def in_visible_columns(cells: list[TableCell]) -> list[TableCell]:
    """The same cells in as few columns as keep each under the cells that it lies under."""
    # Each cell must cover one of these columns of the markup, and no two cells of a row can cover the same.
    marks: list[int] = []
    for start, end in sorted({(cell.column, cell.column + cell.width) for cell in cells}, key=lambda span: span[::-1]):
        if not marks or marks[-1] < start:
            marks.append(end - 1)
    covered = [range(bisect_left(marks, cell.column), bisect_left(marks, cell.column + cell.width)) for cell in cells]
    numbers = _column_numbers(cells, covered, len(marks))
    return [
        replace(cell, column=numbers[own[0]], width=numbers[own[-1]] - numbers[own[0]] + 1)
        for cell, own in zip(cells, covered, strict=True)
    ]


def _column_numbers(cells: list[TableCell], covered: list[range], count: int) -> list[int]:
    """Neighbours that a cell spans, and that no row fills separately, are one column with an indent."""
    occupants: list[dict[int, int]] = [{} for _ in range(count)]
    in_row: dict[int, int] = defaultdict(int)
    for index, (cell, own) in enumerate(zip(cells, covered, strict=True)):
        in_row[cell.row] += 1
        for mark in own:
            occupants[mark].update(dict.fromkeys(range(cell.row, cell.row + cell.height), index))
    numbers, merged = [0], dict(occupants[0]) if occupants else {}
    for before, own_rows in pairwise(occupants):
        is_spanned = any(before.get(row) == index and in_row[row] > 1 for row, index in own_rows.items())
        if is_spanned and all(merged.get(row, index) == index for row, index in own_rows.items()):
            merged |= own_rows
            numbers.append(numbers[-1])
        else:
            merged = dict(own_rows)
            numbers.append(numbers[-1] + 1)
    return numbers
