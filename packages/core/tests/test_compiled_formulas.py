"""XLS and XLSB save a formula as tokens, from which its text is recovered."""

import struct

import pytest
from workbook_files import (
    Sheet,
    _brt,
    _wide,
    biff,
    biff_start,
    biff_string,
    unzipped,
    xls_container,
    xls_stream,
    xlsb,
    zipped,
)

from tiny_context import diff_files, file_map, query_file, read_section

RELATIVE = 0xC000
PLUS, TIMES, MINUS, SUM = b"\x03", b"\x05", b"\x04", b"\x19\x10\0\0"
RATE = b"\x43\1\0\0\0"


def number(value):
    return struct.pack("<BH", 0x1E, value) if isinstance(value, int) else struct.pack("<Bd", 0x1F, value)


class Xls:
    """A workbook of the sheets "S" and "My data", with the name Rate. Each formula is in column B of "S"."""

    extension, row = "xls", "H"

    def cell(self, row, column, token=b"\x44"):
        return token + struct.pack(f"<{self.row}H", row, column)

    def area(self, top, bottom, left, right):
        return struct.pack(f"<B2{self.row}2H", 0x25, top, bottom, left, right)

    def other_sheet(self, row, column):
        return self.cell(row, column, b"\x3a\0\0")

    def text(self, text):
        return b"\x17" + biff_string(text, "B")

    def code(self, tokens):
        return struct.pack("<H", len(tokens)) + tokens

    def formula(self, row, tokens):
        return biff(6, struct.pack("<3Hd6x", row, 1, 0, row + 10) + self.code(tokens))

    def shared(self, tokens, *, is_array):
        """For B1 and B2."""
        pointer, cells = struct.pack("<BHH", 1, 0, 1), struct.pack("<HHBB", 0, 1, 1, 1)
        record = biff(0x221 if is_array else 0x4BC, cells + bytes(6 if is_array else 2) + self.code(tokens))
        return self.formula(0, pointer) + record + self.formula(1, pointer)

    def book(self, cells, rate_row=0):
        rate = self.other_sheet(rate_row, 0)
        settings = biff(0x1AE, struct.pack("<HH", 2, 0x401)) + biff(0x17, struct.pack("<4H", 1, 0, 1, 1))
        settings += biff(0x18, struct.pack("<3xBH9x", 4, len(rate)) + b"Rate" + rate)
        names = [bytes(2) + biff_string(name, "B") for name in ("S", "My data")]
        sheets = [biff_start(0x10) + each + biff(0x0A) for each in (cells, b"")]
        return xls_container(xls_stream(settings, names, sheets))


class Xlsb(Xls):
    extension, row = "xlsb", "I"

    def text(self, text):
        return struct.pack("<BH", 0x17, len(text)) + text.encode("utf-16-le")

    def code(self, tokens, extra=b""):
        return struct.pack("<I", len(tokens)) + tokens + struct.pack("<I", len(extra)) + extra

    def formula(self, row, tokens, extra=b""):
        cell = _brt(9, struct.pack("<IId2x", 1, 0, row + 10) + self.code(tokens, extra))
        return _brt(0, struct.pack("<I13x", row)) + cell

    def shared(self, tokens, *, is_array):
        pointer, cells = (struct.pack("<BI", 1, 0), struct.pack("<I", 1)), struct.pack("<4I", 0, 1, 1, 1)
        record = _brt(426, cells + b"\0" + self.code(tokens)) if is_array else _brt(427, cells + self.code(tokens))
        return self.formula(0, *pointer) + record + self.formula(1, *pointer)

    def book(self, cells, rate_row=0):
        parts = unzipped(xlsb([Sheet("S"), Sheet("My data")]))
        parts["xl/workbook.bin"] += _brt(357) + _brt(362, struct.pack("<4I", 1, 0, 1, 1))
        rate = struct.pack("<5xi", -1) + _wide("Rate") + self.code(self.other_sheet(rate_row, 0))
        parts["xl/workbook.bin"] += _brt(39, rate)
        return zipped(parts | {"xl/sheet0.bin": cells})


@pytest.fixture(params=[Xls(), Xlsb()], ids=lambda kind: kind.extension)
def kind(request):
    return request.param


@pytest.fixture
def save(kind, write):
    return lambda cells, name="a", **options: write(f"{name}.{kind.extension}", kind.book(cells, **options))


def first_line(path, cells):
    return read_section(path=path, locator={"sheet": "S", "range": cells}, formulas=True).data["text"].split("\n")[0]


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        (lambda kind: kind.cell(0, RELATIVE) + number(0.0725) + TIMES + kind.cell(4, 2) + PLUS, "A1*0.0725+$C$5"),
        (lambda kind: number(1) + number(2) + number(3) + MINUS + MINUS + number(4) + TIMES, "(1-(2-3))*4"),
        (lambda kind: kind.area(0, 8, RELATIVE, 0x4002) + SUM + number(2) + b"\x41\x1b\0", "ROUND(SUM(A1:C$9),2)"),
        (lambda kind: b"\x1d\1" + kind.text('é"') + b"\x16" + b"\x42\3\1\0", 'IF(TRUE,"é""",)'),
        (lambda kind: kind.other_sheet(1, RELATIVE) + RATE + TIMES, "'My data'!A2*Rate"),
        (lambda kind: kind.area(0, 65_535 if kind.row == "H" else 1_048_575, 2, 2) + SUM, "SUM($C:$C)"),
    ],
)
def test_tokens_become_text(kind, save, tokens, text):
    assert first_line(save(kind.formula(0, tokens(kind))), "B1") == f"B1 ={text} → 10"


def test_shared_and_array_formulas(kind, save):
    one_left = kind.cell(0, 0xFFFF, b"\x4c")
    path = save(kind.shared(one_left + number(2) + TIMES, is_array=False))
    assert (first_line(path, "1-2"), first_line(path, "B2")) == ("B1:B2 =A1*2 → 10 | 11", "B2 =A2*2 → 11")
    path = save(kind.shared(kind.area(0, 1, RELATIVE, RELATIVE), is_array=True), "b")
    assert first_line(path, "B2") == "B2 {=A1:A2} → 11"


def test_names_are_outlined_searched_and_compared(kind, save):
    old, new = save(kind.formula(0, RATE)), save(kind.formula(0, RATE), "b", rate_row=1)
    assert 'Rate  [sheet "My data" range A1]' in file_map(path=old).text
    assert "B1 =Rate → 10" in query_file(path=old, query="rate").text
    assert "only in b: Rate = 'My data'!$A$2" in diff_files(a=old, b=new).text


def test_a_formula_that_cannot_be_recovered_is_said_to_exist(kind, save):
    path = save(kind.formula(0, number(1) + b"\x18\x7f"))
    assert first_line(path, "B1") == "B1 =(a compiled formula that can't be shown) → 10"
    assert "The text of 1 formula (S!B1) can't be shown or searched" in query_file(path=path, query="SUM").text
    for other in (number(1), number(2) + b"\x18\x7f"):
        assert not diff_files(a=path, b=save(kind.formula(0, other), "b")).data["identical"]
