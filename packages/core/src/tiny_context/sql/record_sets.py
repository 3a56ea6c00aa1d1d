"""Finding the records in a document: an array, an object keyed by name, or repeated elements."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from tiny_context import cache
from tiny_context.model.large_values import Large, kind_of
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import pointer_to
from tiny_context.reply.phrases import clip, count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.sql.element_records import is_named_field, records_of
from tiny_context.sql.table import Choice
from tiny_context.tables.column_names import unique_names
from tiny_context.views.elements import Kind, local_name, read_tree
from tiny_context.views.values import load_values

MOST_FIELDS = 200
"""An object with more keys than this is a map, not a record."""
_DEEPEST = 4
_ENVELOPE_KEYS = 6
_ABOUT_THE_RECORDS = re.compile(
    r"(?i)_?(?:warnings?|errors?|links?|meta(?:data)?|notices?|notes|footnotes|messages|columns|fields|schema|facets)"
)
_THE_RECORDS = re.compile(r"(?i)data|results?|items?|records?|rows?|values?|hits|features|entries|entry|packages?")


class Records(NamedTuple):
    records: Iterable[Any]
    place: str = ""
    notes: tuple[Note, ...] = ()
    is_array: bool = True
    """False where another file of the same kind might have its rows chosen differently."""


def chosen_records(source: Source, choice: Choice) -> Records:
    return _of_elements(source, choice.sheet) if source.format.elements else _of_values(source, choice)


def record_set_names(source: Source) -> list[str]:
    """The keys and elements that SQL may use as tables."""

    def find() -> list[str]:
        if source.format.elements:
            kinds = read_tree(source).kind.walk()
            return sorted({local_name(kind.name) for kind in kinds if kind.is_list or not kind.is_leaf})
        return sorted({pointer.rpartition("/")[2] for pointer, _ in _containers(_root(source), "")} - {""})

    is_document = source.format.elements or (source.format.values and not source.format.value_per_line)
    return cache.remembered(source, "record sets", find) if is_document else []


def _listed(sizes: Mapping[str, int], most: int = 20) -> str:
    largest = sorted(sizes, key=lambda place: -sizes[place])
    listed = ", ".join(f"{clip(place, 300)} ({count(sizes[place], 'item')})" for place in largest[:most])
    return f"{listed} and {len(sizes) - most:,} more" if len(sizes) > most else listed or "none"


def _the_one(source: Source, places: list[str], sizes: Mapping[str, int], sheet: str | None) -> str:
    """`sizes` has every place that is worth suggesting."""
    if len(places) == 1:
        return places[0]
    if sheet is None:
        raise source.error(f"it holds several sets of records. Give sheet one of: {_listed(sizes)}.")
    cause = f"{one_line(sheet, 80)} is at {listing(places)}" if places else f"it has no rows at {one_line(sheet, 80)}"
    raise source.error(f"{cause}. Give sheet one of: {_listed(sizes)}.")


def _ending_in(places: Iterable[str], sheet: str) -> list[str]:
    wanted = "/" + sheet.strip("/")
    matches = [each for each in places if each.endswith(wanted)]
    return [wanted] if wanted in matches else matches


def _likeliest(places: list[str]) -> list[str]:
    """Those that could be an envelope's records, as opposed to its warnings or links."""
    main = [each for each in places if not any(map(_ABOUT_THE_RECORDS.fullmatch, each.split("/")))] or places
    named = [place for place in main if _THE_RECORDS.fullmatch(place.rpartition("/")[2])]
    # `packages-dev` is as likely as `packages`.
    return [place for place in main if place in named or place.startswith(tuple(f"{each}-" for each in named))] or main


def _said(rows: str, place: str, sizes: Mapping[str, int]) -> Note:
    others = {each: size for each, size in sizes.items() if each != place}
    advice = f" Give sheet for another: {_listed(others, 10)}." if others else ""
    return Note(Code.OTHER_TABLES, f"The rows are {rows}.{advice}", place)


