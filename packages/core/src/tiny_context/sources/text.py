"""Decoding a text file, whole or as a stream of pieces that end at line ends.

Lines end at LF or CRLF, as grep counts them; a lone CR ends a line only in a file that has no LF.
"""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from tiny_context.model.limits import DOCUMENT_SIZE, STREAM_SIZE, Limit
from tiny_context.model.notes import Code, Note
from tiny_context.sources.source import Source

_LONGEST_PIECE_BYTES = 8 << 20


class Piece(NamedTuple):
    text: str
    """Whole lines, unless one line is too long for a piece."""
    start: int
    """Its offset in the unpacked bytes. `text_pieces` can resume there."""
    end: int


def read_text(source: Source, limit: Limit = DOCUMENT_SIZE, *, keep_line_ends: bool = False) -> str:
    return "".join(piece.text for piece in text_pieces(source, limit=limit, keep_line_ends=keep_line_ends))


def line_end_of(source: Source) -> str:
    codec, bom, _ = source.encoding
    head = source.head[bom:].decode(codec, "replace")
    return "\r" if "\r" in head[:-1] and "\n" not in head else "\n"


def text_pieces(
    source: Source, start: int = 0, limit: Limit = STREAM_SIZE, *, keep_line_ends: bool = False
) -> Iterator[Piece]:
    """About a megabyte at a time, with no byte-order mark, and with each line end as LF unless told otherwise."""
    codec, bom, _ = source.encoding
    line_end = line_end_of(source)
    position = start = max(start, bom)
    pending = b""

    def piece(data: bytes) -> Piece:
        try:
            text = data.decode(codec)
        except UnicodeDecodeError:
            text = data.decode(codec, "replace")
            source.note(Note(Code.INVALID_BYTES, f"Some bytes are not valid {codec.upper()}, and are shown as \ufffd."))
        if "\r" in text and not keep_line_ends:
            text = text.replace("\r\n", "\n").replace(line_end, "\n")
        return Piece(text, position, position + len(data))

    for chunk in source.chunks(start, limit):
        pending += chunk
        cut = _after_last(line_end.encode(codec), pending)
        if not cut and len(pending) >= _LONGEST_PIECE_BYTES:
            cut = _whole_characters(pending, codec)
        if cut:
            yield piece(pending[:cut])
            position, pending = position + cut, pending[cut:]
    if pending:
        yield piece(pending)


def _after_last(line_end: bytes, data: bytes) -> int:
    at = data.rfind(line_end)
    while at > 0 and at % len(line_end):
        at = data.rfind(line_end, 0, at + len(line_end) - 1)
    return at + len(line_end) if at >= 0 else 0


def _whole_characters(data: bytes, codec: str) -> int:
    decoder = codecs.getincrementaldecoder(codec)("replace")
    text = decoder.decode(data)
    # A final CR may be the first half of a CRLF.
    return len(data) - len(decoder.getstate()[0]) - (len("\r".encode(codec)) if text.endswith("\r") else 0)
