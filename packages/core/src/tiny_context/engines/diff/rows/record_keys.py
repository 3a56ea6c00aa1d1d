"""The IDs of records, and advice on which fields could serve as one."""

from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

from tiny_context.engines.diff.rows.fields import MISSING, Steps, leaves, value_at
from tiny_context.engines.diff.rows.record_reading import parse_record, raw_records
from tiny_context.model.values import exact_number, pointer_to
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source

_FIELDS_TO_ADVISE_FROM = 60


def identifier(value: Any) -> Hashable | None:
    """Equal for equal IDs, so 1 is 1.0 but is neither "1" nor true. None for what can't be an ID."""
    kind = type(value)
    if kind is str:
        return value if value and not value.isspace() else None
    if kind is bytes:
        return int(value) if len(value) < 100 and value.isdigit() else exact_number(value.decode())
    return (value,) if kind is bool else None


def fault_of(value: Any) -> str:
    """Why a value is no ID."""
    if value is MISSING:
        return "is missing"
    if value is None or type(value) is str:
        return "is empty" + (" (null)" if value is None else "")
    return f"is {'an object' if type(value) is dict else 'an array'}, not a string or a number"


def unique_fields(sources: list[Source], records_path: str | None, most: int = 50_000) -> tuple[list[str], str]:
    """The pointers that identify each of the first `most` records of each file, and a sentence that says so."""
    fields: list[Steps] | None = None
    unique: list[Steps] = []
    extent = "both files"
    for source in sources:
        seen: dict[Steps, set[Hashable]] = {steps: set() for steps in unique}
        for number, record in enumerate(islice(_records(source, records_path), most), 1):
            if fields is None:
                fields = list(islice(leaves(record, 3), _FIELDS_TO_ADVISE_FROM))
                seen = {steps: set() for steps in fields}
            for steps, known in list(seen.items()):
                known.add(found := identifier(value_at(record, steps)))
                if found is None or len(known) < number:
                    del seen[steps]
            if number == most:
                extent = f"the first {number:,} records of both files"
        unique = list(seen)
    if pointers := [pointer_to(steps) for steps in unique]:
        return pointers, f"Unique in {extent}: {listing(pointers)}."
    if fields:
        return [], f"No one field is unique; key may list several of: {listing(list(map(pointer_to, fields)), 20)}."
    return [], 'The records have no named fields; the pointer "" is the whole record, and /0 its first item.'


def _records(source: Source, records_path: str | None) -> Iterator[Any]:
    for line, text, value in raw_records(source, records_path):
        yield parse_record(source, line, text) if value is MISSING else value
