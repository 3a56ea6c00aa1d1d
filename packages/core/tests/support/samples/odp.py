from workbook_files import zipped

from samples import HEADER, with_unused_part

_PREFIXES = {"draw": "drawing", "svg": "svg-compatible"} | {
    name: name for name in ("office", "text", "table", "style", "presentation", "chart", "number", "xlink", "dc")
}


def part(inside):
    spaces = (f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for short, name in _PREFIXES.items())
    return f"<office:document {' '.join(spaces)}>{inside}</office:document>"


def presentation(pages, styles="", other_parts=None):
    body = f"<office:body><office:presentation>{pages}</office:presentation></office:body>"
    content = part(f"<office:automatic-styles>{styles}</office:automatic-styles>{body}")
    kind = "application/vnd.oasis.opendocument.presentation"
    return zipped({"mimetype": kind, "content.xml": content, **(other_parts or {})})


def table(rows):
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    lines = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    return f"<table:table>{lines}</table:table>"


def _odp(rows, padding):
    page = f"<draw:page><draw:frame>{table([HEADER, *rows])}<draw:image/></draw:frame></draw:page>"
    return with_unused_part(presentation(page), padding)


SAMPLES = {"ODP": _odp}
