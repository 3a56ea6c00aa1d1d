"""OpenDocument text, as a word processor shows it with every tracked change accepted."""

from tiny_context.formats.declaration import ZIP_SIGNATURE, Format, Layout, late
from tiny_context.formats.image import with_picture_text
from tiny_context.model.locator import Unit

_gather = late(__name__, "reader.gather")

FORMATS = [
    Format(
        "ODT",
        "odt ott",
        signature=ZIP_SIGNATURE,
        content_type=rb"^application/vnd\.oasis\.opendocument\.text",
        layout=Layout.PARAGRAPHS,
        unit=Unit.PARAS,
        is_binary=True,
        furniture_name="",
        tracks_changes=True,
        profile_names="odt",
        document=with_picture_text(lambda source: _gather(source).document()),
        grids=lambda source: _gather(source).grids(),
        picture=late("tiny_context.formats.office", "pictures.read_picture"),
        glance=lambda source: _gather(source).glance(),
        fingerprints=late("tiny_context.formats.office", "package.package_fingerprints"),
    )
]
