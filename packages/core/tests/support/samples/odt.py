from workbook_files import zipped

from samples import HEADER, with_unused_part

_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
)


def _odt(rows, padding):
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    table = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in [HEADER, *rows])
    body = f"<office:body><office:text><table:table>{table}</table:table></office:text></office:body>"
    content = f"<office:document-content {_NAMESPACES}>{body}</office:document-content>"
    return with_unused_part(
        zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}), padding
    )


SAMPLES = {"ODT": _odt}
