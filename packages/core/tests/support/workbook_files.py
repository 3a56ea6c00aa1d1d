"""The same sheets, saved in each workbook format."""

import io
import struct
import zipfile
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import xlsxwriter

from tiny_context_fixtures.compound_files import compound_file

ERROR_CODES = {"#DIV/0!": 7, "#REF!": 23, "#N/A": 42}
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Styled(NamedTuple):
    number: float
    code: str
    ods_text: str
    """ODS saves the text and the typed value, in place of a format."""
    ods_value: str = ""


class Formula(NamedTuple):
    text: str
    saved: float | str


@dataclass
class Sheet:
    """Rows and columns count from zero."""

    name: str
    rows: list = field(default_factory=list)
    hidden: bool = False
    top: int = 0
    left: int = 0
    merges: list = field(default_factory=list)
    """Top, left, bottom, right."""
    comments: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)
    text_boxes: dict = field(default_factory=dict)
    hidden_rows: tuple = ()
    hidden_columns: tuple = ()
    footer: str = ""

    def cells(self):
        for row, values in enumerate(self.rows, self.top):
            yield from ((row, column, value) for column, value in enumerate(values, self.left) if value is not None)


def workbook_bytes(extension, sheets, from_1904=False):
    return {"xlsx": xlsx, "xlsm": xlsm, "xlsb": xlsb, "xls": xls, "ods": ods}[extension](sheets, from_1904)


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(data, part, *replacements):
    parts = unzipped(data)
    for old, new in replacements:
        assert old.encode() in parts[part], old
        parts[part] = parts[part].replace(old.encode(), new.encode())
    return zipped(parts)


def xlsx(sheets, from_1904=False):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "date_1904": from_1904}) as book:
        styles = {code: book.add_format({"num_format": code}) for code in format_codes(sheets)}
        for sheet in sheets:
            page = book.add_worksheet(sheet.name)
            for merge in sheet.merges:
                page.merge_range(*merge, None)
            for place, address in sheet.links.items():
                page.write_url(*place, address)
            for row, column, value in sheet.cells():
                if isinstance(value, Styled):
                    page.write_number(row, column, value.number, styles[value.code])
                elif isinstance(value, Formula):
                    page.write_formula(row, column, value.text, None, value.saved)
                else:
                    page.write(row, column, value)
            for place, (author, text) in sheet.comments.items():
                page.write_comment(*place, text, {"author": author})
            for place, text in sheet.text_boxes.items():
                page.insert_textbox(*place, text)
            for row in sheet.hidden_rows:
                page.set_row(row, options={"hidden": True})
            for column in sheet.hidden_columns:
                page.set_column(column, column, options={"hidden": True})
            page.set_footer(sheet.footer and f"&L&B{sheet.footer}&RPage &P of &N")
            if sheet.hidden:
                page.hide()
    return buffer.getvalue()


def xlsm(sheets, from_1904=False):
    types = "openxmlformats-officedocument.spreadsheetml.sheet.main", "ms-excel.sheet.macroEnabled.main"
    return edited(xlsx(sheets, from_1904), "[Content_Types].xml", types)


def format_codes(sheets):
    return sorted({value.code for sheet in sheets for _, _, value in sheet.cells() if isinstance(value, Styled)})


def shared_strings(sheets):
    return sorted({value for sheet in sheets for _, _, value in sheet.cells() if isinstance(value, str)})


def relationships(*entries):
    lines = "".join(
        f'<Relationship Id="r{index}" Type="{RELATIONSHIPS}/{kind}" Target={quoteattr(target)}'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for index, (kind, target) in enumerate(entries)
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{lines}</Relationships>'
    )


