"""Comparing what sheets hold besides values: formulas, currencies, comments, links, strikes and hidden rows."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.engines.diff.rows.row_changes import RowChange
from tiny_context.engines.diff.rows.table_rows import shown_cell
from tiny_context.model.locator import CellRange, Locator
from tiny_context.tables.cells.content import (
    Displayed,
    Entry,
    Formatted,
    Position,
    SheetContent,
    cell_name,
    shown_text,
)
from tiny_context.tables.cells.formulas import QUOTED_NAME, STRING, range_name
from tiny_context.tables.cells.number_formats import NumberFormat
from tiny_context.tables.cells.runs import rectangles

_Name = tuple[str, int]
"""A row's first text or a column's, and how many before it had the same. It survives inserted rows and columns."""
_COMPILED = "(a compiled formula)"
_NOTATION = re.compile(r"(?<=\d)[Ee][-+]?(?=\d)|[\d\s.,'’()%/+−-]")
_SPACING = re.compile(rf"({STRING}|{QUOTED_NAME}|(?<=[\w)]) (?=[\w$(]))|\s")


def extra_changes(old: SheetContent, new: SheetContent, heading: str) -> Iterator[RowChange]:
    """For the cells whose row and column both sheets have. Others are reported with their rows."""
    (old_rows, old_columns), (new_rows, new_columns) = _names(old), _names(new)
    rows, columns = _paired(old_rows, new_rows), _paired(old_columns, new_columns)
    before, after = _extras(old), _extras(new)
    moved = {(rows[row], columns[column]): (row, column) for row, column in before if row in rows and column in columns}
    back_rows, back_columns = ({to: at for at, to in each.items()} for each in (rows, columns))
    moved |= {
        (row, column): (back_rows[row], back_columns[column])
        for row, column in after
        if row in back_rows and column in back_columns
    }
    for position, origin in sorted(moved.items()):
        was, now = before.get(origin, {}), after.get(position, {})
        fields = [
            FieldChange(what, was.get(what, MISSING), now.get(what, MISSING))
            for what in dict.fromkeys([*was, *now])
            if was.get(what) != now.get(what)
            and not (what == "formula" and _is_same_formula(old, new, origin, position))
        ]
        if fields:
            places = (
                Locator(sheet=each.info.name, range=cell_name(at)) for each, at in ((old, origin), (new, position))
            )
            yield RowChange(
                kind="changed",
                key={"cell": cell_name(position)},
                fields=fields,
                old=next(places),
                new=next(places),
                show=shown_cell,
                heading=heading,
            )
    yield from _unit_changes(old, new, back_rows, back_columns, heading)


def _unit_changes(
    old: SheetContent, new: SheetContent, rows: dict[int, int], columns: dict[int, int], heading: str
) -> Iterator[RowChange]:
    """Numbers shown in another currency or unit, a block at a time. `rows` and `columns` lead from new to old."""
    changed = {}
    for row in rows.keys() & new.rows.keys():
        earlier = old.rows.get(rows[row], {})
        for column, cell in new.rows[row].items():
            was, now = _unit(earlier.get(columns.get(column, 0))), _unit(cell)
            if was != now and was is not None and now is not None:
                changed[row, column] = was, now, rows[row] - row, columns[column] - column
    for cells in rectangles(changed):
        top, left, bottom, right = cells
        origin = CellRange(rows[top], columns[left], rows[bottom or top], columns[right or left])
        before, after = shown_text(old.rows[origin.top][origin.left]), shown_text(new.rows[top][left])
        yield RowChange(
            kind="changed",
            key={"cell": range_name(cells)},
            fields=[FieldChange("currency or unit", before, after)],
            old=Locator(sheet=old.info.name, range=range_name(origin)),
            new=Locator(sheet=new.info.name, range=range_name(cells)),
            show=shown_cell,
            heading=heading,
        )


def shows_units(sheet: SheetContent) -> bool:
    return any(_unit(cell) for cells in sheet.rows.values() for cell in cells.values())


def _unit(cell: Entry | None) -> str | None:
    """The signs and words that a number is shown with, such as `$` or `kg`. None for anything but a number."""
    if isinstance(cell, Formatted) and isinstance(cell.value, float):
        return _unit_of_format(cell.format, cell.value < 0)
    if isinstance(cell, Displayed) and isinstance(cell.stored, float):
        # An accounting format may show zero as a bare dash.
        unit = _NOTATION.sub("", cell.text)
        return unit if unit or any(map(str.isdigit, cell.text)) else None
    return "" if isinstance(cell, float) else None


@lru_cache(maxsize=1024)
def _unit_of_format(number_format: NumberFormat, is_negative: bool) -> str | None:
    return None if number_format.is_date else _NOTATION.sub("", number_format.text(-1.0 if is_negative else 1.0))


def _is_same_formula(old: SheetContent, new: SheetContent, origin: Position, position: Position) -> bool:
    """Whether it only moved with its cell. A compiled formula can be compared only with another in the same place."""
    if origin in old.formulas and position in new.formulas:
        texts = old.formulas[origin].at(*position), new.formulas[position].at(*position)
        return texts[0] == texts[1] or _SPACING.sub(r"\1", texts[0]) == _SPACING.sub(r"\1", texts[1])
    has_both = all(at in each.formulas or at in each.formula_codes for each, at in ((old, origin), (new, position)))
    return has_both and (origin != position or origin in old.formulas or position in new.formulas)


def _extras(sheet: SheetContent) -> dict[Position, dict[str, str]]:
    hidden = [(row, min(sheet.rows[row])) for row in sheet.hidden_rows if row in sheet.rows]
    sorts = {
        "formula": {at: formula.at(*at) for at, formula in sheet.formulas.items()}
        | {at: f"{_COMPILED} {code.hex()}" for at, code in sheet.formula_codes.items()},
        "attached": {at: " ".join(remarks) for at, remarks in sheet.remarks.items()},
        "link": {(cells.top, cells.left): address for cells, address in sheet.links},
        "struck out": dict.fromkeys(sheet.struck, "yes"),
        "row hidden": dict.fromkeys(hidden, "yes"),
    }
    extras: dict[Position, dict[str, str]] = {}
    for what, found in sorts.items():
        for position, text in found.items():
            extras.setdefault(position, {})[what] = text
    return extras


def _names(sheet: SheetContent) -> tuple[dict[int, _Name], dict[int, _Name]]:
    places = [*sheet.remarks, *sheet.formulas, *((cells.top, cells.left) for cells, _ in sheet.links)]
    rows = {row: shown_text(cells[min(cells)]) for row, cells in sheet.rows.items()}
    columns: dict[int, str] = {}
    for row in sorted(sheet.rows):
        if len(cells := sheet.rows[row]) > 1 and not cells.keys() <= columns.keys():
            columns = {column: shown_text(cell) for column, cell in cells.items()} | columns
    rows = {row: "" for row, _ in places} | rows
    columns = {column: "" for _, column in places} | {min(cells): "" for cells in sheet.rows.values()} | columns
    return _numbered(rows), _numbered(columns)


def _numbered(texts: dict[int, str]) -> dict[int, _Name]:
    seen, names = Counter[str](), {}
    for number, text in sorted(texts.items()):
        names[number] = text, seen[text]
        seen[text] += 1
    return names


def _paired(old: dict[int, _Name], new: dict[int, _Name]) -> dict[int, int]:
    """Each old number with its new one: by name, or else where both are left over or blank, by place."""
    by_name = {name: number for number, name in new.items() if name[0]}
    pairs = {number: by_name[name] for number, name in old.items() if name in by_name}
    taken = set(pairs.values())
    for number in (old.keys() | new.keys()) - pairs.keys() - taken:
        if (number in old and number in new) or not (old.get(number) or new[number])[0]:
            pairs[number] = number
    return pairs
