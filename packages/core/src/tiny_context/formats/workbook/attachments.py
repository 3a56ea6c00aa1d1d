"""What is attached to a sheet of an XLSX or XLSB file: comments, text boxes, charts, pictures and the like."""

import re
from collections.abc import Callable

from lxml import etree

from tiny_context.formats.office.drawing_text import paragraph_text
from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.formats.office.package import Element, Package, Relationship
from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font
from tiny_context.formats.office.wording import link_suffix
from tiny_context.formats.workbook.references import cell_range
from tiny_context.tables.cells.content import Position, SheetContent

_UNREAD = {
    **dict.fromkeys(["oleObject", "package"], "embedded object"),
    **dict.fromkeys(["control", "ctrlProp"], "form control"),
}


def attribute(element: Element, name: str) -> str:
    """In whichever namespace it is."""
    return next((str(value) for key, value in element.items() if str(key).endswith("}" + name)), "")


def unescaped(text: str) -> str:
    """Characters that XML can't hold are saved as `_x000D_`."""
    if "_x" not in text:
        return text
    text = re.sub(r"_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def rich_text(element: Element) -> str:
    """A string's runs, without the phonetic guides above Japanese text."""
    runs: list[tuple[str, Mark]] = []
    for child in element:
        name = child.tag.rpartition("}")[2] if isinstance(child.tag, str) else ""
        if name == "t":
            runs.append((child.text or "", Mark.NONE))
        elif name == "r":
            mark, font = font_look(child.find("{*}rPr"))
            text = child.findtext("{*}t") or ""
            runs.append((from_symbol_font(text, font) if font else text, mark))
    return unescaped(runs[0][0] if len(runs) == 1 and not runs[0][1] else marked_text(runs))


def font_look(font: Element | None) -> tuple[Mark, str]:
    """How a font marks its text, and its name if it is a symbol font."""
    mark, symbols = Mark.NONE, ""
    for setting in () if font is None else font:
        name, value = str(setting.tag).rpartition("}")[2], setting.get("val", "")
        if name == "vertAlign":
            mark |= {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}.get(value, Mark.NONE)
        elif name == "strike" and value not in ("0", "false"):
            mark |= Mark.STRUCK
        elif name in ("name", "rFont") and value in SYMBOL_FONTS:
            symbols = value
    return mark, symbols


def read_attachments(package: Package, workbook: str, sheet: str, content: SheetContent) -> None:
    if not sheet:
        return
    # A thread is saved twice, the second time as a note for older programs, so threads go first.
    readers: dict[str, Callable[[str], None]] = {
        "threadedComment": lambda part: _read_threads(package.xml(part), _people(package, workbook), content),
        "comments": lambda part: None if part.endswith(".bin") else _read_notes(package.xml(part), content),
        "drawing": lambda part: _read_drawing(package, part, content),
    }
    for kind, read in readers.items():
        for part in package.related(sheet, kind):
            try:
                read(part)
            except (etree.XMLSyntaxError, ValueError):
                content.unread["damaged drawing" if kind == "drawing" else "damaged comment list"] += 1
    content.unread.update(_UNREAD[each.kind] for each in package.relationships(sheet).values() if each.kind in _UNREAD)


def count_macros(package: Package, workbook: str, content: SheetContent) -> None:
    content.unread.update("macro project" for _ in package.related(workbook, "vbaProject"))


def _people(package: Package, workbook: str) -> dict[str | None, str]:
    return {
        person.get("id"): person.get("displayName", "")
        for part in package.related(workbook, "person")
        for person in package.xml(part)
    }


def _read_threads(root: Element, people: dict[str | None, str], content: SheetContent) -> None:
    for comment in root.iterfind("{*}threadedComment"):
        if cells := cell_range(comment.get("ref", "")):
            label = "reply" if comment.get("parentId") else "comment"
            label = f"resolved {label}" if comment.get("done") in ("1", "true") else label
            author = people.get(comment.get("personId"), "")
            content.comment(cells[:2], author, comment.findtext("{*}text") or "", label)


def _read_notes(root: Element, content: SheetContent) -> None:
    authors = {str(index): each.text or "" for index, each in enumerate(root.iterfind("{*}authors/{*}author"))}
    threaded = set(content.remarks)
    for comment in root.iterfind("{*}commentList/{*}comment"):
        cells = cell_range(comment.get("ref", ""))
        if cells and cells[:2] not in threaded:
            author = authors.get(comment.get("authorId", ""), "")
            text = "".join(map(rich_text, comment.iterfind("{*}text")))
            content.comment(cells[:2], "" if author.startswith("tc=") else author, text)


def _read_drawing(package: Package, part: str, content: SheetContent) -> None:
    root, targets = package.xml(part), package.relationships(part)
    for fallback in list(root.iter("{*}Fallback")):
        fallback.clear()
    for anchor in root.iter("{*}twoCellAnchor", "{*}oneCellAnchor", "{*}absoluteAnchor"):
        row, column = (max(int(anchor.findtext(f"{{*}}from/{{*}}{name}") or 0), 0) + 1 for name in ("row", "col"))
        for shape in anchor.iter("{*}sp", "{*}pic", "{*}graphicData"):
            _read_shape(package, targets, shape, (row, column), content)


def _read_shape(
    package: Package, targets: dict[str, Relationship], shape: Element, position: Position, content: SheetContent
) -> None:
    if shape.tag.endswith("}sp"):
        text = _drawn_text(shape)
        links = (targets.get(attribute(link, "id")) for link in shape.iter("{*}hlinkClick"))
        for address in dict.fromkeys(link.target for link in links if link and link.external):
            text += link_suffix(text, address)
        if text:
            content.remark(position, "text box", text)
    elif shape.tag.endswith("}pic"):
        content.picture(position, "".join(each.get("descr", "") for each in shape.iter("{*}cNvPr")))
    else:
        for graphic in shape:
            target = targets.get(attribute(graphic, "id") or attribute(graphic, "dm"))
            if not target or target.target not in package:
                content.unread["drawing"] += 1
            elif target.kind == "diagramData":
                content.remark(position, "diagram", _drawn_text(package.xml(target.target), "; "))
            else:
                content.remark(position, "chart", _chart_text(package, target.target))


def _drawn_text(element: Element, separator: str = " ") -> str:
    paragraphs = (paragraph_text(paragraph).replace("\n", " ") for paragraph in element.iter("{*}p"))
    return separator.join(text for text in paragraphs if text.strip())


def _chart_text(package: Package, part: str) -> str:
    """Its titles, and for each series the cells that it plots, which are read where they lie."""

    def words(element: Element) -> str:
        return _drawn_text(element) or " ".join(value.text or "" for value in element.iter("{*}v"))

    root = package.xml(part)
    titles = [*root.iterfind("{*}chart/{*}title"), *root.iterfind("{*}chart/{*}plotArea//{*}title")]
    parts = [words(title) for title in titles]
    for series in root.iter("{*}ser", "{*}series"):
        name = "".join(map(words, series.iterfind("{*}tx")))
        values = [*series.iterfind("{*}val"), *series.iterfind("{*}yVal")]
        cells = "".join(each.findtext(".//{*}f") or "" for each in values).replace("$", "")
        # Values typed into the chart, or taken from another file, are nowhere else in this one.
        plotted = cells if cells and "[" not in cells else " ".join(map(words, values))
        parts.append(" = ".join(filter(None, [name, plotted])))
    parts += [_drawn_text(package.xml(shapes)) for shapes in package.related(part, "chartUserShapes")]
    return "; ".join(filter(None, parts))
