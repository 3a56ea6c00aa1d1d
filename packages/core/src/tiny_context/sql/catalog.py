"""The tables of one call: `t`, those in `tables`, and whichever of the file's own tables the SQL names."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tiny_context.inputs.selection import Selection, select
from tiny_context.model.errors import ToolError
from tiny_context.model.locator import CellRange, split_sheet
from tiny_context.sql.record_sets import record_set_names
from tiny_context.sql.session import Session, table_names
from tiny_context.sql.statement import table_words
from tiny_context.sql.stored_tables import no_such_table, sole_table
from tiny_context.sql.table import Choice
from tiny_context.views.tables import stored_tables

_ORDERS = ("dmy", "mdy", "ymd")
_FORM = 'tables is an object such as {"regions": "regions.csv", "rates": {"path": "book.xlsx", "sheet": "Rates"}}.'


@dataclass
class Catalog:
    selections: list[Selection] = field(default_factory=list)
    """For the account of what was skipped."""
    sheets: list[str] = field(default_factory=list)
    """All of those in `path`, loaded or not."""
    noun: str = "sheets, usable as tables"
    """What a reply calls those."""
    joined: dict[str, Selection] = field(default_factory=dict)
    """By name, the files of those in `tables`."""


def load_tables(session: Session, path: str, choice: Choice, more: object, sql: str) -> Catalog:
    wanted = _checked(more)
    if choice.range and "!" in choice.range:
        sheet, cells = split_sheet(choice.range)
        choice = choice._replace(sheet=choice.sheet or sheet, range=cells)
    if choice.range:
        CellRange.parse(choice.range)
    selection = select([path])
    first, words = selection.sources[0], table_words(sql)
    others = words - {"t", *(name.lower() for name in wanted)}
    catalog = Catalog([selection], [] if selection.is_batch else table_names(first))
    known = catalog.sheets
    stored = stored_tables(first) if not selection.is_batch or (others and "t" not in words) else []
    if stored:
        catalog.sheets = [table.name for table in stored if not (table.is_internal or table.fault)]
        catalog.noun, known = "tables", [table.name for table in stored]
    elif others and "t" not in words and not selection.is_batch:
        known = known or record_set_names(first)
    named = {name: sheet for sheet in known for name in (sheet, sheet.strip()) if name.lower() in others}
    # How to read dates, numbers and totals holds for every table that doesn't say otherwise.
    shared = choice._replace(sheet=None, range=None, header_rows=None)
    if stored and choice.sheet is None and not sole_table(first):
        # Here `t` can only be the query's own alias.
        if not named and words.isdisjoint(name.lower() for name in wanted):
            raise no_such_table(first, others)
    elif "t" in words or not named or choice != shared:
        session.add_table("t", selection, choice)
    for name, sheet in named.items():
        session.add_table(name, selection, shared._replace(sheet=sheet))
    for name, (other_path, own) in wanted.items():
        catalog.joined[name] = select([other_path])
        catalog.selections.append(catalog.joined[name])
        merged = Choice._make(theirs if mine is None else mine for mine, theirs in zip(own, shared, strict=True))
        if merged.sheet is None and not catalog.selections[-1].is_batch:
            tables = stored_tables(catalog.selections[-1].sources[0])
            merged = merged._replace(
                sheet=next((each.name for each in tables if each.name.lower() == name.lower()), None)
            )
        session.add_table(name, catalog.selections[-1], merged)
    return catalog


def _checked(given: object) -> dict[str, tuple[str, Choice]]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise ToolError(_FORM)
    tables: dict[str, tuple[str, Choice]] = {}
    for name, value in given.items():
        if not isinstance(name, str) or not name.strip() or name.lower() in {"t", *map(str.lower, tables)}:
            raise ToolError(
                f"tables can't use the name {name!r:.60}: it is blank or taken (t is path). Choose another."
            )
        keys = dict(value) if isinstance(value, Mapping) else {"path": value}
        path, sheet, cells, header_rows, date_order, decimal, all_rows = (
            keys.pop(key, None) for key in ("path", *Choice._fields)
        )
        if keys:
            takes = ", ".join(Choice._fields)
            raise ToolError(f"tables.{name} has no key {next(iter(keys))!r:.60}. It takes path, {takes}.")
        if date_order not in (None, *_ORDERS) or decimal not in (None, ".", ",") or all_rows not in (None, 0, 1):
            raise ToolError(f'In tables.{name}, date_order is dmy, mdy or ymd, decimal "." or ",", all_rows a boolean.')
        if not isinstance(path, str | os.PathLike):
            raise ToolError(f"tables.{name} needs a path. {_FORM}")
        if header_rows is not None and not re.fullmatch("[0-9]{1,6}", str(header_rows)):
            raise ToolError(f"tables.{name}.header_rows must be a whole number, 0 or more, not {header_rows!r:.60}.")
        sheet, cells = (None if each in (None, "") else str(each) for each in (sheet, cells))
        header_rows = None if header_rows is None else int(header_rows)
        tables[name] = os.fspath(path), Choice(sheet, cells, header_rows, date_order, decimal, all_rows or None)
    return tables
