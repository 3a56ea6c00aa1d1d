"""Image files. Each is one page, but for a TIFF, which may have many."""

import re
from typing import NoReturn

from tiny_context.formats.declaration import Format, Layout, Pages, late
from tiny_context.model.errors import UnsupportedFile
from tiny_context.model.locator import Unit
from tiny_context.sources.source import Source


def _no_text(source: Source) -> NoReturn:
    raise UnsupportedFile(source.name, "this is an image; view it, or run OCR to get its text.")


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
        document=_no_text,
        pages=Pages(late(__name__, "frames.measure"), late(__name__, "frames.draw")),
    )


FORMATS = [
    _image("PNG", "png", rb"\x89PNG"),
    _image("JPEG", "jpg jpeg", rb"\xff\xd8\xff"),
    _image("TIFF", "tif tiff", rb"II[*+]\x00|MM\x00[*+]"),
    _image("GIF", "gif", rb"GIF8[79]a"),
    _image("WebP", "webp", rb"RIFF....WEBP"),
]
