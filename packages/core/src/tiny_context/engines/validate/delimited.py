"""The checks of a CSV file: rows as wide as the header, sound quoting, and each row against a schema."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from tiny_context.engines.validate.findings import Findings
from tiny_context.engines.validate.records import Record, RecordScanner
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import KeyPath, Position, Problem, Spot, Values, exact_number, preview
from tiny_context.reply.phrases import count, listing
from tiny_context.sources.source import Source
from tiny_context.tables.delimited import Dialect, Header, find_header, named_delimiter, sniff_dialect

if TYPE_CHECKING:
    from tiny_context.engines.validate.schema import Schema

_NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,(?:[0-9]{1,2}|[0-9]{4,})")
_BOOLEANS = {"true": True, "false": False}
_HEAD_RECORDS = 250
_MOST_COLUMNS_JUDGED = 20_000
"""Weighing which row is the header takes too long on more, so it is the first."""


def check_table(source: Source, schema: "Schema | None", findings: Findings) -> str:
    """Returns what the file is, in words."""
    dialect = _dialect_of(source)
    scanner = RecordScanner(source, dialect)
    records = islice(scanner, dialect.skip_lines, None)
    head = list(islice(records, _HEAD_RECORDS))
    findings.checked += ["row widths", "quoting"]
    if not any(record.text.strip() for record in head):
        findings.add(Problem("the file holds no rows", Position(1, 1), severity="error" if schema else "warning"))
        return "CSV, 0 rows"
    if dialect.backslash_escapes:
        findings.notes.append(Note(Code.METHOD, 'Read with \\" as an escaped quote, which not every reader accepts.'))

    rows = _Rows(schema, dialect, findings) if schema else None
    is_vast = any(len(record.starts) > _MOST_COLUMNS_JUDGED for record in head)
    found = Header([], head[0].line + 1, head[0].line) if is_vast else find_header(source, dialect)
    index = _header_index(head, found, scanner, rows)
    header, width = head[index], len(head[index].starts)
    names = [name.strip() for name in scanner.cells(header)]
    has_header = found.header_line is not None or header.line < found.data_line or bool(rows and rows.knows(names))
    _check_titles(head[:index], header, findings)
    if has_header:
        _check_names(header, names, findings)
    if rows:
        rows.name_columns(names if has_header else [f"column{number}" for number in range(1, width + 1)])
    else:
        scanner.pass_over(width)

    total = -has_header
    for record in _without_blanks(chain(head[index:], records), scanner, findings):
        total += 1
        for fault in record.faults:
            findings.add(fault)
        if record.faults and any(fault.severity == "error" for fault in record.faults):
            continue
        if len(record.starts) != width:
            describe = partial(_wrong_width, record, width, "the header" if has_header else "the first row")
            findings.add_lazily(("width", len(record.starts)), "error", describe)
        elif rows and total:
            rows.check(record, scanner.cells(record))
    if rows:
        rows.finish(has_header)
    return f"CSV, {count(total + scanner.passed_over, 'row')}, {count(width, 'column')}, {dialect.name}"


def _dialect_of(source: Source) -> Dialect:
    """A reader may take a ragged file for one column of text, but its name promises fields."""
    dialect = sniff_dialect(source)
    if dialect.delimiter.isprintable() or dialect.delimiter == "\t":
        return dialect
    return replace(dialect, delimiter=named_delimiter(source))


def _header_index(head: list[Record], found: Header, scanner: RecordScanner, rows: "_Rows | None") -> int:
    """The record that sets the width. A row that the schema's names pick out overrules the usual guess."""
    filled = [index for index, record in enumerate(head) if record.text.strip()]
    line = found.header_line or found.data_line
    guess = next((index for index in filled if head[index].line >= line), filled[0])
    earlier = [index for index in filled if index < guess]
    if rows and (named := [index for index in [*earlier, guess] if rows.knows(scanner.cells(head[index]))]):
        return named[0]
    # A title is one cell, or a comment, or stands apart. Anything else is a row like the rest.
    while earlier and earlier[-1] == guess - 1:
        cells = scanner.cells(head[guess - 1])
        if sum(map(bool, cells)) < 2 or cells[0].startswith("#") or cells[0].endswith(":"):
            break
        guess = earlier.pop()
    return guess


