"""OpenDocument presentations, laid out as PowerPoint's are."""

from tiny_context.formats.declaration import ZIP_SIGNATURE, Format, Layout, late
from tiny_context.formats.image import with_picture_text
from tiny_context.model.locator import Unit

_read = late(__name__, "reader.read_presentation")

FORMATS = [
    Format(
        "ODP",
        "odp otp",
        signature=ZIP_SIGNATURE,
        content_type=rb"^application/vnd\.oasis\.opendocument\.presentation",
        layout=Layout.PARAGRAPHS,
        unit=Unit.SLIDES,
        is_binary=True,
        document=with_picture_text(lambda source: _read(source)[0]),
        grids=lambda source: _read(source)[1],
        picture=late("tiny_context.formats.office", "pictures.read_picture"),
        glance=late(__name__, "reader.glance"),
        fingerprints=late(__name__, "reader.fingerprints"),
    )
]
