"""Comparing two tables, or every sheet of two workbooks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tiny_context.engines.diff.alignment import differences
from tiny_context.engines.diff.changes import Change, ChangeKind, Comparison, notes_of
from tiny_context.engines.diff.rows.cell_extras import extra_changes, shows_units
from tiny_context.engines.diff.rows.fields import MISSING, FieldChange
from tiny_context.engines.diff.rows.row_changes import ROW_KINDS, RowChange, changes_by, listing_order, row_summary
from tiny_context.engines.diff.rows.table_rows import RowMatch, shown_cell
from tiny_context.engines.diff.rows.table_sides import TableSide, load_side, take_further_tables
from tiny_context.engines.diff.scope import Scope
from tiny_context.engines.diff.unshown import unshown_differences, unshown_in
from tiny_context.model.context import report_progress
from tiny_context.model.errors import ToolError, nearest
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import clip, count, listing
from tiny_context.sources.source import Source
from tiny_context.sql.session import Session, open_session, table_names
from tiny_context.sql.table import Choice
from tiny_context.tables.cells.content import Workbook
from tiny_context.views.tables import stored_tables

_OUTSIDE = "outside the table"


@contextmanager
def compare_tables(old: Source, new: Source, scope: Scope) -> Iterator[Comparison]:
    with open_session() as session:
        pairs = _paired_sheets(table_names(old), table_names(new))
        sheets: list[_Sheet] = []

        def add(title: str, label: str, sides: tuple[TableSide, ...]) -> None:
            sheets.append(_Sheet(session, f"matched{len(sheets)}", title, label, sides, scope))
            sheets[-1].match(old, new)

        books = [_cells_of(each) for each in (old, new)]
        for number, (title, names) in enumerate(pairs):
            report_progress(number, len(pairs), f"Comparing {title or 'rows'}")
            sides = _load_pair(session, (old, new), names)
            further = take_further_tables(*sides)
            add(title, title and f'Sheet "{title}"', sides)
            if not scope.fields and names[0] in books[0].sheets and names[1] in books[1].sheets:
                sheets[-1].outside += extra_changes(books[0].sheets[names[0]], books[1].sheets[names[1]], title)
            for before, after in further:
                place = f"{title} {after.range}".strip()
                sides = load_side(session, "side0", old, before), load_side(session, "side1", new, after)
                add(place, f"Table {place}", sides)
        _check_columns(scope, sheets)
        comparison = _comparison(old, new, scope, sheets, [names for _, names in pairs])
        if not scope.fields:
            _compare_the_rest(comparison, (old, new), books)
        yield comparison.settle()


def _cells_of(source: Source) -> Workbook:
    tables = source.format.named_tables
    return tables.cells(source) if tables and tables.cells else Workbook({}, [])


def _compare_the_rest(comparison: Comparison, sources: tuple[Source, Source], books: list[Workbook]) -> None:
    unshown = [
        {
            **unshown_in(source, with_document=False),
            "Printed headers and footers": [words for sheet in book.sheets.values() for words in sheet.margins],
            "Hidden sheets": [name for name, sheet in book.sheets.items() if sheet.info.hidden],
            "Defined names": sorted(f"{name.full_name} = {' '.join(name.meaning.split())}" for name in book.names),
        }
        for source, book in zip(sources, books, strict=True)
    ]
    sheets = [sheet for book in books for sheet in book.sheets.values()]
    unread = (table for source in sources for table in stored_tables(source) if table.fault and not table.is_view)
    comparison.not_compared += dict.fromkeys(f"table {table.name}" for table in unread)
    if sources[0].format is sources[1].format:
        comparison.add_differences(unshown_differences(*unshown))
        old, new = ({(name, at) for name, each in book.sheets.items() for at in each.formula_codes} for book in books)
        comparison.not_compared += ["compiled formulas"] if old != new else []
        return
    are_workbooks = all(book.sheets for book in books)
    comparison.not_compared += [what.lower() for each in unshown for what, items in each.items() if items]
    if any(sheet.formula_codes or (sheet.formulas and not are_workbooks) for sheet in sheets):
        comparison.not_compared.append("formulas")
    if not are_workbooks and any(sheet.remarks or sheet.links or sheet.struck for sheet in sheets):
        comparison.not_compared.append("comments, links and strikes")
    if not are_workbooks and any(map(shows_units, sheets)):
        comparison.not_compared.append("currencies and units in number formats")


def _load_pair(session: Session, sources: tuple[Source, Source], sheets: tuple[Any, Any]) -> tuple[TableSide, ...]:
    def load(header_rows: int | None) -> tuple[TableSide, ...]:
        return tuple(
            TableSide()
            if sheet is MISSING
            else load_side(session, f"side{index}", source, Choice(sheet, None, header_rows))
            for index, (source, sheet) in enumerate(zip(sources, sheets, strict=True))
        )

    old, new = load(None)
    if not old.types or not new.types or old.has_no_header == new.has_no_header:
        return old, new
    # Each header is guessed from its own file. If the guesses disagree, a first row that both share is a header.
    old, new = load(1)
    return load(0) if old.types.keys().isdisjoint(new.types) else (old, new)


def _paired_sheets(old: list[str], new: list[str]) -> list[tuple[str, tuple[Any, Any]]]:
    """Each pair's title and its sheets: None for a file that is one table, and MISSING for a side that lacks it."""
    if len(old) <= 1 and len(new) <= 1:
        return [("", (next(iter(old), None), next(iter(new), None)))]
    if not old or not new:
        first, *others = old or new
        pairs = [(first, (first, None)), *((name, (name, MISSING)) for name in others)]
        return pairs if old else [(title, (after, before)) for title, (before, after) in pairs]
    return [
        (name, (name if name in old else MISSING, name if name in new else MISSING))
        for name in dict.fromkeys(new + old)
    ]


