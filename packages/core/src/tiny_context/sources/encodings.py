"""How a text file is encoded. chardet works that out for anything but UTF-8, which is spared its slow import."""

import codecs
import re
from collections.abc import Iterable
from typing import NamedTuple

from tiny_context.model.errors import ToolError

_BYTE_ORDER_MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_SAMPLE_BYTES = 64 * 1024


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: int = 0
    """Bytes to skip."""
    guessed: bool = False

    @property
    def is_wide(self) -> bool:
        return self.codec.startswith(("utf-16", "utf-32"))


def detect_encoding(head: bytes, chunks: Iterable[bytes], given: str | None = None) -> Encoding:
    """Judged by the first of `chunks` that is not ASCII, however late it comes. A byte-order mark overrules `given`."""
    for codec, mark in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return Encoding(codec, len(mark))
    if given:
        return Encoding(_codec_named(given))
    # UTF-16 with no mark starts with a zero byte or two.
    sample = head if b"\0" in head[:8] else next((chunk for chunk in chunks if not chunk.isascii()), b"")
    if not sample:
        return Encoding()
    if b"\0" not in head[:8]:
        # A line with control bytes is binary junk, which says nothing about the text around it.
        lines = [line for line in sample.splitlines(keepends=True) if not _CONTROL.search(line)]
        if len(sample) > _SAMPLE_BYTES:
            lines = [head[:1024].rpartition(b"\n")[0], *(line for line in lines if not line.isascii())]
        if _is_utf8(sample := b"".join(lines)[:_SAMPLE_BYTES]):
            return Encoding()
    import chardet

    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO)
    codec = codecs.lookup(found["encoding"] or "utf-8").name
    return Encoding(codec, guessed=codec != "utf-8")


def _is_utf8(sample: bytes) -> bool:
    """A few damaged bytes among many sound characters don't make it something else."""
    text = sample.decode("utf-8", "replace")
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    return len(text) - len(text.encode("ascii", "ignore")) >= 3 * damaged


def _codec_named(name: str) -> str:
    try:
        codec = codecs.lookup(name).name.removesuffix("-sig")
        "\n".encode(codec)
    except (LookupError, ValueError):
        raise ToolError(f"encoding can't be {name!r:.60}. Give one such as utf-8, cp1250 or shift_jis.") from None
    return f"{codec}-le" if codec in ("utf-16", "utf-32") else codec
