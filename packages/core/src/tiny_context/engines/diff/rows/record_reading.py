"""Reading records together with their own text, which is far smaller than their values and quicker to compare."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice, starmap
from typing import Any, NoReturn

from tiny_context.engines.diff.rows.fields import MISSING, Steps, field_changes, leaves, steps_of, value_at
from tiny_context.formats import Format, parse_json, values_format
from tiny_context.model.context import hint, report_progress
from tiny_context.model.large_values import LargeArray, most_text_to_hold
from tiny_context.model.limits import MAX_NESTING
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import KeyPath, Problem, Report, Spot, is_too_deep, pointer_to
from tiny_context.reply.exact_json import exact_json
from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text, text_pieces
from tiny_context.views.values import load_values, read_values

RawRecord = tuple[int, str, Any]
"""Its line, its text, and its value if that had to be parsed anyway, else MISSING."""

_SPACE = re.compile(r"[ \t\r\n]*")
_AFTER_MEMBER = re.compile(r"[ \t\r\n]*(?:(,)[ \t\r\n]*|(?=[\]}]))")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_FIELDS_TO_ADVISE_FROM = 100_000
_UNSOUND = (ValueError, StopIteration, RecursionError, IndexError)


def _unique_members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError
    return members


# As bytes, a number keeps its digits and never equals a string or a boolean. `int` refuses NaN and Infinity.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_members, parse_int=str.encode, parse_float=str.encode, parse_constant=int
)
_scan: Callable[[str, int], tuple[Any, int]] = _DECODER.scan_once  # type: ignore[attr-defined]


def parse_record(source: Source, line: int, text: str) -> Any:
    try:
        value, end = _scan(text, 0)
    except _UNSOUND:
        end = -1
    if end != len(text):
        _explain(source, parse_json(source, text, _refusing(source), line))
    if end > 2 * MAX_NESTING and text.count("[") + text.count("{") > MAX_NESTING and is_too_deep(value):
        raise source.too_deep(line)
    return value


def _refusing(source: Source) -> Report:
    def refuse(problem: Problem) -> None:
        if problem.severity == "error":
            raise source.error(
                f"at {problem.position}: {problem.message}. Mend that before comparing. "
                f"For every problem: {hint('validate_file', path=source.name)}"
            )

    return refuse


def _explain(source: Source, strict_reading: Iterator[object]) -> NoReturn:
    """The fast parser only knows that something is wrong. The strict one raises with what, and where."""
    list(strict_reading)
    raise source.error(f"this is not strict JSON. To see why: {hint('validate_file', path=source.name)}")


def have_same_values(old: Source, new: Source) -> bool:
    before, after = (
        json.loads(
            exact_json([each.value for each in load_values(source)]), parse_int=str.encode, parse_float=str.encode
        )
        for source in (old, new)
    )
    return next(field_changes(before, after), None) is None


def raw_records(source: Source, records_path: str | None) -> Iterator[RawRecord]:
    read_as, steps = values_format(source, as_records=True), steps_of(records_path or "")
    if read_as is None:
        raise source.error(f"this is {source.format}, and records are JSON, JSONL or NDJSON. Use mode summary.")
    if read_as.value_per_line and not (steps and _is_one_line(source)):
        if steps:
            source.note(Note(Code.ARGUMENT, "records_path doesn't apply to JSONL, where each line is a record."))
        return _lines(source)
    is_large = not read_as.value_per_line and source.likely_size > most_text_to_hold()
    if is_large or not read_as.is_json_text or read_as.name_of(source) != read_as.name:
        return _converted(source, read_as, steps)
    return _array_items(source, steps)


def _is_one_line(source: Source) -> bool:
    lines = _lines(source)
    return next(lines, None) is not None and next(lines, None) is None


def _lines(source: Source) -> Iterator[RawRecord]:
    number, unfinished = 0, ""
    for text, _, end in text_pieces(source):
        report_progress(end, None if source.compressed else source.size, f"Reading {source.name}")
        *lines, unfinished = (unfinished + text).split("\n")
        for line in lines:
            number += 1
            if record := line.strip(" \t\r"):
                yield number, record, MISSING
    if record := unfinished.strip(" \t\r"):
        yield number + 1, record, MISSING


def _array_items(source: Source, steps: Steps) -> Iterator[RawRecord]:
    walk = _Walk(source, read_text(source))
    try:
        yield from walk.records(steps)
        is_sound = walk.is_finished
    except _UNSOUND:
        is_sound = False
    if not is_sound:
        _explain(source, parse_json(source, walk.text, _refusing(source)))
    if not walk.found:
        raise _no_array(source, _DECODER.decode(walk.text), steps)


class _Walk:
    """Steps through one JSON document, so that only one record at a time is held as values."""

    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        self.found = False
        self._at = self._passed(_SPACE, 0).end()

    @property
    def is_finished(self) -> bool:
        return self._passed(_SPACE, self._at).end() == len(self.text)

    def _passed(self, pattern: re.Pattern[str], at: int) -> re.Match[str]:
        if not (match := pattern.match(self.text, at)):
            raise ValueError
        return match

    def records(self, steps: Steps) -> Iterator[RawRecord]:
        opener = self.text[self._at]
        if opener == "[" and not steps:
            self.found = True
            yield from self._items()
        elif opener in "[{" and steps:
            for name in self._members():
                if name == steps[0]:
                    yield from self.records(steps[1:])
                else:
                    self._at = _scan(self.text, self._at)[1]
        else:
            self._at = _scan(self.text, self._at)[1]

    def _items(self) -> Iterator[RawRecord]:
        text, line, counted = self.text, 1, 0
        for index, _ in enumerate(self._members()):
            start = self._at
            value, self._at = _scan(text, start)
            line, counted = line + text.count("\n", counted, start), start
            if index % 10_000 == 0:
                report_progress(start, len(text), f"Reading {self.source.name}")
            if self._at - start > 2 * MAX_NESTING and is_too_deep(value):
                raise self.source.too_deep(line)
            yield line, text[start : self._at], value

    def _members(self) -> Iterator[str]:
        """Stops at each value of the array or object that starts here. The caller moves past it."""
        closer = "]" if self.text[self._at] == "[" else "}"
        self._at = self._passed(_SPACE, self._at + 1).end()
        names: set[str] = set()
        index, more = 0, self.text[self._at] != closer
        while more:
            name = str(index)
            if closer == "}":
                name, end = _scan(self.text, self._at)
                if type(name) is not str or name in names:
                    raise ValueError
                names.add(name)
                self._at = self._passed(_COLON, end).end()
            yield name
            after = self._passed(_AFTER_MEMBER, self._at)
            self._at, index, more = after.end(), index + 1, bool(after[1])
        if self.text[self._at] != closer:
            raise ValueError
        self._at += 1


def _converted(source: Source, read_as: Format, steps: Steps) -> Iterator[RawRecord]:
    """YAML, TOML, and JSON that is large or has comments. Several YAML documents may each be a record."""
    documents = list(read_values(source, read_as, _refusing(source)))
    for value, locate in documents:
        records = value_at(value, steps)
        if isinstance(records, list):
            path = [
                int(step) if isinstance(value_at(value, steps[:at]), list) else step for at, step in enumerate(steps)
            ]
            yield from _items(source, records, path, locate)
        elif len(documents) > 1 and not steps:
            yield locate(()).value.line, exact_json(value), MISSING
        else:
            raise _no_array(source, value, steps)


def _items(
    source: Source, records: list[Any], path: list[Any], locate: Callable[[KeyPath], Spot]
) -> Iterator[RawRecord]:
    def rewritten(index: int, record: Any) -> RawRecord:
        spot, text = locate((*path, index)), exact_json(record)
        if isinstance(records, LargeArray) and text[0] in "[{":
            # It spans as many lines as it did, like its neighbours that keep their own text.
            text = text[0] + "\n" * (spot.last_line - spot.value.line) + text[1:]
        return spot.value.line, text, MISSING

    if not isinstance(records, LargeArray):
        yield from starmap(rewritten, enumerate(records))
        return
    for first, run in zip(records.firsts, records.runs, strict=False):
        if text := run.text():
            yield from ((line + run.line - 1, own, value) for line, own, value in _Walk(source, text).records(()))
        else:
            yield from starmap(rewritten, enumerate(run.members(), first))


def _no_array(source: Source, document: Any, steps: Steps) -> Exception:
    paths = islice(leaves(document, 4), _FIELDS_TO_ADVISE_FROM)
    arrays = [pointer_to(path) for path in paths if isinstance(value_at(document, path), list)]
    problem = f"records_path {pointer_to(steps)} is not an array here" if steps else "this is not an array of records"
    if isinstance(document, list):
        return source.error(f"{problem}. The whole file is an array, so leave records_path out.")
    if arrays:
        return source.error(f"{problem}. Set records_path to {listing(arrays, 10, ' or ')}.")
    return source.error(f"{problem}, and it holds none. Use mode summary, with no key, to compare it as text.")
