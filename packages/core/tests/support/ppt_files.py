"""PowerPoint 97-2003 files."""

import struct
from typing import NamedTuple

from tiny_context_fixtures.compound_files import compound_file

TITLE, BODY, NOTES, FREE = 0, 1, 2, 4
STRUCK, RAISED = struct.pack("<IH", 0x100, 0x100), struct.pack("<Ih", 0x80000, 30)
_MASTER_ID = 0x80000000


def atom(kind, data=b"", instance=0, version=0):
    return struct.pack("<HHI", instance << 4 | version, kind, len(data)) + data


def group(kind, *records, instance=0):
    return atom(kind, b"".join(records), instance, 15)


def _string(text, instance):
    return atom(4026, text.encode("utf-16-le"), instance)


def text(kind, *runs, depth=0):
    """A run is a string, or a string and its properties."""
    runs = [(run, bytes(4)) if isinstance(run, str) else run for run in runs]
    words = "".join(each for each, _ in runs).encode("utf-16-le")
    styles = struct.pack("<IHI", len(words) // 2 + 1, depth, 0)
    styles += b"".join(struct.pack("<I", len(each.encode("utf-16-le")) // 2) + look for each, look in runs)
    return atom(3999, struct.pack("<I", kind)) + atom(4000, words) + atom(4001, styles + struct.pack("<II", 1, 0))


def _shape(*records, flags=0xA00):
    return group(0xF004, atom(0xF00A, struct.pack("<II", 1025, flags), 1, 2), *records)


def _place(top):
    return atom(0xF010, struct.pack("<4h", top, 100, 5000, top + 300))


def box(content, top=1000):
    return _shape(_place(top), group(0xF00D, content))


def listed_text(index, top=0):
    """A shape whose text is kept in the list of slides."""
    return box(atom(3998, struct.pack("<I", index)), top)


def picture():
    return _shape(atom(0xF00B, struct.pack("<HI", 0x4104, 1), 1, 3), _place(3000))


def table(rows):
    """None joins a cell to the one on its left. Cells are stored last first, as PowerPoint 2003 does."""
    cells = []
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            if value is not None:
                right = next((at for at in range(x + 1, len(row)) if row[at] is not None), len(row))
                place = atom(0xF00F, struct.pack("<4i", 900 * x, 200 * y, 900 * right, 200 * y + 200))
                cells.insert(0, _shape(place, group(0xF00D, text(FREE, str(value))), flags=0xA02))
    rule = _shape(atom(0xF00F, struct.pack("<4i", 0, 200 * len(rows), 900, 200 * len(rows))), flags=0xA02)
    own = _shape(atom(0xF122, struct.pack("<HI", 0x39F, 1), 1, 3), _place(2000), flags=0x201)
    return group(0xF003, own, *cells, rule)


class Slide(NamedTuple):
    shapes: list
    texts: tuple = ()
    notes: str = ""
    comment: tuple = ()
    is_hidden: bool = False
    earlier: tuple = ()
    """Its shapes as they were before the last fast save."""


def _drawing(shapes):
    return group(1036, group(0xF002, group(0xF003, _shape(flags=5), *shapes)))


def _slide(slide, shapes, notes_id):
    records = [atom(1007, struct.pack("<12xIIH2x", _MASTER_ID, notes_id, 7), version=2), _drawing(shapes)]
    records.append(atom(1017, struct.pack("<10xH4x", 4 if slide.is_hidden else 0)))
    if slide.comment:
        comment = group(12000, *(_string(each, at) for at, each in enumerate(slide.comment)))
        records.append(group(5000, group(5002, _string("___PPT10", 0), atom(5003, comment))))
    return group(1006, *records)


def _listed(reference, page_id, texts=()):
    return atom(1011, struct.pack("<4I4x", reference, 0, len(texts), page_id)) + b"".join(texts)


def ppt_file(*slides, footer="", is_encrypted=False, padding=b""):
    """Saved twice: in full, and then quickly. The master gives the first level of a body bullets."""
    bullets = atom(4003, struct.pack("<HIHIII", 2, 1, 1, 0, 0, 0), BODY)
    first = {2: group(1016, atom(1007, bytes(24), version=2), bullets, _drawing([box(text(TITLE, "Click to edit"))]))}
    second, listed, notes = {}, [], []
    for number, slide in enumerate(slides):
        reference, page_id = 3 + 2 * number, 256 + number
        notes_id = page_id + 0x1000 if slide.notes else 0
        first[reference] = _slide(slide, slide.earlier, notes_id)
        second[reference] = _slide(slide, slide.shapes, notes_id)
        listed.append(_listed(reference, page_id, slide.texts))
        if slide.notes:
            settings = atom(1009, struct.pack("<I4x", page_id), version=1)
            first[reference + 1] = group(1008, settings, _drawing([box(text(NOTES, slide.notes))]))
            notes.append(_listed(reference + 1, notes_id))
    footers = group(4057, atom(4058, struct.pack("<2xH", 0x20 if footer else 0)), _string(footer, 2), instance=3)
    lists = [group(4080, *each, instance=at) for at, each in enumerate([listed, [_listed(2, _MASTER_ID)], notes])]
    first[1] = group(1000, atom(1001, struct.pack("<4i24x", 5760, 4320, 4320, 5760), version=1), footers, *lists)
    stream, edit = b"", 0
    for saved in (first, second):
        directory = b""
        for reference, record in reversed(saved.items()):
            directory += struct.pack("<II", 1 << 20 | reference, len(stream))
            stream += record
        settings = struct.pack("<4xHBBIIII4x", 0, 0, 3, edit, len(stream), 1, max(first) + 1)
        stream += atom(6002, directory)
        stream, edit = stream + atom(4085, settings), len(stream)
    user = atom(4086, struct.pack("<3IHHBB2x", 20, 0xF3D1C4DF if is_encrypted else 0xE391C05F, edit, 0, 0x3F4, 3, 0))
    return compound_file({"PowerPoint Document": stream, "Current User": user, "Pictures": padding})
