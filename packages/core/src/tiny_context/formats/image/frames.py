"""Decoding images with Pillow, as a viewer shows them: upright, on white, with eight bits a channel."""

import io
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps, UnidentifiedImageError

from tiny_context.model.errors import PastLimit
from tiny_context.model.pictures import Box, Region
from tiny_context.sources.source import Source

_DECODERS = ("PNG", "JPEG", "TIFF", "GIF", "WEBP", "BMP")
"""Pillow knows many more, and runs other programs for some."""


@contextmanager
def opened(source: Source, data: bytes | None = None) -> Iterator[Image.Image]:
    """An image file, or the `data` of a picture in a file. Nothing is decoded yet."""
    with source.reading(), warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(io.BytesIO(source.read_bytes() if data is None else data), formats=_DECODERS) as image:
                yield image
        except Image.DecompressionBombError as error:
            most = 2 * (Image.MAX_IMAGE_PIXELS or 0)
            raise PastLimit(source.name, f"the image is over the limit of {most:,} pixels. Scale it down.") from error
        except UnidentifiedImageError as error:
            raise source.error("the image is damaged, or of a kind that can't be shown. Save it as PNG.") from error


def page_count(image: Image.Image) -> int:
    """The further frames of other formats are an animation or a preview."""
    return int(getattr(image, "n_frames", 1)) if image.format == "TIFF" else 1


def page_of(image: Image.Image, number: int = 1) -> Image.Image:
    """In mode L or RGB."""
    image.seek(number - 1)
    page = ImageOps.exif_transpose(image)
    if page.mode.startswith(("I", "F")):
        page = page.convert("F")
        brightest = max(float(page.getextrema()[1]), 1e-9)  # type: ignore[arg-type]
        page = page.point(lambda value: value * (255 / brightest))
    if page.has_transparency_data:
        page = _flattened(page.convert("RGBA"))
    page = page.convert("L" if page.mode in ("1", "L", "F") else "RGB")
    across, down = map(float, image.info.get("dpi") or (0, 0))
    if across and down and 1.2 < across / down < 4:  # A fax has half as many dots down the page as across.
        page = page.resize((page.width, round(page.height * across / down)))
    return page


def _flattened(image: Image.Image) -> Image.Image:
    """On white, unless the drawing itself is white."""
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    if on_white.convert("L").getextrema()[0] < 230:  # type: ignore[operator]
        return on_white
    return Image.alpha_composite(Image.new("RGBA", image.size, "dimgray"), image)


def measure(source: Source) -> tuple[int, int]:
    with opened(source) as image:
        return page_count(image), 0


def draw(source: Source, region: Region) -> Image.Image:
    with opened(source) as image:
        return page_of(image, region.page)


def fingerprints(source: Source) -> dict[str, list[str]]:
    """Two pictures with the same words may show different things."""
    with opened(source) as image:
        numbers = range(1, page_count(image) + 1)
        return {"Pictures": [f"{zlib.crc32(page_of(image, at).convert('RGB').tobytes())}\tpage {at}" for at in numbers]}


def decode(source: Source, data: bytes, margins: Box) -> Image.Image:
    """A picture from inside a document, without the shares that the document crops from its sides."""
    with opened(source, data) as image:
        whole = page_of(image)
    (width, height), (left, top, right, bottom) = whole.size, margins
    box = round(left * width), round(top * height), round((1 - right) * width), round((1 - bottom) * height)
    return whole.crop(box) if box[0] < box[2] and box[1] < box[3] else whole
