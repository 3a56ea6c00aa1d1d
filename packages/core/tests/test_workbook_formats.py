"""The ways of saving a workbook that belong to one format."""

import hashlib
import io
import re
import struct

import pytest
import xlsxwriter
from workbook_files import (
    Formula,
    Sheet,
    Styled,
    biff,
    biff_start,
    biff_string,
    edited,
    ods_of_tables,
    relationships,
    unzipped,
    xls_container,
    xls_stream,
    xlsx,
    zipped,
)

from tiny_context import ToolError, call, read_section

SHEET = "xl/worksheets/sheet1.xml"
END = biff(0x0A)
FIRST_SHEET = b"\0\0" + biff_string("S", "B")


def with_rows(rows_xml, sheet=None):
    parts = unzipped(xlsx([sheet or Sheet("S", [["x"]])]))
    parts[SHEET] = re.sub("(?<=<sheetData>).*(?=</sheetData>)", rows_xml, parts[SHEET].decode()).encode()
    return zipped(parts)


def query(path, sql):
    return call("query_table", {"path": path, "sql": sql})


@pytest.fixture
def text_of(write):
    return lambda data: read_section(path=write("book", data)).data["text"]


def test_the_dimension_tag_is_ignored(write):
    book = edited(xlsx([Sheet("S", [["a", "b"], [1, 2], [3, 4]])]), SHEET, ('ref="A1:B3"', 'ref="A1"'))
    assert read_section(path=write("a.xlsx", book), locator={"range": "B3"}).data["text"] == "4\n"
    assert query("a.xlsx", "SELECT sum(b) FROM t").data["rows"] == [[6]]


def test_cells_and_rows_without_references_follow_on(write):
    rows = '<row><c><v>1</v></c><c/><c><v>2</v></c></row><row r="5"><c r="B5"><v>3</v></c><c><v>4</v></c></row>'
    path = write("a.xlsx", with_rows(rows + "<row><c><v>5</v></c></row>"))
    assert "1 | 1 |  | 2\n5 |  | 3 | 4\n6 | 5\n" in read_section(path=path).text


def test_inline_rich_and_escaped_strings(text_of):
    cells = [
        "<t>plain</t>",
        "<r><rPr><b/></rPr><t>bold </t></r><r><t>and not</t></r>",
        "<t>東京</t><rPh><t>トウキョウ</t></rPh>",
        "<t>a_x000D_b _x005F_x0041_</t>",
    ]
    row = "".join(f'<c t="inlineStr"><is>{cell}</is></c>' for cell in cells)
    assert text_of(with_rows(f"<row>{row}</row>")) == "plain\tbold and not\t東京\ta b _x0041_\n"


