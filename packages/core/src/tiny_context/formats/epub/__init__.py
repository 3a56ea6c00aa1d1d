"""EPUB books: their chapters in reading order, each read as a web page is."""

from tiny_context.formats.declaration import ZIP_SIGNATURE, Format, Layout, late
from tiny_context.formats.image import with_picture_text
from tiny_context.model.locator import Unit

_read = late(__name__, "reader.read_book")

FORMATS = [
    Format(
        "EPUB",
        "epub",
        signature=ZIP_SIGNATURE,
        content_type=rb"^\s*application/(?:epub|x-ibooks)\+zip",
        layout=Layout.PARAGRAPHS,
        unit=Unit.PARAS,
        is_binary=True,
        furniture_name="Tables of contents",
        document=with_picture_text(lambda source: _read(source).document),
        grids=lambda source: _read(source).grids(),
        picture=late("tiny_context.formats.office", "pictures.read_picture"),
        glance=late(__name__, "book.glance"),
        fingerprints=late(__name__, "book.fingerprints"),
    )
]
