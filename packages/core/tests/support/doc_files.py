"""Word 97-2003 files. A story is a list of paragraphs, and a paragraph is a list of runs that ends in its mark."""

import struct
from itertools import accumulate
from typing import NamedTuple

from tiny_context_fixtures.compound_files import compound_file


def sprm(code, value=1):
    """One property."""
    return struct.pack("<H", code) + value.to_bytes((1, 1, 2, 4, 2, 2, 0, 3)[code >> 13], "little")


DELETED, INSERTED, BOLD, STRUCK, HIDDEN = (sprm(code) for code in (0x0800, 0x0801, 0x0835, 0x0837, 0x083C))
RAISED, SPECIAL = sprm(0x2A48), sprm(0x0855)
HEADING_1, HEADING_2, STRUCK_STYLE = 1, 2, 3
_STYLES = [(0, "Standard", b""), (1, "Überschrift 1", b""), (2, "Überschrift 2", b""), (0xFFE, "Void", STRUCK)]
AUTHOR = "Ann Lee"
_TEXT_START = 1024


class Run(NamedTuple):
    text: str
    properties: bytes = b""
    paragraph: bytes = b""
    """For a paragraph's mark: its style and its properties."""
    later: int = 0
    """What a fast save changed."""
    anchors: tuple = ()
    """The kind of thing that it refers to, and that thing's story."""


def paragraph(*runs, style=0, properties=b"", mark="\r", mark_properties=b""):
    flat = [each for run in runs for each in (run if isinstance(run, list) else [run])]
    end = Run(mark, mark_properties, struct.pack("<H", style) + properties)
    return [*(Run(run) if isinstance(run, str) else run for run in flat), end]


def field(instruction, *result):
    shown = [Run("\x14", SPECIAL), *(each for run in result for each in paragraph(run)[:-1])] if result else []
    return [Run("\x13", SPECIAL), *paragraph(instruction)[:-1], *shown, Run("\x15", SPECIAL)]


def footnote(text):
    return Run("\x02", SPECIAL, anchors=("footnote", paragraph(Run("\x02", SPECIAL), text)))


def comment(text):
    return Run("\x05", SPECIAL, anchors=("comment", paragraph(Run("\x05", SPECIAL), text)))


def numbered(text, level=0, use=1):
    """Use 1 counts from 1, and use 2 from 6."""
    return paragraph(text, properties=sprm(0x260A, level) + sprm(0x460B, use))


def row(*cells, depth=1, edges=None, flags=None, run=b""):
    """A cell is text, or the paragraphs that come before its last, empty one. `run` applies to all the text."""
    inside, mark = sprm(0x2416) + sprm(0x6649, depth), "\x07" if depth == 1 else "\r"
    cell_end = inside + (sprm(0x244B) if depth > 1 else b"")
    runs = []
    for cell in cells:
        content = Run(cell, run) if isinstance(cell, str) else cell
        runs += paragraph(content, properties=cell_end, mark=mark, mark_properties=run)
    layout = struct.pack(f"<B{len(cells) + 1}h", len(cells), *(edges or range(0, 1000 * len(cells) + 1, 1000)))
    layout += b"".join(struct.pack("<H18x", each) for each in flags or [0 for _ in cells])
    end = cell_end + sprm(0x2417 if depth == 1 else 0x244C) + struct.pack("<HH", 0xD608, len(layout) + 1) + layout
    return runs + paragraph(properties=end, mark=mark, mark_properties=run)