def _of_elements(source: Source, sheet: str | None) -> Records:
    top = read_tree(source).kind
    kinds, root = {kind.path: kind for kind in top.walk()}, _innermost_wrapper(top)
    uses = Counter(kind.name for kind in kinds.values())
    short = {path: kind.name if uses[kind.name] == 1 else path for path, kind in kinds.items()}
    lists = [kind for kind in kinds.values() if kind.is_list and not (is_named_field(kind) and _is_inside_list(kind))]
    sizes = {short[kind.path]: len(kind.elements) for kind in lists}
    offered, notes = sizes | {short[root.path]: 1}, list[Note]()
    if sheet is not None:
        bare = {path: re.sub(r"[^/]*:", "", path) for path in kinds}
        wanted = _ending_in(kinds, sheet) or [path for path in kinds if _ending_in([bare[path]], sheet)]
        chosen = wanted if wanted and sheet.startswith("//") else [_the_one(source, wanted, offered, sheet)]
    elif lists:
        chosen = [_the_one(source, _likeliest_elements(lists, root), offered, None)]
        notes += [_said(f"the elements at {chosen[0]}", short[chosen[0]], sizes)] if len(sizes) > 1 else []
    elif root.children or root.has_text or any(":" not in name for name in root.attributes):
        chosen, notes = [root.path], [Note(Code.METHOD, f"No element repeats, so {root.name} is the one row.")]
    else:
        return Records([])
    place = chosen[0] if len(chosen) == 1 else str(sheet)
    return Records(records_of([kinds[path] for path in chosen]), place, tuple(notes), is_array=False)


def _innermost_wrapper(kind: Kind) -> Kind:
    """The root, or what it merely wraps."""
    while len(kind.children) == 1 and not kind.has_text and all(":" in name for name in kind.attributes):
        (child,) = kind.children.values()
        if kind.parent and (child.is_leaf or child.is_list):
            break
        kind = child
    return kind


def _likeliest_elements(lists: list[Kind], root: Kind) -> list[str]:
    """The rows must be most of the file, or else be named as rows and outnumber the rest."""
    outermost = [kind for kind in lists if not _is_inside_list(kind)]
    with_fields = [kind for kind in outermost if not kind.is_leaf] or outermost
    main = [kind for kind in with_fields if not _ABOUT_THE_RECORDS.fullmatch(local_name(kind.name))] or with_fields
    most = max(len(kind.elements) for kind in main)
    named = [kind.path for kind in main if _THE_RECORDS.fullmatch(kind.name) and len(kind.elements) == most]
    if named or len(main) > 1:
        return named
    return [main[0].path] if 2 * _element_count(main[0]) >= _element_count(root) - 1 else []


def _element_count(kind: Kind) -> int:
    return sum(len(each.elements) for each in [kind, *kind.walk()])


def _is_inside_list(kind: Kind) -> bool:
    return kind.parent is not None and (kind.parent.is_list or _is_inside_list(kind.parent))


def _root(source: Source) -> Any:
    documents = [document.value for document in load_values(source)]
    return documents[0] if len(documents) == 1 else documents


def _of_values(source: Source, choice: Choice) -> Records:
    root = _root(source)
    if kind_of(root) is not dict:
        return _of_array(root, choice) if kind_of(root) is list else Records([root])
    found = dict(_containers(root, "", enters_keyed=False))
    sets = {pointer: each for pointer, each in found.items() if pointer and (kind_of(each) is list or _is_keyed(each))}
    sizes = {pointer: len(each) for pointer, each in sets.items()}
    if choice.sheet is not None:
        sets = dict(_containers(root, ""))
        matches = _ending_in(sets, choice.sheet) if choice.sheet != "/" else [""]
        chosen = _the_one(source, [each for each in matches if each in sizes] or matches, sizes, choice.sheet)
    elif likely := _likely_sets(root, sets):
        chosen = _the_one(source, likely, sizes, None)
    else:
        return Records(_records_of_object(root))
    if kind_of(rows := sets[chosen]) is list:
        records, _, notes, _ = _of_array(rows, choice)
        return Records(records, chosen, (_said(f"the array at {chosen}", chosen, sizes), *notes))
    return Records(
        _keyed_records(rows), chosen, (_said(f"the keys of {chosen or '/'}", chosen, sizes),), is_array=False
    )


