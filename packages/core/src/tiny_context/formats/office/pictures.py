"""The pictures that a package holds as parts of its own."""

import posixpath
from typing import cast

from tiny_context.formats.office.markup import R, integer
from tiny_context.formats.office.package import Element, open_package
from tiny_context.formats.office.parts import Part
from tiny_context.model.pictures import Box, Embedded, is_bitmap_name
from tiny_context.sources.source import Source

_XLINK = "{http://www.w3.org/1999/xlink}href"


def pictures_in(element: Element, part: Part) -> list[Embedded]:
    """The one that a DrawingML or VML picture shows, unless it is only linked or is a drawing."""
    reference = next(element.iter("{*}blip", "{*}imagedata"), None)
    target = None if reference is None else part.follow(reference.get(R + "embed") or reference.get(R + "id"))
    if target is None or not is_bitmap_name(target.name):
        return []
    crop = next(element.iter("{*}srcRect"), None)
    margins = (0 if crop is None else max(integer(crop.get(side)), 0) / 100_000 for side in "ltrb")
    return [Embedded(target.name, cast("Box", tuple(margins)))]


def open_document_pictures(frame: Element) -> list[Embedded]:
    """A frame may hold a drawing, and then a bitmap that stands in for it."""
    names = (posixpath.normpath(each.get(_XLINK, "")) for each in frame.iterfind("{*}image"))
    return [Embedded(name) for name in names if is_bitmap_name(name) and not name.startswith(("/", "../"))][:1]


def read_picture(source: Source, address: str) -> bytes:
    with open_package(source) as package:
        return package.read(address)