def _length(runs):
    return sum(len(run.text.encode("utf-16-le")) // 2 for run in runs)


def _positions(positions, entries=()):
    return struct.pack(f"<{len(positions)}I", *positions) + b"".join(entries)


def _counted(text):
    return struct.pack("<H", len(text)) + text.encode("utf-16-le")


def _sized(data):
    return struct.pack("<H", len(data)) + data


def _styles():
    data = _sized(struct.pack("<HH14x", len(_STYLES), 10))
    for index, (built_in, name, run) in enumerate(_STYLES):
        style = struct.pack("<3H4x", built_in, (0 if index else 0xFFF0) | 1, 2) + _counted(name) + b"\0\0"
        style += _sized(struct.pack("<H", index)) + _sized(run) + bytes(len(run) % 2)
        data += _sized(style)
    return data


def _lists():
    levels = [(0, "\0."), (4, "\0(\1)"), *((0, "") for _ in range(7))]
    data = struct.pack("<HI4x9H2x", 1, 77, *(0xFFF for _ in levels))
    data += b"".join(struct.pack("<iB23x", 1, code) + _counted(pattern) for code, pattern in levels)
    return data, struct.pack("<II8xB3xI8xB3xiiiI", 2, 77, 0, 77, 1, -1, -1, 6, 0x10)


def _page(start, end, properties, *, of_paragraph):
    """A page of properties for one range of bytes."""
    if of_paragraph:
        properties = b"\0" + bytes([(len(properties) + 1) // 2]) + properties
    else:
        properties = bytes([len(properties)]) + properties
    return (struct.pack("<IIB", start, end, 16).ljust(32, b"\0") + properties).ljust(511, b"\0") + b"\1"


def doc_file(*paragraphs, header="", flags=0, version=0xC1, stale="", padding=b""):
    """Each run is a piece of its own, in one-byte text if it fits. `stale` is text that no piece covers."""
    body = [run for each in paragraphs for run in each]
    tables, stories = {}, {}
    for kind, index, entry in (("footnote", 2, b"\1\0"), ("comment", 4, struct.pack("<26xi", -1))):
        found = [(_length(body[:at]), run.anchors[1]) for at, run in enumerate(body) if kind in run.anchors[:1]]
        stories[kind] = [run for _, story in found for run in story] + paragraph() if found else []
        if found:
            tables[index] = _positions([*(at for at, _ in found), _length(body)], [entry for _ in found])
            tables[index + 1] = _positions([0, *accumulate([*(_length(story) for _, story in found), 1])])
    headers = paragraph(header) + paragraph() + paragraph() if header else []
    if header:
        tables[11] = _positions([0 for _ in range(8)] + [_length(headers) - 1 for _ in range(5)] + [_length(headers)])
    parts = [body, stories["footnote"], headers, [], stories["comment"]]
    runs = [run for part in parts for run in part if run.text] + (paragraph() if any(parts[1:]) else [])

    main, pieces, run_ranges, paragraph_ranges = bytes(_TEXT_START) + stale.encode("utf-16-le"), [], [], []
    for run in runs:
        is_narrow = all(each < "\x7f" or each in "é€“”" for each in run.text)
        start, main = len(main), main + run.text.encode("cp1252" if is_narrow else "utf-16-le")
        pieces.append(struct.pack("<2xIH", 2 * start | 1 << 30 if is_narrow else start, run.later))
        run_ranges.append((start, len(main), run.properties))
        if run.paragraph:
            paragraph_ranges.append(
                (paragraph_ranges[-1][1] if paragraph_ranges else _TEXT_START, len(main), run.paragraph)
            )
    text_end, main = len(main), main + bytes(-len(main) % 512)
    for index, ranges in ((12, run_ranges), (13, paragraph_ranges)):
        pages = [struct.pack("<I", len(main) // 512 + at) for at in range(len(ranges))]
        tables[index] = _positions([*(each[0] for each in ranges), text_end], pages)
        main += b"".join(_page(*each, of_paragraph=index == 13) for each in ranges)
    piece_table = _positions([0, *accumulate(_length([run]) for run in runs)], pieces)
    tables |= {1: _styles(), 33: struct.pack("<BI", 2, len(piece_table)) + piece_table, 36: _counted(AUTHOR)}
    tables[6] = _positions([0, _length(body)], [struct.pack("<2xi6x", -1)])
    tables[51] = struct.pack("<3H", 0xFFFF, 1, 0) + _counted(AUTHOR)
    tables[73], tables[74] = _lists()

    start = struct.pack("<HH6xHH10xIIH28xH", 0xA5EC, version, 0x1204 | flags, 0xBF, _TEXT_START, text_end, 14, 22)
    start += struct.pack("<I8x5I56xH", len(main), *map(_length, parts), 93)
    stream = b""
    for index in range(93):
        start += struct.pack("<II", len(stream), len(tables.get(index, b"")))
        stream += tables.get(index, b"")
    return compound_file({"WordDocument": start + main[len(start) :], "1Table": stream, "Data": padding})