def test_strict_files_with_dates_as_text(text_of):
    row = '<row><c t="d" s="1"><v>2024-02-29</v></c><c t="d"><v>2024-02-29T08:30:00Z</v></c><c t="s"><v>0</v></c></row>'
    parts = unzipped(with_rows(row, Sheet("S", [[Styled(1, "d mmm yyyy", ""), "word"]])))
    usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    strict = {name: re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", data) for name, data in parts.items()}
    assert text_of(zipped(strict)) == "29 Feb 2024\t2024-02-29 08:30:00\tword\n"


def test_odd_part_names_and_prefixed_tags(text_of):
    parts = unzipped(xlsx([Sheet("S", [["word", 2]])]))
    prefixed = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", parts.pop(SHEET)).replace(b"xmlns=", b"xmlns:x=")
    parts["Data\\My Sheet.XML"], parts["xl/Words.xml"] = prefixed, parts.pop("xl/sharedStrings.xml")
    moves = ("worksheets/sheet1.xml", "/data/My%20Sheet.xml"), ("sharedStrings.xml", "words.xml")
    assert text_of(edited(zipped(parts), "xl/_rels/workbook.xml.rels", *moves)) == "word\t2\n"


def test_a_formula_with_no_saved_value_is_shown_with_a_note(write):
    rows = """<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="str"><v>twice</v></c></row>
    <row r="2"><c r="A2"><v>1</v></c><c r="B2"><f t="shared" si="0" ref="B2:B3">A2*2</f><v/></c></row>
    <row r="3"><c r="A3"><v>2</v></c><c r="B3"><f t="shared" si="0"/></c></row>
    <row r="4"><c r="A4"><v>3</v></c><c r="B4" t="str"><f>""</f><v></v></c></row>"""
    path = write("a.xlsx", edited(with_rows(rows), "xl/workbook.xml", (' fullCalcOnLoad="1"', "")))
    assert "2 | 1 | =A2*2\n3 | 2 | =A3*2\n4 | 3\n" in read_section(path=path).text
    assert "No value was saved for 2 formulas (S!B2, S!B3)" in read_section(path=path).text
    reply = query(path, "SELECT twice FROM t")
    assert reply.data["rows"] == [["=A2*2"], ["=A3*2"], [None]]
    assert "No value was saved for 2 formulas" in reply.text


def test_zeros_saved_by_a_library_that_cannot_calculate_are_not_believed(text_of):
    assert text_of(xlsx([Sheet("S", [[2, Formula("=A1*2", 0)]])])) == "2\t=A1*2\n"
    assert text_of(xlsx([Sheet("S", [[2, Formula("=A1-2", 0), Formula("=A1*2", 4)]])])) == "2\t0\t4\n"


def test_a_thread_is_read_once_with_its_authors(text_of):
    parts = unzipped(xlsx([Sheet("S", [[5]], comments={(0, 0): ("tc={1}", "[Threaded comment] Why? Rounding.")})]))
    parts["xl/thread.xml"] = """<ThreadedComments>
        <threadedComment ref="A1" personId="1" id="a"><text>Why?</text></threadedComment>
        <threadedComment ref="A1" personId="2" parentId="a"><text>Rounding.</text></threadedComment>
    </ThreadedComments>"""
    parts["xl/people.xml"] = '<list><person id="1" displayName="Audit"/><person id="2" displayName="Sales"/></list>'
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = relationships(
        ("comments", "../comments1.xml"), ("threadedComment", "../thread.xml")
    )
    person = '<Relationship Id="p" Type="x/person" Target="people.xml"/></Relationships>'
    book = edited(zipped(parts), "xl/_rels/workbook.xml.rels", ("</Relationships>", person))
    assert text_of(book) == "5 [comment by Audit: Why?] [reply by Sales: Rounding.]\n"


def test_a_chart_sheet_gives_its_title_and_what_it_plots(write):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        book.add_worksheet("Data").write_column("A1", ["Units", 1, 2])
        chart = book.add_chart({"type": "line"})
        chart.add_series({"name": "=Data!$A$1", "values": "=Data!$A$2:$A$3"})
        chart.set_title({"name": "Growth"})
        book.add_chartsheet("Plot").set_chart(chart)
    reply = read_section(path=write("a.xlsx", buffer.getvalue()), locator={"sheet": "Plot"})
    assert reply.data["text"] == "[chart: Growth; Units = Data!A2:A3]\n"


def test_formulas_and_text_boxes_can_be_links(text_of):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_formula("A1", '=HYPERLINK("https://example.com/a", "Terms")', None, "Terms")
        sheet.insert_textbox("A2", "Help", {"url": "https://example.com/b"})
    assert text_of(buffer.getvalue()) == "Terms (https://example.com/a)\n[text box: Help (https://example.com/b)]\n"


def test_what_cannot_be_read_is_named(write):
    parts = unzipped(xlsx([Sheet("S", [["kept"]])]))
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = relationships(("oleObject", "../a.bin"), ("drawing", "../d.xml"))
    macros = '<Relationship Id="m" Type="x/vbaProject" Target="m.bin"/></Relationships>'
    book = zipped(parts | {"xl/d.xml": "<cut", "xl/m.bin": ""})
    reply = read_section(path=write("a.xlsx", edited(book, "xl/_rels/workbook.xml.rels", ("</Relationships>", macros))))
    assert reply.data["text"] == "kept\n"
    assert "Not read: 1 damaged drawing, 1 embedded object, 1 macro project." in reply.text


def large_sheet(*last_rows):
    rows = [[number, Styled(number, "00000", ""), Styled(40000 + number, "d-mmm-yy", ""), 1] for number in range(7000)]
    return Sheet("S", [["Id", "Zip", "Day", "Result"], *rows, *last_rows])


def test_a_large_sheet_keeps_its_errors_zeros_formulas_and_merges(write):
    sheet = large_sheet([7000, "x", None, Formula("=1/0", "#DIV/0!")], [7001, None, None, Formula("=A2", 77.5)])
    sheet.merges = [(7001, 1, 7002, 1)]
    path = write("a.xlsx", edited(xlsx([sheet]), SHEET, ("<f>A2</f><v>77.5</v>", "<f>A2</f>")))
    reply = query(path, "SELECT Zip, Day::TEXT, Result FROM t WHERE Id = 42 OR Id >= 7000 ORDER BY Id")
    assert reply.data["rows"] == [["00042", "2009-08-17", "1"], ["x", None, "#DIV/0!"], ["x", None, "=A2"]]
    assert "No value was saved for 1 formula (D7003)" in reply.text
    assert "about 7,003 rows: Id, Zip, Day, Result" in call("file_map", {"path": "."}).text


@pytest.mark.parametrize("is_large", [False, True])
def test_a_cell_in_the_far_corner_costs_nothing(write, is_large):
    far = '<row r="1048576"><c r="XFD1048576"><v>9</v></c></row></sheetData>'
    sheet = large_sheet() if is_large else Sheet("S", [["Id", "Zip"], [5, 6], [6, 7]])
    path = write("a.xlsx", edited(xlsx([sheet]), SHEET, ("</sheetData>", far)))
    assert "row | XFD\n1048576 | 9\n" in read_section(path=path, locator={"range": "XFD1048576"}).text
    assert query(path, "SELECT Id FROM t WHERE Id = 5").data["rows"] == [[5]]


def test_xls_strings_go_on_across_records_and_change_width(text_of):
    start = struct.pack("<IIHBH", 2, 2, 6, 8, 1) + b"abc"
    rest = b"\1" + "дом".encode("utf-16-le") + bytes(4) + biff_string("next")
    cells = b"".join(biff(0xFD, struct.pack("<3HI", 0, index, 0, index)) for index in (0, 1))
    stream = xls_stream(biff(0xFC, start) + biff(0x3C, rest), [FIRST_SHEET], [biff_start(16) + cells + END])
    assert text_of(xls_container(stream)) == "abcдом\tnext\n"


def test_excel_95_text_is_in_its_code_page(text_of):
    label = biff(0x204, struct.pack("<4H", 0, 0, 0, 3) + "дом".encode("cp1251"))
    numbers = biff(0xBD, struct.pack("<HHHiHiH", 0, 1, 0, 150 << 2 | 3, 0, 0x40040000, 2))
    body = biff_start(16, 0x500) + label + numbers + END
    stream = xls_stream(biff(0x42, struct.pack("<H", 1251)), [b"\0\0\1S"], [body], 0x500)
    assert text_of(xls_container(stream, "Book")) == "дом\t1.5\t2.5\n"


def test_the_numbers_kept_in_an_xls_chart_are_not_cells(text_of):
    def number(row, value):
        return biff(0x203, struct.pack("<3Hd", row, 0, 0, value))

    chart = biff_start(32) + biff(0x100D, bytes(2) + biff_string("Growth", "B")) + number(0, 99) + END
    stream = xls_stream(b"", [FIRST_SHEET], [biff_start(16) + number(0, 1) + chart + number(1, 2) + END])
    assert text_of(xls_container(stream)) == "1 [chart: Growth]\n2\n"


def rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    j = 0
    for i, byte in enumerate(data, 1):
        j = (j + state[i % 256]) % 256
        state[i % 256], state[j] = state[j], state[i % 256]
        yield byte ^ state[(state[i % 256] + state[j]) % 256]


def encrypted_xls(password, algorithm):
    def digest(data):
        return hashlib.new(algorithm, data).digest()

    salt, verifier, secret = bytes(range(16)), bytes(range(16, 32)), password.encode("utf-16-le")
    base = digest((digest(secret)[:5] + salt) * 16)[:5] if algorithm == "md5" else digest(salt + secret)
    keys = [digest(base + struct.pack("<I", block))[:16] for block in range(2)]
    check = bytes(rc4(keys[0], verifier + digest(verifier)))
    lock = struct.pack("<3H", 1, 1, 1) + salt + check
    if algorithm == "sha1":
        lock = struct.pack("<3H11I", 1, 4, 2, 4, 32, 4, 0, 0x6801, 0x8004, 128, 1, 0, 0, 16)
        lock += salt + check[:16] + struct.pack("<I", 20) + check[16:]
    label = biff(0x204, bytes(6) + biff_string("long " * 120))
    stream = bytearray(xls_stream(biff(0x2F, lock), [FIRST_SHEET], [biff_start(16) + label + END]))
    noise, at = b"".join(bytes(rc4(key, bytes(1024))) for key in keys), 0
    while at < len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        for index in range(at + {0x809: 4 + size, 0x2F: 4 + size, 0x85: 8}.get(kind, 4), at + 4 + size):
            stream[index] ^= noise[index]
        at += 4 + size
    return xls_container(bytes(stream))


@pytest.mark.parametrize("algorithm", ["md5", "sha1"])
def test_a_password_is_mentioned_only_when_excel_would_ask_for_one(text_of, algorithm):
    assert text_of(encrypted_xls("VelvetSweatshop", algorithm)).split() == ["long"] * 120
    with pytest.raises(ToolError, match="LOCKED"):
        text_of(encrypted_xls("another", algorithm))


def ods_rows(rows):
    return ods_of_tables(f'<table:table table:name="S">{rows}</table:table>')


def test_ods_repeats_are_written_out_unless_they_are_blank(text_of):
    rows = """<table:table-row-group><table:table-row table:number-rows-repeated="2">
        <table:table-cell table:number-columns-repeated="2"><text:p>a<text:s text:c="2"/>b</text:p></table:table-cell>
        <table:table-cell table:formula="of:=SUM([.A1:.B1])"/>
    </table:table-row></table:table-row-group>
    <table:table-row table:number-rows-repeated="1048574">
        <table:table-cell table:number-columns-repeated="16384"/>
    </table:table-row>"""
    assert text_of(ods_rows(rows)) == "a  b\ta  b\t=SUM(A1:B1)\n" * 2


def test_ods_repeats_count_toward_the_size_limit(text_of):
    cell = '<table:table-cell table:number-columns-repeated="16384"><text:p>a</text:p></table:table-cell>'
    with pytest.raises(ToolError, match="TINY_CONTEXT_MAX_DOCUMENT_MB"):
        text_of(ods_rows(f'<table:table-row table:number-rows-repeated="1048576">{cell}</table:table-row>'))
