"""Tar archives, plain or compressed, whose files are read like those of a folder."""

from tiny_context.formats.declaration import Format, late

BLOCK_BYTES = 512


def is_header(block: bytes) -> bool:
    """The oldest archives have no signature, only a checksum, in which its own eight bytes count as spaces."""
    if block[257:265] in (b"ustar\x0000", b"ustar  \0"):
        return True
    stated = block[148:156].strip(b" \0").lstrip(b"0")
    return b"\0" in block[:156] and stated == b"%o" % sum(block[:148] + b" " * 8 + block[156:BLOCK_BYTES])


def _is_tar(head: bytes, is_claimed: bool) -> bool:
    is_empty = is_claimed and len(head) >= 2 * BLOCK_BYTES and not head.strip(b"\0")
    return is_empty or is_header(head)


FORMATS = [
    Format(
        "TAR",
        "tar tgz tbz tbz2 txz tzst",
        signature_test=_is_tar,
        is_binary=True,
        may_be_compressed=True,
        members=late(__name__, "reader.open_members"),
        glance=late(__name__, "reader.glance"),
    )
]