def _named(given: str, columns: list[str]) -> str | None:
    """The column that a name stands for: exactly, as a pointer, or but for its case."""
    bare = given.removeprefix("/").replace("~1", "/").replace("~0", "~")
    folded = {column.casefold(): column for column in reversed(columns)}
    exact = next((name for name in (given, bare) if name in columns), None)
    return exact or folded.get(" ".join(bare.split()).casefold())


class _Sheet:
    def __init__(
        self, session: Session, name: str, title: str, label: str, sides: tuple[TableSide, ...], scope: Scope
    ) -> None:
        old, new = sides
        self.title, self._label, self.old, self.new = title, label, old, new
        self._renamed = old.take_spellings(new)
        self.all_columns = list(old.types | new.types)
        self.shared = [column for column in old.types if column in new.types]
        self.hidden = {_named(each, self.all_columns) or "" for each in scope.ignore}
        if scope.fields:
            self.hidden |= set(self.all_columns) - {_named(each, self.all_columns) for each in scope.fields}
        key = [_named(each, self.shared) for each in scope.key]
        self.given_key = list(dict.fromkeys(column for column in key if column)) if all(key) else []
        self.rows = RowMatch(
            session.connection, name, old, new, [each for each in self.shared if each not in self.hidden]
        )
        self.notes: list[Note] = []
        self.outside = [] if scope.fields else list(self._changes_outside())
        self._ignored = {_named(each, self.all_columns) for each in scope.ignore}

    def match(self, old: Source, new: Source) -> None:
        primary = self.new.key if set(self.new.key) <= set(self.shared) - self._ignored else []
        key = self.given_key or primary or [column for column in self.shared if column not in self._ignored][:1]
        if key and (repeat := self.rows.repeat(key)):
            side, where = repeat
            unique = self.rows.unique_columns([column for column in self.shared if column not in self._ignored])
            advice = (
                f"Unique in both: {listing(unique)}." if unique else "No one column is unique; key may list several."
            )
            if self.given_key:
                raise (old if side is self.old else new).error(
                    f"duplicate key: {listing(key)} must be unique, but {where}. Give another key, or none. {advice}"
                )
            self.notes.append(
                Note(
                    Code.METHOD,
                    f"The first column, {clip(key[0], 80)}, is not unique, so whole rows were matched: an edited row "
                    f"counts as removed and added. Give key to see changed cells. {advice}",
                )
            )
            key = []
        self.rows.match(key)

    def column_changes(self) -> dict[str, list[str]]:
        if not self.old.types or not self.new.types:
            return {}
        sides = {"added_columns": (self.new, self.old), "dropped_columns": (self.old, self.new)}
        found = {
            name: [column for column in side.types if column not in other.types and column not in self.hidden]
            for name, (side, other) in sides.items()
        }
        return {name: columns for name, columns in (found | {"renamed_columns": self._renamed}).items() if columns}

    def _changes_outside(self) -> Iterator[RowChange]:
        old, new = self.old.surroundings, self.new.surroundings
        for gap in differences([hash(text) for _, text in old], [hash(text) for _, text in new]):
            removed, added = old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end]
            if len(removed) == len(added):
                yield from (self._outside_change("changed", *pair) for pair in zip(removed, added, strict=True))
            else:
                yield from (self._outside_change("removed", row, None) for row in removed)
                yield from (self._outside_change("added", None, row) for row in added)

    def _outside_change(self, kind: ChangeKind, old: tuple[int, str] | None, new: tuple[int, str] | None) -> RowChange:
        return RowChange(
            kind=kind,
            key={},
            fields=[FieldChange("text", old[1] if old else MISSING, new[1] if new else MISSING)],
            old=self.old.locate_row(old[0]) if old else None,
            new=self.new.locate_row(new[0]) if new else None,
            show=shown_cell,
            heading=f"{self.title} ({_OUTSIDE})".strip(),
        )

    def lines(self) -> list[str]:
        lines = [
            f"{name.replace('_', ' ').capitalize()}: {listing(each, 20)}"
            for name, each in self.column_changes().items()
        ]
        lines += changes_by("column", self.rows.by_column)
        if not self.title:
            return lines
        if not any(self.rows.counts[kind] for kind in ROW_KINDS) and not lines:
            return []
        key = f" · key {listing(self.rows.key, 4)}" if self.rows.key else ""
        return [" · ".join([f"{self._label} {row_summary(self.rows.counts, 'row')}{key}", *lines])]

    def all_notes(self) -> list[Note]:
        notes = [*self.notes, *notes_of(self.old.notes, self.new.notes)]
        if respelt := self.rows.respelt:
            examples = [f"{column} {shown_cell(old)} → {shown_cell(new)}" for column, (_, old, new) in respelt.items()]
            cells = count(sum(number for number, _, _ in respelt.values()), "cell")
            notes.append(
                Note(
                    Code.METHOD,
                    f"Not counted: {cells} with the same value written another way ({listing(examples, 3, '; ')}).",
                )
            )
        return [note.about(self._label) for note in notes]

    def details(self) -> dict[str, Any]:
        rows = {"key": self.rows.key, "counts": self.rows.counts, "changes_by_column": self.rows.by_column}
        return {"name": self.title, **rows, **self.column_changes(), "changes_outside": len(self.outside)}


