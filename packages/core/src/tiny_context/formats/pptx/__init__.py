"""PowerPoint presentations: a block for each slide, its title first, then its shapes, speaker notes and comments."""

from tiny_context.formats.declaration import ZIP_SIGNATURE, Format, Layout, late
from tiny_context.formats.image import with_picture_text
from tiny_context.model.locator import Unit

FORMATS = [
    Format(
        "PPTX",
        "pptx pptm ppsx potx",
        signature=ZIP_SIGNATURE,
        content_type=rb"(?:presentationml|ms-powerpoint)\.[\w.]*main",
        layout=Layout.PARAGRAPHS,
        unit=Unit.SLIDES,
        is_binary=True,
        document=with_picture_text(late(__name__, "reader.read_document")),
        grids=late(__name__, "reader.read_grids"),
        picture=late("tiny_context.formats.office", "pictures.read_picture"),
        glance=late(__name__, "reader.glance_at"),
        fingerprints=late("tiny_context.formats.office", "package.package_fingerprints"),
    )
]
