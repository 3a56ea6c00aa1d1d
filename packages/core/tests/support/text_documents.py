"""ODT and RTF files built from their markup."""

from workbook_files import zipped

_NAMESPACES = " ".join(
    [
        *(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")),
        'xmlns:dc="http://purl.org/dc/elements/1.1/"',
    ]
)


def odt(body, styles=""):
    inside = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    inside += f"<office:body><office:text>{body}</office:text></office:body>"
    content = f"<office:document-content {_NAMESPACES}>{inside}</office:document-content>"
    return zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def rtf(body):
    return (r"{\rtf1\ansi{\*\revtbl{Unknown;}{Ann;}{Bob;}}" + body + "}").encode("ascii")
