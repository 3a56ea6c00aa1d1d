"""Comparing what two sheets hold besides their values: formulas, comments, links, strikes and hidden rows."""

from collections import Counter
from collections.abc import Iterator

from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.engines.diff.rows.row_changes import RowChange
from tiny_context.engines.diff.rows.table_rows import shown_cell
from tiny_context.model.locator import Locator
from tiny_context.tables.cells.content import Position, SheetContent, cell_name, shown_text

_Name = tuple[str, int]
"""A row's first text or a column's, and how many before it had the same. It survives inserted rows and columns."""
_COMPILED = "(a compiled formula)"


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


def _is_same_formula(old: SheetContent, new: SheetContent, origin: Position, position: Position) -> bool:
    """Whether it only moved with its cell. A compiled formula can be compared only with another in the same place."""
    if origin in old.formulas and position in new.formulas:
        return old.formulas[origin].at(*position) == new.formulas[position].at(*position)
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
