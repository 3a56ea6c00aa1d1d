"""OpenDocument's formulas in the notation of the other formats: `[$Data.B2:.B5]` is `Data!B2:B5`."""

import re

from tiny_context.tables.cells.formulas import QUOTED_NAME, STRING, sheet_prefix

_SHEET = rf"\$?({QUOTED_NAME}|[^'.:\[\]]*)"
_ADDRESS = re.compile(rf"(?:({QUOTED_NAME})#)?{_SHEET}\.([^:]+)(?::{_SHEET}\.(.+))?")
_TOKEN = re.compile(rf"{STRING}|\[((?:{QUOTED_NAME}|[^\]'])*+)\]|#[A-Z/0]+!|COM\.MICROSOFT\.|LEGACY\.(?!F)|\$\$|[;|~!]")
_SIGNS = {";": ",", "|": ";", "~": ",", "!": " ", "COM.MICROSOFT.": "", "LEGACY.": "", "$$": ""}


def plain_formula(written: str) -> str:
    """Without its `=`."""
    dialect, text = re.split(r"(?<=:)=|^=?(?!\w+:=)", written, maxsplit=1)
    if dialect == "msoxl:":
        return text
    return _TOKEN.sub(lambda match: plain_address(match[1]) if match[1] else _SIGNS.get(match[0], match[0]), text)


def plain_address(address: str) -> str:
    if not (match := _ADDRESS.fullmatch(address)):
        return address
    file, first_sheet, first, last_sheet, last = match.groups("")
    sheets = dict.fromkeys(_unquoted(sheet) for sheet in (first_sheet, last_sheet) if sheet)
    prefix = sheet_prefix(*sheets, workbook=file and f"[{_unquoted(file)}]") if sheets else ""
    return prefix + first + (f":{last}" if last and (last != first or re.fullmatch(r"\$?([A-Z]+|\d+)", last)) else "")


def _unquoted(name: str) -> str:
    return name[1:-1].replace("''", "'") if name.startswith("'") else name
