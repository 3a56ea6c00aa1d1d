"""Rich Text Format, as a word processor shows it with every tracked change accepted."""

from tiny_context.formats.declaration import Format, Layout, late
from tiny_context.model.locator import Unit

_gather = late(__name__, "reader.gather")

FORMATS = [
    Format(
        "RTF",
        "rtf",
        signature=b"{\\rtf",
        layout=Layout.PARAGRAPHS,
        unit=Unit.PARAS,
        is_binary=True,
        furniture_name="",
        tracks_changes=True,
        profile_names="rtf",
        document=lambda source: _gather(source).document(),
        grids=lambda source: _gather(source).grids(),
        glance=lambda source: _gather(source).glance(),
        fingerprints=late(__name__, "reader.fingerprints"),
    )
]
