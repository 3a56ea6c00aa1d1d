"""Raised and lowered digits in a cell's rich text."""

import io
import struct

import pytest
import xlsxwriter
from workbook_files import Sheet, biff, biff_start, biff_string, unzipped, xls_container, xls_stream, xlsb, zipped

from tiny_context import call

# The text, where each run starts and how it is set (1 raised, 2 lowered), and how it reads.
CASES = [
    ("103", [(2, 1)], "10^3"),
    ("1,20012 and 1012", [(5, 1), (6, 1), (7, 0), (15, 2)], "1,200^12 and 101_2"),
    ("😀 5 m2 by 10-3", [(6, 1), (7, 0), (13, 1)], "😀 5 m^2 by 10^-3"),
    ("2019", [(2, 0)], "2019"),
]


def text_of(path):
    return call("read_section", {"path": path}).data["text"].strip()


def xls_with(settings, cell, version=0x600):
    fonts = b"".join(biff(0x31, struct.pack("<8xH6x", script)) for script in (0, 0, 0, 0, 0, 1, 2))
    name = b"\0\0" + (biff_string("S", "B") if version == 0x600 else b"\1S")
    return xls_container(xls_stream(fonts + settings, [name], [biff_start(16, version) + cell + biff(0x0A)], version))


def packed(runs, first_font, layout="<HH"):
    return b"".join(struct.pack(layout, start, first_font + script) for start, script in runs)


@pytest.mark.parametrize(("text", "runs", "expected"), CASES)
def test_xls(write, text, runs, expected):
    units = text.encode("utf-16-le")
    strings = biff(0xFC, struct.pack("<IIHBH", 1, 1, len(units) // 2, 9, len(runs)) + units)
    shared = xls_with(strings + biff(0x3C, packed(runs, 5)), biff(0xFD, bytes(10)))
    own = xls_with(b"", biff(0xD6, bytes(6) + biff_string(text) + struct.pack("<H", len(runs)) + packed(runs, 5)))
    assert [text_of(write("a.xls", shared)), text_of(write("b.xls", own))] == [expected] * 2


def test_excel_95(write):
    cell = biff(0xD6, bytes(6) + b"\3\0" + b"103\1" + packed([(2, 1)], 5, "<BB"))
    assert text_of(write("a.xls", xls_with(b"", cell, 0x500))) == "10^3"


@pytest.mark.parametrize(("text", "runs", "expected"), CASES)
def test_xlsb(write, text, runs, expected):
    parts, units = unzipped(xlsb([Sheet("S", [["x"]])])), text.encode("utf-16-le")
    string = struct.pack("<BI", 1, len(units) // 2) + units + struct.pack("<I", len(runs)) + packed(runs, 0)
    parts["xl/sharedStrings.bin"] = bytes([19, len(string)]) + string
    parts["xl/styles.bin"] += b"".join(struct.pack("<BB6xH", 43, 8, script) for script in range(3))
    assert text_of(write("a.xlsb", zipped(parts))) == expected


@pytest.mark.parametrize("is_inline", [False, True])
def test_a_query_of_a_large_xlsx_sheet(write, is_inline):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"constant_memory": is_inline}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Id", "Size", "Share"])
        for row in range(1, 6000):
            sheet.write_row(row, 0, [row, "103", row**0.5])
        sheet.write(6000, 0, 6000)
        sheet.write_rich_string(6000, 1, "10", book.add_format({"font_script": 1}), "3")
    assert len(buffer.getvalue()) > 100_000
    sql = "SELECT Size::TEXT FROM t WHERE Id > 5998 ORDER BY Id"
    reply = call("query_table", {"path": write("a.xlsx", buffer.getvalue()), "sql": sql})
    assert reply.data["rows"] == [["103"], ["10^3"]]
