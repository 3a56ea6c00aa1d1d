"""Image files. Each is one page, but for a TIFF, which may have many."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from tiny_context.formats.declaration import Format, Layout, Pages, late
from tiny_context.model.locator import Unit

if TYPE_CHECKING:
    from tiny_context.model.document import Document
    from tiny_context.sources.source import Source


def with_picture_text(read: "Callable[[Source], Document]") -> "Callable[[Source], Document]":
    """For the `document` view of a format with a `picture` view."""

    def read_with_pictures(source: "Source") -> "Document":
        document = read(source)
        return late(__name__, "embedded.add_picture_text")(source, document) if document.pictures else document

    return read_with_pictures


def _image(name: str, extensions: str, signature: bytes) -> Format:
    return Format(
        name,
        extensions,
        signature_test=lambda head, _: re.match(signature, head, re.DOTALL) is not None,
        layout=Layout.PARAGRAPHS,
        unit=Unit.PAGES,
        is_binary=True,
        is_printed=True,
        is_picture=True,
        profile_names=extensions,
        document=late(__name__, "text.read_document"),
        grids=late(__name__, "text.read_grids"),
        pages=Pages(late(__name__, "frames.measure"), late(__name__, "frames.draw")),
        fingerprints=late(__name__, "frames.fingerprints"),
    )


FORMATS = [
    _image("PNG", "png", rb"\x89PNG"),
    _image("JPEG", "jpg jpeg", rb"\xff\xd8\xff"),
    _image("TIFF", "tif tiff", rb"II[*+]\x00|MM\x00[*+]"),
    _image("GIF", "gif", rb"GIF8[79]a"),
    _image("WebP", "webp", rb"RIFF....WEBP"),
    _image("BMP", "bmp", rb"BM....\0\0\0\0...\0[\x0c\x28\x34\x38\x6c\x7c]\0\0\0"),
]
