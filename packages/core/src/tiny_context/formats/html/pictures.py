"""A page's pictures: files beside it, and those written into it. Nothing is fetched."""

import re
from base64 import b64decode
from urllib.parse import unquote

from tiny_context.model.pictures import Embedded, is_bitmap_name
from tiny_context.sources.source import Source

_INLINE = re.compile(r"(?i)data:image/(?!svg)[\w.+-]+;base64,")


def embedded(pictures: list[tuple[str, str]]) -> list[Embedded]:
    """From their marks and addresses."""
    addresses = (each if is_inline(each) else unquote(re.split("[?#]", each)[0]) for _, each in pictures)
    return [Embedded(each) for each in addresses if is_inline(each) or _is_local(each)]


def _is_local(address: str) -> bool:
    """`cid:` names an attachment of the message that holds the page."""
    return is_bitmap_name(address) and not re.match(r"(?i)[/\\]|(?!cid:)\w+:", address)


def is_inline(address: str) -> bool:
    return _INLINE.match(address) is not None


def inline_picture(address: str) -> bytes:
    return b64decode(unquote(address.partition(",")[2]) + "==")


def read_picture(source: Source, address: str) -> bytes:
    if is_inline(address):
        return inline_picture(address)
    try:
        return source.beside(address).read_bytes()
    except FileNotFoundError:
        raise source.error(f"its picture {address:.200} is not beside it. Save the page with its files.") from None
