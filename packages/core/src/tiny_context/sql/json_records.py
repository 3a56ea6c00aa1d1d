"""JSON, JSONL, YAML, TOML and XML as a table of records. Types are the file's own, and no digit of a number is lost."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from tiny_context.database import file_literal, identifier, literal
from tiny_context.inputs.selection import Selection
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.model.large_values import PLAIN_KINDS, Large, most_text_to_hold, whole
from tiny_context.model.limits import CALL_MEMORY
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import BooleanWord, Problem, pointer_to
from tiny_context.reply.phrases import count, listing, number_ranges
from tiny_context.sources.source import Source
from tiny_context.sql.record_sets import MOST_FIELDS, chosen_records
from tiny_context.sql.table import Caveat, Choice, Table
from tiny_context.tables.column_names import unique_names
from tiny_context.tables.column_types import column_type
from tiny_context.tables.readings import VALUE, Style
from tiny_context.tables.rows import label_of
from tiny_context.views.values import read_values, refusing

_MOST_COLUMNS = 5_000
_DEEPEST_STRUCT = 8
_SHORT_NUMBER = 12
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d{1,6})?Z?)?", re.ASCII)
_SAMPLED_STRINGS = 100
_CHARACTERS_IN_A_FILE = 1 << 20
"""DuckDB parses up to 2,048 rows of a file at once, and nested arrays take up to 100 times the memory of their text."""


class _Shape:
    """What has been seen at one place in the records."""

    def __init__(self) -> None:
        self.types: set[type] = set()
        self.fields: dict[str, _Shape] = {}
        self.item: _Shape | None = None
        self.largest = 0
        self.places = 0
        self.digits = 0
        self.longest = 0
        self.all_moments = True
        self.strings = Counter[str]()
        """A sample, of a nested field."""

    def add(self, value: Any, depth: int = 0) -> None:
        if value is None:
            return
        self.types.add(kind := str if type(value) is BooleanWord else type(value))
        if kind is str:
            if self.all_moments:
                self.all_moments = _is_moment(value)
                self.longest = max(self.longest, len(value))
            if depth > 1 and len(self.strings) < _SAMPLED_STRINGS:
                self.strings[value[:80]] += 1
        elif kind is int:
            if abs(value) > self.largest:
                self.largest = abs(value)
        elif kind is Decimal:
            _, digits, exponent = value.as_tuple()
            self.places, self.digits = max(self.places, -exponent), max(self.digits, len(digits))
            self.largest = max(self.largest, 10 ** min(max(len(digits) + exponent, 0), 400) - 1)
        elif depth > _DEEPEST_STRUCT + 1:
            return
        elif kind is list:
            self.item = self.item or _Shape()
            for each in value:
                self.item.add(each, depth + 1)
        elif kind is dict:
            for key, each in value.items():
                if key not in self.fields and len(self.fields) > (MOST_FIELDS if depth else _MOST_COLUMNS):
                    continue
                (self.fields.get(key) or self.fields.setdefault(key, _Shape())).add(each, depth + 1)

    def sql_type(self, depth: int = 0) -> str:
        if self.types == {dict}:
            keys = {key.lower() for key in self.fields if key.isprintable() and key}
            if not 0 < len(keys) == len(self.fields) <= MOST_FIELDS or depth >= _DEEPEST_STRUCT:
                return "JSON"
            fields = (f"{identifier(key)} {each.sql_type(depth + 1)}" for key, each in self.fields.items())
            return f"STRUCT({', '.join(fields)})"
        if self.types == {list} and self.item and depth < _DEEPEST_STRUCT:
            return self.item.sql_type(depth + 1) + "[]"
        if self.types & {dict, list}:
            return "JSON"
        if self.types == {str} and self.all_moments and depth:
            return "TIMESTAMP" if self.longest > 10 else "DATE"
        if self.types == {bool}:
            return "BOOLEAN"
        return self._number_type() if self.types and self.types <= {int, Decimal, float} else "VARCHAR"

    def caveats(self, key: str, depth: int = 0) -> Iterator[Caveat]:
        """For nested strings that hold numbers or dates, which are left as text."""
        if depth and self.sql_type(depth) == "VARCHAR":
            found = column_type(key, self.strings, Style())
            if not found.is_text or found.caveat():
                how = f" To sort or compare it, use {found.reading.recipe}" if found.reading.recipe else ""
                reason = found.caveat() or f"{VALUE} is text, as in the file.{how}"
                yield Caveat(key, reason.replace(VALUE, identifier(key)), {})
        for name, each in [*self.fields.items(), *([(key, self.item)] if self.item else [])]:
            yield from each.caveats(name, depth + 1)

    def _number_type(self) -> str:
        whole = len(str(min(self.largest, 10**40)))
        if self.types == {int}:
            return "BIGINT" if self.largest < 1 << 63 else "HUGEINT" if whole <= 38 else "VARCHAR"
        if float in self.types or (self.digits <= 17 and (self.places > 9 or whole + self.places > 38)):
            return "DOUBLE"
        if whole + self.places > 38:
            return "VARCHAR"
        return f"DECIMAL({18 if whole + self.places <= 18 and self.places <= 2 else 38},{self.places})"


def _is_moment(text: str) -> bool:
    try:
        return bool(_MOMENT.fullmatch(text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def _exactly(number: Decimal) -> float | str:
    """DuckDB parses a JSON number as a double, but casts a string digit for digit."""
    text = str(number)
    return float(text) if len(text) <= _SHORT_NUMBER and "E" not in text else text


def stage_json(selection: Selection, choice: Choice, folder: Path) -> tuple[str, Table]:
    """A query that selects the records of these files, and what is known of them."""
    shape, table = _Shape(), Table(row_unit="record", row_runs=[(0, 1)])
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"), default=_exactly).encode
    places = dict[str, tuple[str, bool]]()

    def values_in(source: Source) -> Iterable[Any]:
        with source.reading():
            if source.format.value_per_line:
                return _lines(source)
            found = chosen_records(source, choice)
        places.setdefault(found.place, (source.name, found.is_array))
        if len(places) > 1 and choice.sheet is None and not all(is_array for _, is_array in places.values()):
            differing = listing([f"{place or 'the whole file'} in {name}" for place, (name, _) in places.items()])
            raise ToolError(f"These files' rows lie in different places: {differing}. Give sheet to choose one.")
        table.place = found.place
        table.notes += [note for note in found.notes if len(table.notes) < 2 and note not in table.notes]
        return found.records

    def lines() -> Iterator[str]:
        for source, values in selection.each(values_in):
            may_be_large = source.likely_size > most_text_to_hold() and not source.format.value_per_line
            for value in map(partial(_in_memory, source), values) if may_be_large else values:
                record = value if type(value) is dict else _as_record(value)
                shape.add(record)
                yield encode([record, source.name] if selection.is_batch else [record])
            table.raw_tokens += source.estimated_tokens()

    scan = _staged(lines(), folder)
    if not shape.fields:
        raise selection.sources[0].error(
            "it holds no records, so there is no table. "
            + " ".join([*map(str, table.notes)] or ["Check that it is the right file."])
        )
    if len(shape.fields) > _MOST_COLUMNS:
        raise selection.sources[0].error(f"its records have over {_MOST_COLUMNS:,} keys. Use extract with jq instead.")

    names = unique_names([*(label_of(_printable(key)) for key in shape.fields), "filename"])
    selected = []
    for at, (name, each) in enumerate(zip(names, shape.fields.values(), strict=False), 1):
        selected.append(f"{_converted(f'cells[{at}]', each.sql_type())} AS {identifier(name)}")
        table.caveats += [caveat for caveat in each.caveats(name) if caveat.column not in names]
    if selection.is_batch:
        selected.append(f"cells[-1] ->> '$' AS {identifier(names[-1])}")
    pointers = ", ".join(literal(_printable(pointer_to([0, key]))) for key in shape.fields)
    cells = f"SELECT json_extract(json, [{pointers}, '/1']) AS cells"
    return f"SELECT {', '.join(selected)} FROM ({cells} FROM {scan})", table


def _staged(lines: Iterator[str], folder: Path) -> str:
    """Write them, and give the SQL that reads them back in order."""
    paths: list[str] = []
    longest = 1 << 18
    for first in lines:
        path, room = folder / f"records-{len(paths)}", _CHARACTERS_IN_A_FILE
        paths.append(file_literal(path))
        with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            for line in chain([first], lines):
                file.write(line + "\n")
                longest, room = max(longest, len(line)), room - len(line)
                if room < 0:
                    break
    options = f"hive_partitioning = false, maximum_object_size = {4 * longest + 16}"
    return f"read_ndjson_objects([{', '.join(paths)}], {options})"


def _converted(cell: str, sql_type: str) -> str:
    if sql_type == "JSON":
        return f"CASE WHEN {cell}::VARCHAR <> 'null' THEN {cell} END"
    if sql_type.endswith("[]") or sql_type.startswith("STRUCT"):
        return f"json_transform({cell}, {literal(json.dumps(sql_type))})"
    return f"CAST({cell} ->> '$' AS {sql_type})"


def _printable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _in_memory(source: Source, record: Any) -> Any:
    """A record, or a field that was put in one, may be large itself."""
    fields = record.values() if type(record) is dict else [record]
    if PLAIN_KINDS.keys().isdisjoint(map(type, fields)):
        return record
    if sum(each.weight for each in fields if isinstance(each, Large)) > CALL_MEMORY.bytes:
        raise source.error(
            f"one row would take more memory than {CALL_MEMORY}. Give sheet the pointer to an array inside it. "
            f"To see those: {hint('file_map', path=source.name)}"
        )
    return {key: whole(each) for key, each in record.items()} if type(record) is dict else whole(record)


def _as_record(value: Any) -> dict[str, Any]:
    return {f"column{at}": each for at, each in enumerate(value, 1)} if type(value) is list else {"value": value}


def _lines(source: Source) -> Iterator[Any]:
    """A line that can't be read is left out and counted, since one bad line shouldn't cost the rest."""
    broken: set[int] = set()
    note_lesser = refusing(source, source.format)

    def report(problem: Problem) -> None:
        if problem.severity == "error" and not problem.harmless and problem.position:
            broken.add(problem.position.line)
        else:
            note_lesser(problem)

    with source.reading():
        yield from (record.value for record in read_values(source, source.format, report))
    if broken:
        source.note(
            Note(
                Code.MALFORMED,
                f"Left out {count(len(broken), 'line')} of invalid JSON: line {number_ranges(broken, 6)}.",
                f"lines {number_ranges(broken, 6)}",
            )
        )
