"""The pictures in a message's body."""

from collections.abc import Sequence

from tiny_context.formats.html.pictures import inline_picture, is_inline
from tiny_context.model.pictures import Embedded, is_bitmap_name
from tiny_context.sources.members import MemberSource
from tiny_context.sources.source import Source


def at_hand(pictures: Sequence[Embedded], paths: dict[str, str]) -> list[Embedded]:
    """Those that the message itself holds. An attachment's address becomes its path among the members."""
    return [
        each if is_inline(each.address) else Embedded(paths[each.address])
        for each in pictures
        if is_inline(each.address) or is_bitmap_name(paths.get(each.address, ""))
    ]


def read_picture(source: Source, address: str) -> bytes:
    return inline_picture(address) if is_inline(address) else MemberSource(source, address).read_bytes()
