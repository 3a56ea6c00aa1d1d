"""Writing messages, mailboxes and Outlook files."""

import struct
from email.message import EmailMessage

DATE = "Thu, 05 Mar 2026 14:30:00 +0100"
SEPARATOR = b"From ana@example.com Thu Mar  5 13:30:00 2026\n"


def message(text="", *, html=None, files=None, cte=None, **headers):
    """`files` maps the name of each attachment to its bytes."""
    written = EmailMessage()
    defaults = {"From": "Ana Ruiz <ana@example.com>", "To": "ben@example.org", "Subject": "Order", "Date": DATE}
    for name, value in (defaults | headers).items():
        if value:
            written[name] = value
    written.set_content(text, cte=cte)
    if html:
        written.add_alternative(html, subtype="html")
    for name, content in (files or {}).items():
        written.add_attachment(content, "application", "octet-stream", filename=name)
    for number, part in enumerate(written.walk()):
        if part.is_multipart():
            part.set_boundary(f"part-{number}")
    return written.as_bytes()


def mailbox(*messages):
    return b"".join(SEPARATOR + each.replace(b"\nFrom ", b"\n>From ") + b"\n" for each in messages)


def outlook_storage(properties, *, recipients=(), attachments=(), header_bytes=32):
    """Each of them maps a property's ID to its value. A string is Unicode; `(bytes,)` is a string in a code page."""
    storage, table = {}, bytes(header_bytes)
    for tag, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x40 if value >> 32 else 3, tag, 6, value)
        elif isinstance(value, str):
            storage[f"__substg1.0_{tag:04X}001F"] = value.encode("utf-16-le")
        elif isinstance(value, tuple):
            storage[f"__substg1.0_{tag:04X}001E"] = value[0]
        else:
            storage[f"__substg1.0_{tag:04X}{'0102' if isinstance(value, bytes) else '000D'}"] = value
    for kind, items in (("recip", recipients), ("attach", attachments)):
        for number, item in enumerate(items):
            storage[f"__{kind}_version1.0_#{number:08X}"] = outlook_storage(item, header_bytes=8)
    return storage | {"__properties_version1.0": table}


def outlook(properties, **items):
    return compound_file(outlook_storage(properties, **items))


_FREE, _END, _FAT = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.chains = size, bytearray(), []

    def add(self, content):
        """Returns the first sector."""
        first, count = len(self.chains), -(-len(content) // self.size)
        self.data += content.ljust(count * self.size, b"\0")
        self.chains += [*range(first + 1, first + count), _END] if count else []
        return first if count else _END

    def table(self):
        return struct.pack(f"<{len(self.chains)}I", *self.chains) + b"\xff" * (-4 * len(self.chains) % 512)


def compound_file(root):
    """`root` maps a name to a stream's bytes, or to another such map."""
    large, small, entries = _Sectors(512), _Sectors(64), []

    def add(name, content):
        entries.append(entry := {"name": name, "next": _FREE, "child": _FREE, "start": 0, "size": 0, "kind": 1})
        index = len(entries) - 1
        if isinstance(content, bytes):
            entry |= {"kind": 2, "size": len(content), "start": (small if len(content) < 4096 else large).add(content)}
        for inner in content if isinstance(content, dict) else ():
            child = add(inner, content[inner])
            entries[child]["next"], entry["child"] = entry["child"], child
        return index

    def packed(name, next, child, start, size, kind):
        fields = name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, next, child, start, size
        return struct.pack("<64sHBBIII36xIQ", *fields)

    add("Root Entry", root)
    entries[0] |= {"kind": 5, "size": len(small.data), "start": large.add(bytes(small.data))}
    small_table = large.add(small.table()), len(small.table()) // 512
    directory = large.add(b"".join(packed(**each) for each in entries))
    tables = range(len(large.chains), len(large.chains) + len(large.chains) // 127 + 1)
    large.chains += [_FAT] * len(tables)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack(f"<8I{len(tables)}I", len(tables), directory, 0, 4096, *small_table, _END, 0, *tables)
    return header.ljust(512, b"\xff") + large.data + large.table()
