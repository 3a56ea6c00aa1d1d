"""Word documents, as Word shows them with every tracked change accepted.

`story` walks the XML into paragraphs and tables, `contents` and `headings` find the structure that was only typed,
`office.blocks` writes it all out as numbered blocks, and `margins` adds the notes, comments, headers and footers.
"""

from tiny_context.formats.declaration import ZIP_SIGNATURE, Format, Layout, late
from tiny_context.formats.image import with_picture_text
from tiny_context.model.locator import Unit

FORMATS = [
    Format(
        "DOCX",
        "docx docm dotx",
        signature=ZIP_SIGNATURE,
        content_type=rb"(?:wordprocessingml|ms-word)\.[\w.]*main",
        layout=Layout.PARAGRAPHS,
        unit=Unit.PARAS,
        is_binary=True,
        furniture_name="",
        tracks_changes=True,
        profile_names="docx",
        document=with_picture_text(late(__name__, "reader.read_document")),
        grids=late(__name__, "reader.read_grids"),
        picture=late("tiny_context.formats.office", "pictures.read_picture"),
        glance=late(__name__, "glancing.glance_at"),
        fingerprints=late("tiny_context.formats.office", "package.package_fingerprints"),
    )
]
