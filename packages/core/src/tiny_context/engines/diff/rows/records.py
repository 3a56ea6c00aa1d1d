"""Comparing two sets of JSON records, matched by their IDs."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from tiny_context.engines.diff.changes import ChangeKind, Comparison, notes_of
from tiny_context.engines.diff.rows.fields import (
    MISSING,
    FieldChange,
    Steps,
    field_changes,
    leaves,
    steps_of,
    value_at,
    without,
)
from tiny_context.engines.diff.rows.record_keys import fault_of, identifier, unique_fields
from tiny_context.engines.diff.rows.record_reading import parse_record, raw_records
from tiny_context.engines.diff.rows.row_changes import RowChange, changes_by, listing_order, row_summary
from tiny_context.engines.diff.scope import Scope
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError, nearest
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import pointer_to
from tiny_context.reply.exact_json import exact_json
from tiny_context.reply.phrases import clip, listing
from tiny_context.sources.source import Source
from tiny_context.sources.writing import scratch_folder

_TEXT_IN_MEMORY = 128 << 20
_TEXT_KEPT_AS_VALUES = 32 << 20
"""Up to this much of the old file is kept parsed too, which saves parsing a changed record twice."""
_MOST_FIELDS_COUNTED = 1_000


class _Texts:
    """Records by number: the first ones in memory, and the rest in a scratch file."""

    def __init__(self, resources: ExitStack) -> None:
        self.characters = 0
        self._resources = resources
        self._held: list[str] = []
        self._file: IO[bytes] | None = None
        self._offsets = array("q", [0])

    def append(self, text: str) -> None:
        self.characters += len(text)
        if self.characters <= _TEXT_IN_MEMORY:
            self._held.append(text)
            return
        if self._file is None:
            folder = self._resources.enter_context(scratch_folder())
            self._file = self._resources.enter_context((folder / "records").open("a+b", 1 << 14))
        self._offsets.append(self._offsets[-1] + self._file.write(text.encode("utf-8", "surrogatepass")))

    def __getitem__(self, index: int) -> str:
        if self._file is None or index < len(self._held):
            return self._held[index]
        index -= len(self._held)
        start, end = self._offsets[index : index + 2]
        self._file.seek(start)
        return self._file.read(end - start).decode("utf-8", "surrogatepass")


@contextmanager
def compare_records(old: Source, new: Source, scope: Scope) -> Iterator[Comparison]:
    if not scope.key:
        pointers, advice = unique_fields([old, new], scope.records_path)
        arguments = {"a": old.name, "b": new.name, "mode": "records", **scope.given, "key": pointers[:1]}
        example = f" For example: {hint('diff_files', **arguments)}" if pointers else ""
        raise ToolError(f"Comparing records needs key, the JSON Pointers that identify one. {advice}{example}")
    with ExitStack() as resources:
        records = _Records(old, new, scope, resources)
        records.index_old()
        records.match_new()
        yield records.comparison()


class _Records:
    def __init__(self, old: Source, new: Source, scope: Scope, resources: ExitStack) -> None:
        self._old, self._new, self._records_path = old, new, scope.records_path
        self._key, self._fields, self._ignore = (
            list(dict.fromkeys(map(steps_of, pointers))) for pointers in (scope.key, scope.fields, scope.ignore)
        )
        self._unseen = {*self._fields, *self._ignore}
        self._old_texts, self._new_texts = _Texts(resources), _Texts(resources)
        self._old_values: list[Any] = []
        self._old_lines, self._new_lines = array("q"), array("q")
        self._by_id: dict[Hashable, int] = {}
        self._by_text: dict[int, int] = {}
        self._partners = array("q")
        """For each old record, the number of the new one that has its ID, or -1."""
        self._found: dict[ChangeKind, list[tuple[int, int, int]]] = {"changed": [], "added": [], "removed": []}
        """The numbers of the old record, the new one, and the new one's text."""
        self._by_field: Counter[str] = Counter()

    def index_old(self) -> None:
        source, texts, by_id, by_text = self._old, self._old_texts, self._by_id, self._by_text
        for number, (line, text, value) in enumerate(raw_records(source, self._records_path)):
            record = parse_record(source, line, text) if value is MISSING else value
            self._old_lines.append(line)
            if (first := by_id.setdefault(self._identify(record, source, number), number)) != number:
                raise self._duplicate(source, record, first, number)
            by_text[hash(text)] = number
            texts.append(text)
            if texts.characters <= _TEXT_KEPT_AS_VALUES:
                self._old_values.append(record)
        self._partners = array("q", [-1]) * len(self._old_lines)

    def match_new(self) -> None:
        source, partners, kept = self._new, self._partners, 0
        added: dict[Hashable, int] = {}
        for number, (line, text, value) in enumerate(raw_records(source, self._records_path)):
            self._new_lines.append(line)
            index = self._by_text.get(hash(text))
            if index is not None and partners[index] < 0 and self._old_texts[index] == text:
                partners[index] = number
                continue
            record = parse_record(source, line, text) if value is MISSING else value
            index = self._by_id.get(identity := self._identify(record, source, number))
            first = added.setdefault(identity, number) if index is None else partners[index]
            if 0 <= first < number:
                raise self._duplicate(source, record, first, number)
            if index is not None:
                partners[index] = number
                if not self._counts_as_changed(self._old_record(index), record):
                    continue
            self._found["added" if index is None else "changed"].append((-1 if index is None else index, number, kept))
            self._new_texts.append(text)
            kept += 1
        self._found["removed"] = [(index, -1, -1) for index, partner in enumerate(partners) if partner < 0]

    def _identify(self, record: Any, source: Source, number: int) -> Hashable:
        """A record's ID. This is also where each parsed record shows which of the given fields exist."""
        if self._unseen:
            self._unseen = {steps for steps in self._unseen if value_at(record, steps) is MISSING}
        if len(self._key) == 1 and (only := identifier(value_at(record, self._key[0]))) is not None:
            return only
        parts = tuple(identifier(value_at(record, steps)) for steps in self._key)
        if None in parts:
            steps = self._key[parts.index(None)]
            raise source.error(
                f"the ID {pointer_to(steps)} {fault_of(value_at(record, steps))} at {self._position(source, number)}. "
                f"Mend that record, or choose another key. {self._advice()}"
            )
        return parts

    def _position(self, source: Source, number: int) -> str:
        line = (self._old_lines if source is self._old else self._new_lines)[number]
        return f"line {line}" if line == number + 1 > 1 else f"line {line} (record {number + 1})"

    def _duplicate(self, source: Source, record: Any, first: int, second: int) -> ToolError:
        key = ", ".join(f"{name}={clip(exact_json(value), 100)}" for name, value in self._key_of(record).items())
        return source.error(
            f"duplicate ID {key} at {self._position(source, second)}, first at {self._position(source, first)}. "
            f"Remove one, or give a key that is unique. {self._advice()}"
        )

    def _advice(self) -> str:
        try:
            return unique_fields([self._old, self._new], self._records_path)[1]
        except ToolError:
            return ""

    def _key_of(self, record: Any) -> dict[str, Any]:
        return {pointer_to(steps): value_at(record, steps) for steps in self._key}

    def _old_record(self, index: int) -> Any:
        if index < len(self._old_values):
            return self._old_values[index]
        return parse_record(self._old, self._old_lines[index], self._old_texts[index])

    def _counts_as_changed(self, before: Any, after: Any) -> bool:
        if before == after:
            return False
        changes = self._differences(before, after)
        for field, _, _ in changes:
            if len(self._by_field) < _MOST_FIELDS_COUNTED or field in self._by_field:
                self._by_field[field] += 1
        return bool(changes)

    def _differences(self, before: Any, after: Any) -> list[FieldChange]:
        for steps in self._ignore:
            before, after = without(before, steps), without(after, steps)
        if not self._fields:
            return list(field_changes(before, after))
        pairs = ((value_at(before, steps), value_at(after, steps), steps) for steps in self._fields)
        return list({change.field: change for pair in pairs for change in field_changes(*pair)}.values())

    def _change(self, kind: ChangeKind, old: int, new: int, kept: int) -> RowChange:
        old_text, new_text = self._old_texts[old] if old >= 0 else "", self._new_texts[kept] if new >= 0 else ""
        before = self._old_record(old) if old_text else MISSING
        after = parse_record(self._new, self._new_lines[new], new_text) if new_text else MISSING
        record = after if new_text else before
        # Against an empty object, a lone record comes out field by field.
        nothing = {} if type(record) is dict else MISSING
        return RowChange(
            kind=kind,
            key=self._key_of(record),
            fields=self._differences(before if old_text else nothing, after if new_text else nothing),
            old=_located(self._old_lines[old], old_text) if old_text else None,
            new=_located(self._new_lines[new], new_text) if new_text else None,
            show=exact_json,
        )

    def comparison(self) -> Comparison:
        if absent := [steps for steps in self._fields if steps in self._unseen]:
            raise ToolError(f"fields: {self._in_neither(absent)} Correct it, or leave it out.")
        notes = notes_of(self._old.notes, self._new.notes)
        notes += [
            Note(Code.ARGUMENT, f"ignore: {self._in_neither([steps])}")
            for steps in self._ignore
            if steps in self._unseen
        ]
        sizes = {kind: len(found) for kind, found in self._found.items()}
        counts = {"added": sizes["added"], "removed": sizes["removed"], "changed": sizes["changed"]}
        total = sum(counts.values())
        counts["unchanged"] = len(self._old_lines) - counts["removed"] - counts["changed"]
        if counts["added"] and counts["removed"] and not counts["changed"] + counts["unchanged"]:
            notes.append(Note(Code.NOT_FOUND, 'No ID is in both files. Check the key, and its type: 1 and "1" differ.'))
        key, fields, ignore = (list(map(pointer_to, each)) for each in (self._key, self._fields, self._ignore))
        scope = Scope(key, fields, ignore, self._records_path)
        return Comparison(
            mode="records",
            summary=f"{'identical: ' if not total else ''}{row_summary(counts, 'record')} · key {listing(key, 4)}",
            counts=counts,
            total=total,
            changes=lambda skip: (
                self._change(kind, *self._found[kind][index])
                for kind, run in listing_order(sizes, skip)
                for index in run
            ),
            identical=not total,
            raw_tokens=self._old.estimated_tokens() + self._new.estimated_tokens(),
            preface=scope.lines + changes_by("field", self._by_field if counts["changed"] > 3 else {}),
            details=scope.given | {"changes_by_field": dict(self._by_field)},
            notes=notes,
        )

    def _in_neither(self, absent: list[Steps]) -> str:
        sample = (self._old_record(index) for index in range(min(len(self._old_lines), 100)))
        known = list(dict.fromkeys(pointer_to(steps) for record in sample for steps in leaves(record, 4)))
        similar = "".join(f" Did you mean {near}?" for near in nearest(pointer_to(absent[0]), known, 1))
        exist = f" The records have: {listing(known, 30)}." if known else ""
        return f"{listing(list(map(pointer_to, absent)))} is in neither file.{similar or exist}"


def _located(line: int, text: str) -> Locator:
    return Locator.of(Unit.LINES, line, line + text.count("\n"))
