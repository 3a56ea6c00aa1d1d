"""A page's views."""

import html
import re
import zlib
from contextlib import suppress
from urllib.parse import unquote

from tiny_context.model.document import Document
from tiny_context.model.errors import ToolError
from tiny_context.model.grid import Grid
from tiny_context.reply.phrases import one_line
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text


def read_document(source: Source) -> Document:
    from tiny_context.formats.html.page import read_page

    return read_page(source).document


def read_grids(source: Source) -> list[Grid]:
    from tiny_context.formats.html.page import read_page

    return read_page(source).grids()


def glance(source: Source) -> str:
    codec, bom, _ = source.encoding
    start = re.sub(r"(?s)<!--.*?(?:-->|$)", "", source.head[bom:].decode(codec, "replace"))
    for tag in ("title", "h[1-3]"):
        found = re.search(rf"(?is)<({tag})\b[^<>]*>(.{{,1000}}?)</\1", start)
        if found and (title := one_line(html.unescape(re.sub(r"<[^<>]*>", "", found[2])), 70)):
            return title
    return "HTML"


def fingerprints(source: Source) -> dict[str, list[str]]:
    """Of the pictures that lie beside the page, since two pages may give the same name to different ones."""
    found = []
    for address in dict.fromkeys(
        re.findall(r"""(?i)<img\b[^<>]*?\bsrc=["']?([^"'\s<>:?#]+)["'\s>?#]""", read_text(source))
    ):
        with suppress(ToolError, OSError, ValueError):
            picture = source.beside(unquote(address))
            found.append(f"{zlib.crc32(picture.read_bytes())}\t{address}")
    return {"Picture files": found}