def _check_titles(titles: list[Record], header: Record, findings: Findings) -> None:
    if titles:
        message = (
            f"{count(header.line - titles[0].line, 'line')} above the header, which is taken to be line {header.line}"
        )
        findings.add(Problem(message, Position(titles[0].line, 1), severity="warning"))
    for fault in (fault for record in titles for fault in record.faults):
        findings.add(fault)


def _check_names(header: Record, names: list[str], findings: Findings) -> None:
    def describe(index: int) -> Problem:
        name = names[index]
        repeated = f"duplicate column name {preview(name)} (fields {first_uses[name] + 1} and {index + 1})"
        message = repeated if name else f"field {index + 1} of the header is empty"
        return Problem(message, header.position(header.starts[index]), severity="warning")

    first_uses: dict[str, int] = {}
    for index, name in enumerate(names):
        if first_uses.setdefault(name, index) != index or not name:
            findings.add_lazily(("column name", bool(name)), "warning", partial(describe, index))


def _without_blanks(records: Iterator[Record], scanner: RecordScanner, findings: Findings) -> Iterator[Record]:
    """Each run of blank lines is a warning, unless it ends the file."""
    blank_line = passed_over = 0
    for record in chain(records, [None]):
        is_row = record is not None and bool(record.text.strip(" "))
        if blank_line and (is_row or scanner.passed_over > passed_over):
            findings.add(Problem("blank line between rows", Position(blank_line, 1), severity="warning"))
            blank_line = 0
        passed_over = scanner.passed_over
        if record and is_row:
            yield record
        elif record:
            blank_line = blank_line or record.line


def _wrong_width(record: Record, width: int, standard: str) -> Problem:
    """Placed at the first field too many, or where the next one should have been."""
    fields = len(record.starts)
    position = record.position(record.starts[width] if fields > width else len(record.text))
    return Problem(f"{count(fields, 'field')}, but {standard} has {width}", position)


class _Rows:
    """Checks each row as an object. A cell is text unless the schema asks for something that it can be read as."""

    def __init__(self, schema: "Schema", dialect: Dialect, findings: Findings) -> None:
        self._schema, self._dialect, self._findings = schema.for_rows(), dialect, findings
        self._columns: list[tuple[str, set[str]]] = []
        self._notes: dict[Note, None] = {}
        if self._schema is not schema:
            self._notes[
                Note(
                    Code.METHOD,
                    "Each row was checked against the schema's items; its rules for the whole array were not.",
                )
            ] = None

    def knows(self, names: list[str]) -> bool:
        return not self._schema.property_names().isdisjoint(name.strip() for name in names)

    def name_columns(self, names: list[str]) -> None:
        self._columns = [(name, self._schema.types_of(name)) for name in names]
        if absent := sorted(self._schema.property_names().difference(names)):
            self._notes[Note(Code.METHOD, f"The schema names columns that the file lacks: {listing(absent)}.")] = None

    def check(self, record: Record, cells: list[str]) -> None:
        row = {}
        for (name, types), cell in zip(self._columns, cells, strict=False):
            if not types or types == {"string"}:
                row[name] = cell
            elif cell or "null" in types or "string" in types:
                row[name] = self._typed(cell, types)
            else:
                self._notes[
                    Note(Code.METHOD, "An empty cell counts as missing where the schema allows neither text nor null.")
                ] = None
        self._schema.check(Values(row, partial(self._locate, record)), self._findings)

    def _typed(self, cell: str, types: set[str]) -> Any:
        text = cell.strip()
        if "integer" in types or "number" in types:
            if _NUMBER.fullmatch(text):
                return exact_number(text)
            if self._dialect.delimiter == ";" and _DECIMAL_COMMA.fullmatch(text):
                self._notes[Note(Code.METHOD, "A comma in a number was read as its decimal point.")] = None
                return exact_number(text.replace(",", "."))
        if "boolean" in types and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        is_null = not text or (text.lower() == "null" and "string" not in types)
        return None if is_null and "null" in types else cell

    def _locate(self, record: Record, path: KeyPath) -> Spot:
        starts = {name: start for (name, _), start in zip(self._columns, record.starts, strict=False)}
        position = record.position(starts.get(str(path[0]), 0) if path else 0)
        return Spot(position, position, position.line)

    def finish(self, has_header: bool) -> None:
        self._findings.checked.append("schema")
        self._findings.notes += self._notes
        if not has_header:
            self._findings.notes.append(
                Note(Code.NO_HEADER, "No header was found, so the columns are column1, column2 and so on.")
            )
