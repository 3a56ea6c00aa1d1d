"""Seeded damage to a file, mostly inside its container, whose checksums and tables would catch it before any parser."""

import gzip
import io
import os
import re
import zipfile

import olefile
from workbook_files import unzipped, zipped

from tiny_context_fixtures.compound_files import compound_file

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "2"))
"""How many damaged copies of each sample a test tries."""

_NUMBERS = [
    b"0",
    b"-1",
    b"1",
    b"256",
    b"65536",
    b"99999999",
    b"2147483648",
    b"9" * 20,
    b"9" * 5000,
    b"1e999",
    b"1.5",
    b"",
]
_FIELDS = [b"\0", b"\xff", b"\0\0", b"\xff\xff", b"\xff\x7f", b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"]
_TEXTS = [
    *(each.encode() for each in "\0\r\n\t\x0c\x1b\x85\u2028\ufeff²٣İß😀\"'\\{}[]()<>&%#*|:;,=@$`"),
    *(
        b"\xff",
        b"\xed\xa0\x80",
        b"\\ud800",
        b"&#xD800;",
        b"&#0;",
        b"NaN",
        b"null",
        b"true",
        b"[]",
        b"{}",
        b"../",
        b"=?x?b?",
    ),
]
_VALUE = rb'"[^"\n]*"|[A-Za-z]+'
_PIECE = rb"<(\w[\w:]*)[^<>]*>[^<>]*</\1>|<[^<>]*/>|\{[^{}]*\}|[^\n]*\n"
_TOKEN = rb'</?[\w:]+[^<>]*>|\\[a-z]+-?\d* ?| [\w:]+="[^"]*"|\w+|[^\w\s]'


def _span(pattern, data, rng):
    spans = [found.span() for found in re.finditer(pattern, data)]
    return rng.choice(spans) if spans else (0, 0)


def _in_bytes(data, rng):
    """(start, end, what takes their place). Most of a binary file is zeros that nothing reads."""
    at = _span(rb"[^\0\xff]", data[:100_000], rng)[0] + rng.choice([0, 0, 1, 2])
    match rng.randrange(8):
        case 0:
            return at, len(data), b""
        case 1:
            return at, at + rng.choice([0, 1, 4, 16]), data[rng.randrange(len(data)) :][: rng.choice([0, 4, 64])]
        case 2 | 3 | 4:
            return at, at + 1, bytes(byte ^ 1 << rng.randrange(8) for byte in data[at : at + 1])
    return at, at + len(field := rng.choice(_FIELDS)), field


def _in_text(data, rng):
    kind = rng.randrange(9)
    start, end = _span([rb"\d+", rb"\d+", _VALUE, _VALUE, _PIECE, _PIECE, _TOKEN, _TOKEN, _TOKEN][kind], data, rng)
    match kind:
        case 0 | 1:
            return start, end, rng.choice(_NUMBERS)
        case 2:
            quote = b'"' if data[start : start + 1] == b'"' and rng.random() < 0.7 else b""
            return start, end, quote + rng.choice(_TEXTS + _NUMBERS) + quote
        case 3 | 4:
            return start, end, data[slice(*_span(_VALUE if kind == 3 else _PIECE, data, rng))]
        case 5 | 6:
            return start, end, data[start:end][:200] * rng.choice([0, 0, 2, 300, 3000])
        case 7:
            return start, start, data[slice(*_span(_TOKEN, data, rng))]
    return start, rng.choice([start, end]), rng.choice(_TEXTS)


def _spoilt(data, rng):
    is_text = b"\0" not in data[:2000]
    for _ in range(rng.choice([1, 1, 2, 4])):
        if 0 < len(data) < 200_000:
            start, end, new = (_in_text if is_text and rng.random() < 0.9 else _in_bytes)(data, rng)
            data = data[:start] + new + data[end:]
    return data


def _streams(content):
    with olefile.OleFileIO(io.BytesIO(content)) as ole:
        return {"/".join(path): ole.openstream(path).read() for path in ole.listdir()}


def _as_compound_file(streams):
    root = {}
    for path, content in streams.items():
        *folders, name = path.split("/")
        storage = root
        for folder in folders:
            storage = storage.setdefault(folder, {})
        storage[name] = content
    return compound_file(root)


def mutated(content, rng):
    if rng.random() < 0.1:
        return _spoilt(content, rng)
    if content.startswith(b"\x1f\x8b"):
        return gzip.compress(mutated(gzip.decompress(content), rng), mtime=0)
    if content.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(content)):
        parts, pack = unzipped(content), zipped
    elif content.startswith(olefile.MAGIC):
        parts, pack = _streams(content), _as_compound_file
    else:
        return _spoilt(content, rng)
    # Much of an Office file is themes and layouts that hold no text.
    weights = [1 if re.search("(?i)theme|layout|master|props|effects|settings", name) else 20 for name in parts]
    (name,) = rng.choices(list(parts), weights)
    if rng.random() < 0.05:
        return pack({each: part for each, part in parts.items() if each != name})
    return pack(parts | {name: mutated(parts[name], rng)})
