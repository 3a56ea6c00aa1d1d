"""An OLE container with any number of streams."""

import struct

_SECTOR = 4096
_END, _FREE, _TABLE = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def _entry(name, kind, sibling, child, start, size):
    units = f"{name}\0".encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", units, len(units), kind, 1, _FREE, sibling, child, start, size)


def ole_file(streams):
    """Each stream is padded to whole sectors, so that none needs the separate store for small ones."""
    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    chain, entries, body = [_END], _entry("Root Entry", 5, _FREE, 1, _END, 0), b""
    for number, name in enumerate(names, 1):
        sectors, start = len(streams[name]) // _SECTOR + 1, len(chain)
        entries += _entry(name, 2, number + 1 if number < len(names) else _FREE, _FREE, start, sectors * _SECTOR)
        chain += [*range(start + 1, start + sectors), _END]
        body += streams[name].ljust(sectors * _SECTOR, b"\0")
    tables = range(len(chain), len(chain) + len(chain) // (_SECTOR // 4 - 1) + 1)
    chain += [_TABLE for _ in tables]
    header = struct.pack("<8s16x5H6x", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 4, 0xFFFE, 12, 6)
    header += struct.pack(f"<{9 + len(tables)}I", 1, len(tables), 0, 0, _SECTOR, _END, 0, _END, 0, *tables)
    table = struct.pack(f"<{len(chain)}I", *chain).ljust(len(tables) * _SECTOR, b"\xff")
    return header.ljust(512, b"\xff").ljust(_SECTOR, b"\0") + entries.ljust(_SECTOR, b"\0") + body + table
