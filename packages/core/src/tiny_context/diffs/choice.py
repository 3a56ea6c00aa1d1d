"""Choosing how to compare two files: as records, as tables, or as text."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiny_context.diffs.changes import Comparison
from tiny_context.diffs.scope import Scope
from tiny_context.files.source import Source
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.model.kinds import WORKBOOKS, Kind
from tiny_context.model.notes import Code, Note

_TABLES = WORKBOOKS | {Kind.CSV, Kind.PARQUET}
_RECORDS = {Kind.JSON, Kind.JSONL}
_VALUES = _RECORDS | {Kind.YAML, Kind.TOML}
_LARGEST_TO_PARSE = 8 << 20


@contextmanager
def compare(old: Source, new: Source, scope: Scope, *, as_records: bool) -> Iterator[Comparison]:
    """The changes can be listed until the block ends. A scope is taken as asking for rows or records."""
    kinds = {source.kind for source in (old, new) if source.head} or {old.kind, new.kind}
    wants_rows = as_records or bool(scope.given)
    if kinds <= _TABLES or (wants_rows and kinds & _TABLES and kinds <= _TABLES | _RECORDS | {Kind.TEXT}):
        from tiny_context.diffs.tables import compare_tables

        if scope.records_path:
            raise ToolError("These files are tables, and records_path is for JSON. Leave it out.")
        with compare_tables(old, new, scope) as comparison:
            yield comparison
    elif as_records or (wants_rows and _hold_records(old, new)):
        from tiny_context.diffs.records import compare_records

        with compare_records(old, new, scope) as comparison:
            yield comparison
    else:
        from tiny_context.diffs.documents import compare_documents

        scope.refuse(f"{' and '.join(sorted(kinds))} files are compared as text")
        comparison = compare_documents(old, new)
        if kinds <= _VALUES and not comparison.identical:
            comparison.notes += _advice_on_values(old, new)
        yield comparison


def _hold_records(old: Source, new: Source) -> bool:
    from tiny_context.diffs.record_reading import record_format

    return bool(record_format(old) and record_format(new))


def _advice_on_values(old: Source, new: Source) -> list[Note]:
    from tiny_context.diffs.record_keys import unique_fields
    from tiny_context.diffs.record_reading import have_same_values

    try:
        if max(old.size, new.size) <= _LARGEST_TO_PARSE and have_same_values(old, new):
            return [Note(Code.METHOD, "The values are the same: only layout, comments or the order of keys differ.")]
        pointers, _ = unique_fields([old, new], None, 1_000)
    except ToolError:
        return []
    call = hint("diff_files", a=old.name, b=new.name, mode="records", key=pointers[:1])
    return [Note(Code.METHOD, f"Compared as text. To match records by an ID, whatever their order: {call}")] * bool(
        pointers
    )
