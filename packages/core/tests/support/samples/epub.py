from workbook_files import zipped

from samples import HEADER, with_unused_part


def chapter(body, head=""):
    return f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/>{head}</head><body>{body}</body></html>'


def book(files, spine=None, outside=None):
    """`files` lie beside the package document, and by default every XHTML one is in the spine."""
    kinds = {"xhtml": "application/xhtml+xml", "ncx": "application/x-dtbncx+xml", "png": "image/png"}
    items = "".join(
        f'<item id="{name}" href="{name.replace(" ", "%20")}" media-type="{kinds.get(name.rpartition(".")[2])}"'
        f""" properties="{"nav" if name == "nav.xhtml" else ""}"/>"""
        for name in files
    )
    spine = spine or [name for name in files if name.endswith(".xhtml") and name != "nav.xhtml"]
    order = "".join(f'<itemref idref="{name}"/>' for name in spine)
    metadata = "<metadata><title>Field guide</title></metadata>"
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/a.opf"/></rootfiles></container>',
        "OPS/a.opf": f"<package>{metadata}<manifest>{items}</manifest><spine>{order}</spine></package>",
    }
    return zipped(parts | {f"OPS/{name}": each for name, each in files.items() if each is not None} | (outside or {}))


def _epub(rows, padding):
    table = "".join(f"<tr><td>{number}</td><td>{text}</td></tr>" for number, text in [HEADER, *rows])
    files = {"1.xhtml": chapter("<h1>Plan</h1>"), "2.xhtml": chapter(f"<table>{table}</table>")}
    return with_unused_part(book(files), padding)


SAMPLES = {"EPUB": _epub}
