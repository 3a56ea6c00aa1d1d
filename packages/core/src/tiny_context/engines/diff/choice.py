"""Choosing how to compare two files: as records, as tables, or as text."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tiny_context.engines.diff.changes import Comparison
from tiny_context.engines.diff.scope import Scope
from tiny_context.formats import locked_packages, values_format
from tiny_context.model.context import hint
from tiny_context.model.errors import ToolError
from tiny_context.model.notes import Code, Note
from tiny_context.sources.source import Source
from tiny_context.views.documents import require_whole
from tiny_context.views.key_paths import has_key_paths

_LARGEST_TO_PARSE = 8 << 20
_LONGEST_READABLE_LINE = 200


@contextmanager
def compare(old: Source, new: Source, scope: Scope, *, as_records: bool) -> Iterator[Comparison]:
    """The changes can be listed until the block ends. A scope is taken as asking for rows or records."""
    formats = [source.format for source in (old, new) if source.head] or [old.format, new.format]
    wants_rows = as_records or bool(scope.given)
    may_be_rows = wants_rows and all(each.is_table or each.is_json_text or each.is_plain for each in formats)
    if (any if may_be_rows else all)(each.is_table for each in formats):
        from tiny_context.engines.diff.rows.sheets import compare_tables

        if scope.records_path:
            raise ToolError("These files are tables, and records_path is for JSON. Leave it out.")
        with compare_tables(old, new, scope) as comparison:
            yield comparison
    elif not as_records and (by_meaning := _by_meaning(old, new, scope)):
        yield by_meaning
    elif as_records or (wants_rows and all(values_format(each, as_records=True) for each in (old, new))):
        from tiny_context.engines.diff.rows.records import compare_records

        with compare_records(old, new, scope) as comparison:
            yield comparison
    else:
        from tiny_context.engines.diff.text.documents import compare_documents

        scope.refuse(f"{' and '.join(sorted({each.name for each in formats}))} files are compared as text")
        comparison = compare_documents(old, new)
        require_whole(old, new)
        if all(each.values for each in formats) and not comparison.identical:
            comparison.notes += _advice_on_values(old, new)
        yield comparison


def _by_meaning(old: Source, new: Source, scope: Scope) -> Comparison | None:
    """For files whose lines would hide what changed: lock files, two runs' logs, and minified or scoped values."""
    sources = old, new
    if scope.key or scope.records_path:
        return None
    for empty, other in (sources, sources[::-1]):
        if scope.given and not empty.head and other.head and has_key_paths(other):
            raise empty.error("it is empty, so it has no fields to choose among. Leave out fields and ignore.")
    if not all(each.head and not each.format.is_binary for each in sources):
        return None
    if not scope.given and (before := locked_packages(old)) and (after := locked_packages(new)):
        from tiny_context.engines.diff.packages import compare_packages

        return compare_packages(sources, before, after)
    if not scope.given and old.format.is_log and new.format.is_log:
        from tiny_context.engines.diff.logs import are_separate_runs, compare_logs

        return compare_logs(old, new) if are_separate_runs(old, new) else None
    if all(map(has_key_paths, sources)) and (scope.given or any(map(_is_minified, sources))):
        from tiny_context.engines.diff.values import compare_values, whole_value

        if scope.given:
            # A list of records goes by their IDs, which the comparison of records asks for.
            is_list = all(each.format.is_json_text and each.sample.lstrip().startswith("[") for each in sources)
            return None if is_list else compare_values(sources, list(map(whole_value, sources)), scope)
        with suppress(ToolError):
            comparison = compare_values(sources, list(map(whole_value, sources)), scope)
            comparison.notes += [] if comparison.identical else _advice_on_values(old, new)
            return comparison
    return None


def _is_minified(source: Source) -> bool:
    is_one_line = "\n" not in source.sample.strip() and len(source.sample) > _LONGEST_READABLE_LINE
    return is_one_line and (source.format.is_json_text or source.likely_size <= _LARGEST_TO_PARSE)


def _advice_on_values(old: Source, new: Source) -> list[Note]:
    from tiny_context.engines.diff.rows.record_keys import unique_fields
    from tiny_context.engines.diff.rows.record_reading import have_same_values

    try:
        if max(old.size, new.size) <= _LARGEST_TO_PARSE and have_same_values(old, new):
            return [Note(Code.METHOD, "The values are the same: only layout, comments or the order of keys differ.")]
        pointers, _ = unique_fields([old, new], None, 1_000)
    except ToolError:
        return []
    call = hint("diff_files", a=old.name, b=new.name, mode="records", key=pointers[:1])
    return (
        [Note(Code.METHOD, f"Compared in order. To match records by an ID, whatever their order: {call}")]
        if pointers
        else []
    )