def _seven_bits(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _seven_bits(number >> 7)


def _brt(kind, data=b""):
    return _seven_bits(kind) + _seven_bits(len(data)) + data


def _wide(text):
    units = text.encode("utf-16-le")
    return struct.pack("<I", len(units) // 2) + units


def _xlsb_cell(column, value, codes, strings):
    start = struct.pack("<II", column, codes.index(value.code) + 1 if isinstance(value, Styled) else 0)
    if isinstance(value, Formula):
        if value.saved in ERROR_CODES:
            return _brt(11, start + bytes([ERROR_CODES[value.saved]]) + bytes(10))
        if isinstance(value.saved, str):
            return _brt(8, start + _wide(value.saved) + bytes(10))
        return _brt(9, start + struct.pack("<d", value.saved) + bytes(10))
    if isinstance(value, str):
        return _brt(7, start + struct.pack("<I", strings.index(value)))
    if isinstance(value, bool):
        return _brt(4, start + bytes([value]))
    if isinstance(value, int):
        return _brt(2, start + struct.pack("<i", value << 2 | 2))
    return _brt(5, start + struct.pack("<d", value.number if isinstance(value, Styled) else value))


def _xlsb_sheet(sheet, codes, strings):
    data = _brt(129) + _brt(148, bytes(16)) + _brt(390)
    data += b"".join(_brt(60, struct.pack("<4IH", column, column, 2000, 0, 1)) for column in sheet.hidden_columns)
    data += _brt(391) + _brt(145)
    for row, values in enumerate(sheet.rows, sheet.top):
        data += _brt(0, struct.pack("<IIHBBBI", row, 0, 300, 0, 0x10 * (row in sheet.hidden_rows), 0, 0))
        cells = [(column, value) for column, value in enumerate(values, sheet.left) if value is not None]
        data += b"".join(_xlsb_cell(column, value, codes, strings) for column, value in cells)
    data += _brt(146) + _brt(177, struct.pack("<I", len(sheet.merges)))
    data += b"".join(_brt(176, struct.pack("<4I", a, c, b, d)) for a, b, c, d in sheet.merges) + _brt(178)
    for index, (row, column) in enumerate(sheet.links):
        data += _brt(494, struct.pack("<4I", row, row, column, column) + _wide(f"r{index}") + _wide("") * 3)
    data += _brt(479, bytes(2) + b"\xff" * 4 + _wide(f"&L{sheet.footer}&R&P") + b"\xff" * 16) + _brt(480)
    return data + _brt(130)


def _xlsb_comments(sheet):
    data = _brt(628) + _brt(630) + b"".join(_brt(632, _wide(author)) for author, _ in sheet.comments.values())
    data += _brt(631) + _brt(633)
    for index, ((row, column), (_, text)) in enumerate(sheet.comments.items()):
        data += _brt(635, struct.pack("<5I", index, row, row, column, column) + bytes(16))
        data += _brt(637, b"\0" + _wide(text)) + _brt(636)
    return data + _brt(634) + _brt(629)


def xlsb(sheets, from_1904=False):
    codes, strings = format_codes(sheets), shared_strings(sheets)
    listed = b"".join(
        _brt(156, struct.pack("<II", sheet.hidden, index + 1) + _wide(f"r{index}") + _wide(sheet.name))
        for index, sheet in enumerate(sheets)
    )
    styles = _brt(278) + _brt(615, struct.pack("<I", len(codes)))
    styles += b"".join(_brt(44, struct.pack("<H", 164 + index) + _wide(code)) for index, code in enumerate(codes))
    styles += _brt(616) + _brt(626, struct.pack("<I", 1)) + _brt(47, b"\xff\xff" + bytes(14)) + _brt(627)
    styles += _brt(617, struct.pack("<I", len(codes) + 1))
    for number in [0, *range(164, 164 + len(codes))]:
        styles += _brt(47, struct.pack("<HH10xH", 0, number, 1))
    parts = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>',
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.bin")),
        "xl/workbook.bin": b"".join(
            [_brt(131), _brt(153, struct.pack("<3I", from_1904, 0, 0)), _brt(143), listed, _brt(144), _brt(132)]
        ),
        "xl/_rels/workbook.bin.rels": relationships(
            *(("worksheet", f"sheet{index}.bin") for index in range(len(sheets))),
            ("styles", "styles.bin"),
            ("sharedStrings", "sharedStrings.bin"),
        ),
        "xl/styles.bin": styles + _brt(618) + _brt(279),
        "xl/sharedStrings.bin": _brt(159, struct.pack("<II", len(strings), len(strings)))
        + b"".join(_brt(19, b"\0" + _wide(text)) for text in strings)
        + _brt(160),
    }
    for index, sheet in enumerate(sheets):
        related = [*(("hyperlink", address) for address in sheet.links.values()), ("comments", f"comments{index}.bin")]
        if sheet.text_boxes:
            parts[f"xl/drawing{index}.xml"] = unzipped(xlsx([sheet]))["xl/drawings/drawing1.xml"]
            related.append(("drawing", f"drawing{index}.xml"))
        parts[f"xl/sheet{index}.bin"] = _xlsb_sheet(sheet, codes, strings)
        parts[f"xl/comments{index}.bin"] = _xlsb_comments(sheet)
        parts[f"xl/_rels/sheet{index}.bin.rels"] = relationships(*related)
    return zipped(parts)


def biff(kind, data=b""):
    return struct.pack("<HH", kind, len(data)) + data


def biff_start(substream, version=0x600):
    return biff(0x809, struct.pack("<HH12x", version, substream))


def biff_string(text, length="H"):
    units = text.encode("utf-16-le")
    return struct.pack(f"<{length}B", len(units) // 2, 1) + units


def _xls_cell(row, column, value, codes, strings):
    start = struct.pack("<3H", row, column, codes.index(value.code) + 1 if isinstance(value, Styled) else 0)
    if isinstance(value, Formula):
        tokens = bytes(6) + b"\3\0\x1e\1\0"
        if value.saved in ERROR_CODES:
            return biff(6, start + bytes([2, 0, ERROR_CODES[value.saved], 0, 0, 0, 255, 255]) + tokens)
        if isinstance(value.saved, str):
            return biff(6, start + bytes(6) + b"\xff\xff" + tokens) + biff(0x207, biff_string(value.saved))
        return biff(6, start + struct.pack("<d", value.saved) + tokens)
    if isinstance(value, str):
        return biff(0xFD, start + struct.pack("<I", strings.index(value)))
    if isinstance(value, bool):
        return biff(0x205, start + bytes([value, 0]))
    if isinstance(value, int):
        return biff(0x27E, start + struct.pack("<i", value << 2 | 2))
    return biff(0x203, start + struct.pack("<d", value.number if isinstance(value, Styled) else value))


def _xls_shape(kind, number, row, column, text):
    anchor = struct.pack("<HHI9H", 0, 0xF010, 18, 0, column, 0, row, 0, column + 2, 0, row + 2, 0)
    data = biff(0xEC, anchor) + biff(0x5D, struct.pack("<4H18x", 0x15, 18, kind, number))
    data += biff(0x1B6, struct.pack("<10xHH4x", len(text), 16))
    return data + biff(0x3C, b"\1" + text.encode("utf-16-le")) + biff(0x3C, bytes(16))


def _xls_sheet(sheet, codes, strings):
    data = biff_start(0x10) + biff(0x15, biff_string(f"&L{sheet.footer}&R&P"))
    data += b"".join(biff(0x7D, struct.pack("<6H", column, column, 2000, 0, 1, 0)) for column in sheet.hidden_columns)
    data += b"".join(biff(0x208, struct.pack("<H4xH4xI", row, 300, 0x120)) for row in sheet.hidden_rows)
    data += b"".join(_xls_cell(*cell, codes, strings) for cell in sheet.cells())
    data += b"".join(_xls_shape(6, 99, *place, text) for place, text in sheet.text_boxes.items())
    for number, ((row, column), (author, text)) in enumerate(sheet.comments.items(), 1):
        data += _xls_shape(25, number, row + 1, column + 1, text)
        data += biff(0x1C, struct.pack("<4H", row, column, 0, number) + biff_string(author) + b"\0")
    data += b"".join(biff(0xE5, struct.pack("<5H", 1, a, c, b, d)) for a, b, c, d in sheet.merges)
    for (row, column), address in sheet.links.items():
        target, kind = f"{address}\0".encode("utf-16-le"), bytes.fromhex("c9ea79f9bace118c8200aa004ba90b")
        link = b"\xd0" + kind + struct.pack("<II", 2, 3) + b"\xe0" + kind + struct.pack("<I", len(target)) + target
        data += biff(0x1B8, struct.pack("<4H", row, row, column, column) + link)
    return data + biff(0x0A)


def xls_stream(settings, names, bodies, version=0x600):
    """`names` holds each sheet's visibility, type and name."""
    at = len(biff_start(5) + settings) + sum(8 + len(name) for name in names) + 4
    listed = b""
    for name, body in zip(names, bodies, strict=True):
        listed += biff(0x85, struct.pack("<I", at) + name)
        at += len(body)
    return biff_start(5, version) + settings + listed + biff(0x0A) + b"".join(bodies)


def xls(sheets, from_1904=False):
    codes, strings = format_codes(sheets), shared_strings(sheets)
    settings = biff(0x22, struct.pack("<H", from_1904))
    settings += b"".join(biff(0x41E, struct.pack("<H", 164 + at) + biff_string(code)) for at, code in enumerate(codes))
    for number in [0, *range(164, 164 + len(codes))]:
        settings += biff(0xE0, struct.pack("<HH5xB10x", 0, number, 4))
    settings += biff(0xFC, struct.pack("<II", len(strings), len(strings)) + b"".join(map(biff_string, strings)))
    names = [bytes([sheet.hidden, 0]) + biff_string(sheet.name, "B") for sheet in sheets]
    return xls_container(xls_stream(settings, names, [_xls_sheet(sheet, codes, strings) for sheet in sheets]))


def xls_container(stream, name="Workbook"):
    return compound_file({name: stream})


def _ods_value(value):
    if isinstance(value, Formula):
        attributes, text = _ods_value(value.saved)
        return f"table:formula={quoteattr('of:' + value.text)} {attributes}", text
    if isinstance(value, Styled):
        kind = {"": "float", "P": "time"}.get(value.ods_value[:1], "date")
        saved = f'{kind}-value="{value.ods_value}"' if value.ods_value else f'value="{value.number}"'
        return f'office:value-type="{kind}" office:{saved}', value.ods_text
    if isinstance(value, bool):
        return f'office:value-type="boolean" office:boolean-value="{str(value).lower()}"', str(value).upper()
    if isinstance(value, str):
        return 'office:value-type="string"', value
    return ("", "") if value is None else (f'office:value-type="float" office:value="{value}"', str(value))


def _ods_cell(sheet, row, column, value):
    attributes, text = _ods_value(value)
    for top, left, bottom, right in sheet.merges:
        if (top, left) == (row, column):
            attributes += f' table:number-rows-spanned="{bottom - top + 1}"'
            attributes += f' table:number-columns-spanned="{right - left + 1}"'
        elif top <= row <= bottom and left <= column <= right:
            return "<table:covered-table-cell/>"
    inside, words = "", escape(text).replace("\t", "<text:tab/>").replace("\n", "</text:p><text:p>")
    if comment := sheet.comments.get((row, column)):
        inside += "<office:annotation><dc:creator>{}</dc:creator><text:p>{}</text:p></office:annotation>".format(
            *comment
        )
    if box := sheet.text_boxes.get((row, column)):
        inside += f"<draw:frame><draw:text-box><text:p>{box}</text:p></draw:text-box></draw:frame>"
    if address := sheet.links.get((row, column)):
        words = f"<text:a xlink:href={quoteattr(address)}>{words}</text:a>"
    return f"<table:table-cell {attributes}>{inside}{words and f'<text:p>{words}</text:p>'}</table:table-cell>"


def _ods_table(sheet):
    def visibility(is_hidden):
        return f'table:visibility="{"collapse" if is_hidden else "visible"}"'

    xml = f'<table:table table:name={quoteattr(sheet.name)} table:style-name="{"hidden" if sheet.hidden else "shown"}">'
    xml += "".join(f"<table:table-column {visibility(column in sheet.hidden_columns)}/>" for column in range(8))
    xml += f'<table:table-row table:number-rows-repeated="{sheet.top}"/>' if sheet.top else ""
    for row, values in enumerate(sheet.rows, sheet.top):
        xml += f"<table:table-row {visibility(row in sheet.hidden_rows)}>"
        xml += f'<table:table-cell table:number-columns-repeated="{sheet.left}"/>' if sheet.left else ""
        xml += "".join(_ods_cell(sheet, row, column, value) for column, value in enumerate(values, sheet.left))
        xml += "</table:table-row>"
    return xml + "</table:table>"


def ods(sheets, from_1904=False):
    return ods_of_tables("".join(map(_ods_table, sheets)), sheets[0].footer)


def ods_of_tables(tables, footer=""):
    names = {"office": "office", "table": "table", "text": "text", "style": "style", "draw": "drawing"}
    spaces = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in names.items())
    spaces += ' xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"'
    styles = "".join(
        f'<style:style style:name="{name}" style:family="table" style:master-page-name="Page">'
        f'<style:table-properties table:display="{shown}"/></style:style>'
        for name, shown in (("shown", "true"), ("hidden", "false"))
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "content.xml": f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
            "</office:document-content>",
            "styles.xml": f"<office:document-styles {spaces}><office:master-styles>"
            '<style:master-page style:name="Page">'
            f"<style:footer><text:p>{footer}</text:p><text:p>Page <text:page-number>1</text:page-number></text:p>"
            "</style:footer></style:master-page></office:master-styles></office:document-styles>",
        }
    )
