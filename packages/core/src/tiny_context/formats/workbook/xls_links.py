"""What the formulas of an XLS file point at: its defined names, its sheets and other workbooks."""

import re
import struct
from contextlib import suppress

from tiny_context.formats.workbook.biff import Record, Strings, Type
from tiny_context.formats.workbook.compiled import Decompiler, Fields, LinkedBook
from tiny_context.tables.cells.formulas import DefinedName

_THIS_BOOK, _ADD_INS = 0x0401, 0x3A01
_BUILT_IN_NAMES = {"\4": "Database", "\5": "Criteria", "\6": "Print_Area", "\7": "Print_Titles"}


def read_links(records: list[Record], sheets: list[str]) -> tuple[Decompiler, list[DefinedName]] | None:
    """None if these records are damaged, since the values can be read without them."""
    decompiler, codes, files = Decompiler(is_xlsb=False), list[bytes](), list[DefinedName]()
    with suppress(struct.error, IndexError):
        for record in records:
            fields = Fields(b"".join([record.data, *record.continued]))
            if record.type == Type.LINKED_BOOK:
                count, kind = fields.take("HH")
                if kind in (_THIS_BOOK, _ADD_INS):
                    decompiler.books.append(LinkedBook("", sheets, []))
                    continue
                strings = Strings(record, 2)
                files.append(DefinedName(f"[{len(files) + 1}]", _file_path(strings.read())))
                decompiler.books.append(LinkedBook(files[-1].name, [strings.read() for _ in range(count)], []))
            elif record.type == Type.LINKED_NAME:
                decompiler.books[-1].names.append(Strings(record, 6).read(1))
            elif record.type == Type.SHEET_SPANS:
                decompiler.sheet_spans += [fields.take("Hhh") for _ in range(fields.one("H"))]
            elif record.type == Type.NAME:
                flags, length, size, scope = fields.take("HxBH2xH4x")
                name = fields.flagged_text(length)
                name = f"_xlnm.{_BUILT_IN_NAMES.get(name, ord(name[0]))}" if flags & 0x20 else name
                decompiler.names.append(DefinedName(name, "", ["", *sheets][scope], bool(flags & 1)))
                codes.append(struct.pack("<H", size) + fields.data[fields.at :])
        return decompiler, [*decompiler.defined_names(codes), *files]
    return None


def _file_path(encoded: str) -> str:
    """Control characters stand for a drive, a server, the parent folder and the like."""
    path = re.sub("^\1\1([A-Za-z])", r"\1:/", encoded).replace("\1\1@", "//").replace("\4", "../")
    return re.sub("[\2\3]", "/", re.sub("(?s)\5.|[\0\1\6-\10]", "", path))
