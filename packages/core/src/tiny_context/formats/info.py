"""What a front end may know of each format."""

from typing import NamedTuple

from tiny_context.formats.declaration import Format, Layout
from tiny_context.formats.registry import REGISTRY


class FormatInfo(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    editor_languages: tuple[str, ...]
    signature: bytes
    """What its files start with, if anything."""
    unit: str
    """What its locations count: `lines`, `paras`, `pages`, `slide`, `messages` or `range`."""
    views: frozenset[str]
    """Of `document`, `tables`, `values`, `members` and `pictures`. Archives and images have no document."""
    holds: str
    """Mainly: `prose`, `source`, `table`, `sheets`, `events`, `records`, `data`, `picture` or `files`."""
    is_binary: bool
    """An editor has to be given its text."""
    has_markup: bool
    """Its text can be shown as Markdown."""
    is_plain: bool
    """It is what any text of no other format is."""
    takes_schema: bool


def _info(each: Format) -> FormatInfo:
    views = {
        "document": not each.is_archive and not each.is_picture,
        "tables": each.is_table or each.grids or each.values or each.elements or each.is_log or each.envelopes,
        "values": each.values or each.elements,
        "members": each.members,
        "pictures": each.pages or each.picture,
    }
    holds = {
        "picture": each.is_picture,
        "prose": each.layout.is_prose,
        "source": each.layout is Layout.CODE,
        "sheets": each.named_tables or each.database,
        "table": each.is_table,
        "events": each.is_log,
        "records": each.value_per_line,
        "files": each.members,
    }
    return FormatInfo(
        name=each.name,
        extensions=tuple(each.extensions.split()),
        editor_languages=tuple(each.editor_languages.split()),
        signature=each.signature,
        unit=each.unit.value,
        views=frozenset(view for view, is_offered in views.items() if is_offered),
        holds=next((what for what, applies in holds.items() if applies), "data"),
        is_binary=each.is_binary,
        has_markup=each.has_markup,
        is_plain=each.is_plain,
        takes_schema=each.takes_schema,
    )


FORMATS = {each.name: _info(each) for each in REGISTRY.formats}