def _check_columns(scope: Scope, sheets: list[_Sheet]) -> None:
    every = list(dict.fromkeys(column for sheet in sheets for column in sheet.all_columns))
    for argument, names in (("key", scope.key), ("fields", scope.fields)):
        for name in names:
            if not _named(name, every):
                similar = "".join(f" Did you mean {near}?" for near in nearest(name, every, 1))
                raise ToolError(
                    f"{argument}: neither file has a column {name:.80}.{similar} Columns: {listing(every, 40)}."
                )
    comparable = [sheet for sheet in sheets if sheet.old.types and sheet.new.types]
    if scope.key and comparable and not any(sheet.given_key for sheet in sheets):
        shared = list(dict.fromkeys(column for sheet in sheets for column in sheet.shared))
        raise ToolError(f"key must name columns that both tables have: {listing(shared, 40) or 'they share none'}.")


def _comparison(
    old: Source, new: Source, scope: Scope, sheets: list[_Sheet], names: list[tuple[Any, Any]]
) -> Comparison:
    counts: Counter[str] = Counter()
    for sheet in sheets:
        counts.update(sheet.rows.counts)
    lone = {
        "added_sheets": [after for before, after in names if before is MISSING],
        "dropped_sheets": [before for before, after in names if after is MISSING],
    }
    outside = [change for sheet in sheets for change in sheet.outside]
    total = sum(counts[kind] for kind in ROW_KINDS) + len(outside)
    identical = not (total or any(lone.values()) or any(sheet.column_changes() for sheet in sheets))

    preface = scope.lines + [
        f"{name.replace('_', ' ').capitalize()}: {listing(each, 20)}" for name, each in lone.items() if each
    ]
    preface += [line for sheet in sheets for line in sheet.lines()]
    if outside:
        preface.append(f"Besides the rows: {count(len(outside), 'change')} in formulas, comments, titles or the like")
    notes = notes_of(old.notes, new.notes) + [note for sheet in sheets for note in sheet.all_notes()]
    every = [column for sheet in sheets for column in sheet.all_columns]
    notes += [
        Note(Code.ARGUMENT, f"ignore: neither file has a column {name}.")
        for name in scope.ignore
        if not _named(name, every)
    ]
    only = sheets[0]
    extent = (
        count(len(names), "sheet") if only.title else f"key {listing(only.rows.key, 4)}" if only.rows.key else "no key"
    )
    extent += f" · {count(len(outside), 'other change')}" if outside else ""
    return Comparison(
        mode="table",
        summary=f"{'identical: ' if identical else ''}{row_summary(counts, 'row')} · {extent}",
        counts=dict(counts),
        total=total,
        changes=lambda skip: _changes(sheets, skip),
        identical=identical,
        raw_tokens=sum(side.table.raw_tokens for sheet in sheets for side in (sheet.old, sheet.new)),
        preface=preface,
        details=scope.given | {"tables": [sheet.details() for sheet in sheets]} | {k: v for k, v in lone.items() if v},
        notes=notes,
    )


def _changes(sheets: list[_Sheet], skip: int) -> Iterator[Change]:
    sizes: dict[tuple[_Sheet, ChangeKind | None], int] = {}
    for sheet in sheets:
        sizes |= {(sheet, kind): sheet.rows.counts[kind] for kind in ROW_KINDS}
        sizes[sheet, None] = len(sheet.outside)
    for (sheet, kind), run in listing_order(sizes, skip):
        yield from (
            sheet.rows.changes(kind, run, sheet.title, sheet.hidden) if kind else sheet.outside[run.start : run.stop]
        )
