"""XLS files that are encrypted with Excel's built-in key ([MS-OFFCRYPTO]).

Excel uses it when a workbook is only protected against changes, and opens such a file without asking for anything.
"""

import hashlib
import struct
from collections.abc import Callable

from tiny_context.formats.workbook.biff import Type
from tiny_context.formats.workbook.binary import integer

_BUILT_IN_KEY = "VelvetSweatshop".encode("utf-16-le")
_BLOCK_BYTES = 1024
_NEVER_ENCRYPTED = {Type.START, Type.PASSWORD, 0xE1, 0x138, 0x194, 0x195, 0x196}


def without_protection(stream: bytes, header: bytes) -> bytes | None:
    """The plain stream, given its password record. None if the file has a password of its own."""
    key_of = _block_keys(header)
    if key_of is None:
        return None
    blocks = range(len(stream) // _BLOCK_BYTES + 1)
    mixed = _mix(stream, b"".join(_key_stream(key_of(block), _BLOCK_BYTES) for block in blocks))
    plain, at = bytearray(stream), 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        start, at = at + (8 if kind == Type.SHEET else 4), at + 4 + size
        if kind not in _NEVER_ENCRYPTED:
            plain[start:at] = mixed[start:at]
    return bytes(plain)


def _block_keys(header: bytes) -> Callable[[int], bytes] | None:
    if integer(header, size=2) != 1:
        return None
    if integer(header, 4, size=2) == 1:
        algorithm, key_size, verifier = "md5", 16, header[22:54]
        base = _digest("md5", (_digest("md5", _BUILT_IN_KEY)[:5] + header[6:22]) * 16)[:5]
    else:
        rest = header[14 + integer(header, 10) :]
        algorithm, key_size, verifier = "sha1", integer(header, 30) // 8 or 5, rest[20:36] + rest[40:60]
        base = _digest("sha1", rest[4:20] + _BUILT_IN_KEY)

    def key_of(block: int) -> bytes:
        key = _digest(algorithm, base + block.to_bytes(4, "little"))[:key_size]
        return key.ljust(16, b"\0") if key_size == 5 else key

    check = _mix(verifier, _key_stream(key_of(0), len(verifier)))
    return key_of if _digest(algorithm, check[:16]) == check[16:] else None


def _digest(algorithm: str, data: bytes) -> bytes:
    return hashlib.new(algorithm, data, usedforsecurity=False).digest()


def _mix(data: bytes, key_stream: bytes) -> bytes:
    return (int.from_bytes(data) ^ int.from_bytes(key_stream[: len(data)])).to_bytes(len(data))


def _key_stream(key: bytes, size: int) -> bytes:
    """RC4."""
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) & 255
        state[i], state[j] = state[j], state[i]
    stream, j = bytearray(), 0
    for step in range(1, size + 1):
        i = step & 255
        j = (j + state[i]) & 255
        state[i], state[j] = state[j], state[i]
        stream.append(state[(state[i] + state[j]) & 255])
    return bytes(stream)
