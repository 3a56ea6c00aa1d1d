"""Workbooks: XLSX, XLSM, XLSB, XLS and ODS.

A reader for each format yields the same `SheetContent`, which becomes a Grid of stored values for SQL, or a Document
of displayed text for reading.
"""

from tiny_context.formats.declaration import OLE_SIGNATURE, ZIP_SIGNATURE, Format, NamedTables, late
from tiny_context.model.locator import Unit

_SHEETS = NamedTables(
    names=late(__name__, "reader.sheet_names"),
    grid=late(__name__, "reader.read_grid"),
    cells=late(__name__, "reader.read_workbook"),
    defined_names=late(__name__, "reader.defined_names"),
)


def _workbook(name: str, extensions: str, signature: bytes, content_type: bytes) -> Format:
    return Format(
        name,
        extensions,
        signature=signature,
        content_type=content_type,
        unit=Unit.ROWS,
        is_binary=True,
        document=late(__name__, "reader.read_document"),
        named_tables=_SHEETS,
        glance=late(__name__, "reader.glance"),
        fingerprints=late(__name__, "reader.fingerprints"),
    )


XLSB = _workbook("XLSB", "xlsb", ZIP_SIGNATURE, rb"ms-excel\.worksheet|(?m:^xl/workbook\.bin$)")
XLSX = _workbook("XLSX", "xlsx xlsm xltx", ZIP_SIGNATURE, rb"(?:spreadsheetml|ms-excel)\.[\w.]*main")
XLS = _workbook("XLS", "xls", OLE_SIGNATURE, rb"(?m)^(?:work)?book$")
ODS = _workbook("ODS", "ods", ZIP_SIGNATURE, rb"^application/vnd\.oasis\.opendocument\.spreadsheet")
# An XLSB file also has the content type of XLSX, so it is tried first.
FORMATS = [XLSB, XLSX, XLS, ODS]