def _likely_sets(root: dict[str, Any], sets: dict[str, Any]) -> list[str]:
    arrays = [
        at for at, each in sets.items() if kind_of(each) is list and (not each or kind_of(each[0]) in (dict, list))
    ]
    keyed = [at for at, each in sets.items() if kind_of(each) is dict]
    # A record may have a small map of its own, such as its addresses.
    if keyed and 2 * sum(_length(sets[at]) for at in keyed) < _length(root):
        keyed = []
    if not any(sets[at] for at in arrays + keyed):
        return []
    likely = _likeliest(arrays + keyed)
    return [at for at in likely if sets[at]] or likely


def _length(value: Any) -> int:
    return value.length if isinstance(value, Large) else len(repr(value))


def _containers(value: Any, pointer: str, *, enters_keyed: bool = True) -> Iterator[tuple[str, Any]]:
    if kind_of(value) in (list, dict):
        yield pointer, value
    is_record = kind_of(value) is dict and len(value) <= MOST_FIELDS and (enters_keyed or not _is_keyed(value))
    if is_record and pointer.count("/") < _DEEPEST:
        for key, each in value.items():
            yield from _containers(each, pointer + pointer_to([key]), enters_keyed=enters_keyed)


def _is_keyed(value: dict[str, Any]) -> bool:
    """Whether an object holds like records under their names, or else too many values to be one record."""
    if len(value) > MOST_FIELDS:
        return True
    records = [each for each in value.values() if each is not None]
    if len(records) < 2 or any(kind_of(each) is not dict for each in records):
        return False
    if len(value) < _ENVELOPE_KEYS and any(_THE_RECORDS.fullmatch(k) or _ABOUT_THE_RECORDS.fullmatch(k) for k in value):
        return False
    uses = Counter(key for record in records for key in islice(record, MOST_FIELDS))
    return sum(times for times in uses.values() if times > max(len(records) / 3, 1)) > uses.total() / 3


def _of_array(rows: list[Any], choice: Choice) -> Records:
    """An array of arrays may start with its header."""
    header = rows[0] if rows and kind_of(rows[0]) is list and choice.header_rows != 0 else []
    if not header or not all(type(name) is str for name in header):
        return Records(rows)
    if not all(kind_of(row) is list and len(row) <= len(header) for row in rows):
        return Records(rows)
    names = unique_names(header)
    note = Note(Code.HEADER, "The first array was taken as the header; header_rows 0 overrules that.")
    records = (dict(zip(names, row, strict=False)) for row in islice(rows, 1, None))
    return Records(records, notes=(note,) if choice.header_rows is None else ())


def _records_of_object(root: dict[str, Any]) -> Iterable[Any]:
    """Columns under their names, or records under their IDs, or else one record."""
    values = list(root.values()) if len(root) <= MOST_FIELDS else []
    is_by_column = all(map(_is_numbered, values))  # As pandas writes a table by default.
    if values and (is_by_column or all(kind_of(each) is list for each in values)) and len(set(map(len, values))) == 1:
        columns = [each.values() for each in values] if is_by_column else values
        return (dict(zip(root, cells, strict=True)) for cells in zip(*columns, strict=True))
    return _keyed_records(root) if _is_keyed(root) else [root]


def _is_numbered(value: Any) -> bool:
    return kind_of(value) is dict and bool(value) and all(key == str(at) for at, key in enumerate(value))


def _keyed_records(keyed: dict[str, Any]) -> Iterator[Any]:
    name = "key"
    while any(kind_of(each) is dict and name in each for each in keyed.values()):
        name = f"_{name}"
    for key, each in keyed.items():
        yield {name: key, **(each if kind_of(each) is dict else {} if each is None else {"value": each})}
