"""A row for each record, written as JSON for a table to load.

It takes two passes, since a record's template isn't final until every record has been seen.
"""

import json
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from tiny_context.logs.containers import service_of
from tiny_context.logs.files import LogFile
from tiny_context.logs.layouts import as_text
from tiny_context.logs.passes import Job, Matched, Pass, Place, Work, places_in
from tiny_context.logs.records import Batch, Reader
from tiny_context.logs.structured import Fields
from tiny_context.logs.templates import Template
from tiny_context.logs.times import DAY, FIRST_DAY, NO_TIME

MOST_FIELDS = 200
_MOST_LEFT_OUT = 1_000
_TYPES = {
    "BIGINT": re.compile(r"-?(?:0|[1-9][0-9]{0,17})"),
    "DOUBLE": re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?"),
    "BOOLEAN": re.compile("true|false"),
}


class Field(NamedTuple):
    key: str
    """In the rows."""
    types: list[str]
    """Those that all its values fit."""

    @property
    def type(self) -> str:
        return self.types[0] if 0 < len(self.types) < len(_TYPES) else "VARCHAR"


class Rows(NamedTuple):
    files: list[Path]
    ids: dict[Template, int]
    fields: dict[str, Field]
    left_out: dict[str, None]


class _Labels(NamedTuple):
    """Of one batch's records."""

    first_line: int
    templates: list[Template]
    indexes: Sequence[int]
    """Into `templates`."""


def write_rows(logs: Sequence[LogFile], folder: Path) -> Rows:
    unused = [deepcopy(log.reader) for log in logs]
    mining, labelling = Pass(), _Labelling()
    _run(mining, logs, labelling)
    for log, reader in zip(logs, unused, strict=True):
        log.reader, reader.written = reader, []
    writing = _Writing(labelling.by_chunk, Rows([], mining.miner.ids(), {}, {}), folder)
    _run(Pass(matches=False), logs, writing)
    return writing.rows


def _run(reading: Pass, logs: Sequence[LogFile], job: Job) -> None:
    for _ in reading.run(logs, places_in(logs), job):
        pass


class _Labelling:
    seconds_a_megabyte = 0.01

    def __init__(self) -> None:
        self.by_chunk: dict[int, list[_Labels]] = defaultdict(list)

    @property
    def work(self) -> Work:
        return _label

    def brief(self, place: Place, originals: Mapping[int, Template]) -> None:
        return None

    def take(self, done: list[_Labels], place: Place, lines_before: int, own: Callable[[Template], Template]) -> None:
        for first_line, templates, indexes in done:
            self.by_chunk[place.number].append(_Labels(first_line + lines_before, list(map(own, templates)), indexes))


def _label(reader: Reader, matched: list[Matched], brief: None) -> list[_Labels]:
    labels = []
    for batch, templates, _ in matched:
        met = {template: at for at, template in enumerate(dict.fromkeys(templates))}
        labels.append(
            _Labels(batch.numbers[0], [each.current for each in met], array("I", map(met.__getitem__, templates)))
        )
    return labels


class _Order(NamedTuple):
    path: Path
    file: int
    labels: list[_Labels]
    ids: dict[Template, int]


class _Writing:
    seconds_a_megabyte = 0.08

    def __init__(self, labels: dict[int, list[_Labels]], rows: Rows, folder: Path) -> None:
        self._labels, self.rows, self._folder = labels, rows, folder

    @property
    def work(self) -> Work:
        return _write

    def brief(self, place: Place, originals: Mapping[int, Template]) -> _Order:
        labels = [
            each._replace(templates=[one.current for one in each.templates]) for each in self._labels[place.number]
        ]
        ids = {template: self.rows.ids[template] for each in labels for template in each.templates}
        return _Order(self._path(place), place.file, labels, ids)

    def _path(self, place: Place) -> Path:
        return self._folder / f"rows-{place.number}"

    def take(
        self, done: dict[str, Field], place: Place, lines_before: int, own: Callable[[Template], Template]
    ) -> None:
        files, _, fields, left_out = self.rows
        files.append(self._path(place))
        for name, field in done.items():
            if name in fields or len(fields) < MOST_FIELDS:
                fields[name] = Field(field.key, [each for each in fields.get(name, field).types if each in field.types])
            elif len(left_out) < _MOST_LEFT_OUT:
                left_out[name] = None


def _write(reader: Reader, matched: list[Matched], order: _Order) -> dict[str, Field]:
    """Returns the fields that it met."""
    values: dict[str, set[str]] = defaultdict(set)
    pairs = zip(matched, order.labels, strict=False)
    write_json(order.path, [row for each, labels in pairs for row in _rows(reader, each.batch, labels, order, values)])
    return {
        name: Field(_key(name), [kind for kind, pattern in _TYPES.items() if all(map(pattern.fullmatch, texts))])
        for name, texts in values.items()
    }


def _rows(
    reader: Reader, batch: Batch, labels: _Labels, order: _Order, values: dict[str, set[str]]
) -> Iterator[dict[str, Any]]:
    def store(fields: Fields, row: dict[str, Any]) -> None:
        for name, value in fields.items():
            met = values[name]
            if value is not None:
                text = row[_key(name)] = str(value) if type(value) is int else as_text(value)
                met.add(text)

    layout, first = reader.layout, batch.numbers[0]
    kinds = [(each, order.ids[each], "***" in each.text) for each in labels.templates]
    ends = [*batch.numbers[1:], batch.last_line + 1]
    records = zip(batch.lines, batch.exact_times(), labels.indexes, batch.numbers, ends, strict=False)
    for at, (line, time, index, number, end) in enumerate(records):
        (template, template_id, has_secret), entry = kinds[index], layout.parse(line)
        # Records are unwrapped and tidied, so their own lines won't do.
        written = batch.written[number - first : end - first]
        raw = written[0] if len(written) == 1 else reader.as_written(written)
        message = "\n".join([entry.message, *batch.traces[at]]) if at in batch.traces else entry.message
        row = {
            "raw": raw,
            "line": labels.first_line + number - first,
            "time": None if time == NO_TIME else round(time * 1e6),
            "template_id": template_id,
            "params": template.variables(entry.masked_subject(line) if has_secret else entry.subject),
        }
        # Each key that is left out saves time.
        if raw.endswith(message):
            row["tail"] = len(message)
        else:
            row["message"] = message
        if order.file:
            row["file"] = order.file
        # The mark keeps these apart from a record's own fields of the same name.
        if batch.containers and (container := batch.containers[at]):
            store({"\0container": container, "\0service": service_of(container)}, row)
        if reader.is_undated and time != NO_TIME:
            store({"\0day": int((time - FIRST_DAY) // DAY) + 1}, row)
        if fields := entry.fields or layout.header_fields(line):
            store(fields, row)
        yield row


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """The same in every process, and safe in SQL."""
    return "f" + blake2b(name.encode("utf-8", "surrogatepass"), digest_size=7).hexdigest()


def write_json(path: Path, rows: list[dict[str, Any]]) -> None:
    """As one array. Encoding many rows at once is quicker than a line for each."""
    path.write_text(json.dumps(rows, ensure_ascii=False, check_circular=False), "utf-8", "replace")
