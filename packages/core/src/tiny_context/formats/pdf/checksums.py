"""Checksums of what a PDF shows or carries besides its text."""

import zlib

import pymupdf

from tiny_context.model.context import report_progress

_THINNEST = 2
"""In points. A thinner shape is a rule or an underline, which moves and stretches with the text."""


def fingerprints_of(pdf: pymupdf.Document) -> dict[str, list[str]]:
    pictures, drawings = [], []
    for page in pdf.pages():
        report_progress(page.number, pdf.page_count, "Comparing pictures")
        place = f"page {page.number + 1}"
        pictures += [f"{each['digest'].hex()}\t{place}" for each in page.get_image_info(hashes=True)]
        shapes = [each for each in page.get_cdrawings() if _is_figure(each["rect"], page.rect)]
        if shapes:
            left, top = (min(each["rect"][side] for each in shapes) for side in (0, 1))
            outline = [
                (each.get("fill"), each.get("color"), len(each["items"]), _relative(each["rect"], left, top))
                for each in shapes
            ]
            drawings.append(f"{zlib.crc32(repr(outline).encode())}\t{place}")
    attached = [f"{zlib.crc32(pdf.embfile_get(name))}\t{name}" for name in pdf.embfile_names()]
    return {"Pictures": pictures, "Drawings and shading": drawings, "Attachments": attached}


def _is_figure(box: tuple[float, ...], page: pymupdf.Rect) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return min(width, height) > _THINNEST and bool(width * height < 0.9 * page.get_area())


def _relative(box: tuple[float, ...], left: float, top: float) -> list[int]:
    return [round(edge - origin) for edge, origin in zip(box, (left, top, left, top), strict=True)]
