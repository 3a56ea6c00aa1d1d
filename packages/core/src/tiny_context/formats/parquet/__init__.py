"""Parquet, read by DuckDB."""

import re

from tiny_context.formats.declaration import Format, late
from tiny_context.model.locator import Unit


def _has_signature(head: bytes, is_claimed: bool) -> bool:
    """Text may start with PAR1 too."""
    return head.startswith(b"PAR1") and (is_claimed or re.search(rb"[\x00-\x08\x15]", head[:64]) is not None)


FORMATS = [
    Format(
        "Parquet",
        "parquet pq",
        signature=b"PAR1",
        signature_test=_has_signature,
        unit=Unit.ROWS,
        is_binary=True,
        parts=late(__name__, "reader.read_parts"),
        scan=late(__name__, "reader.scan"),
        glance=late(__name__, "reader.glance"),
    )
]
