"""The shapes of a slide, a notes page or a master, as lines and tables in reading order."""

import posixpath
import re
import zlib
from collections.abc import Iterable
from datetime import date, timedelta

from tiny_context.formats.odt.reader import TextReader, attribute_of, tag_of, words_of
from tiny_context.formats.office.package import Element, Package
from tiny_context.formats.office.parts import Omissions, Part
from tiny_context.formats.office.pictures import open_document_pictures
from tiny_context.formats.office.simple_document import Gathered
from tiny_context.formats.office.story import Item, Paragraph
from tiny_context.formats.office.table_cells import Table
from tiny_context.formats.office.wording import link_suffix
from tiny_context.formats.pptx.reading_order import Box, in_reading_order
from tiny_context.formats.pptx.shapes import PICTURE, Shape, marked_hidden
from tiny_context.model.document import picture_line

ROLES = {"title": "title", "header": "hdr", "footer": "ftr", "date-time": "dt", "page-number": "sldNum"}
"""PowerPoint's names for the classes of placeholder that matter."""
_EMU = {"cm": 360_000, "mm": 36_000, "in": 914_400, "pt": 12_700, "pc": 152_400, "px": 9_525}
_LENGTH = r"(-?(?<!\d)(?:\d++\.\d++|\.?\d++))(cm|mm|in|pt|pc|px)"
_DAY_ZERO = date(1899, 12, 30)


class ShapeReader:
    def __init__(self, package: Package, roots: list[Element]) -> None:
        """Styles are looked up in `roots`, the last first."""
        self.omissions = Omissions()
        self.found = Gathered()
        self.checksums: list[str] = []
        """Of the embedded files that are not read."""
        self._package = package
        self._text = TextReader(roots, self.found)

    def read(self, group: Iterable[Element]) -> list[Shape]:
        placed: list[tuple[Box, list[Shape]]] = []
        unplaced: list[Shape] = []
        for element in group:
            # An empty placeholder may hold a prompt, which only an editor shows.
            if ":drawing:" not in str(element.tag) or attribute_of(element, "placeholder") == "true":
                continue
            shapes = self.read(element) if tag_of(element) in ("g", "a") else self._read_shape(element)
            if shapes and attribute_of(element, "display") in ("none", "printer"):
                shapes = list(map(marked_hidden, shapes))
            if shapes and (address := _address(element)) and isinstance(words := shapes[-1].content[-1], str):
                shapes[-1].content[-1] = words + link_suffix(words, address)
            # Pictures come last, since one that lies behind the text would hide its rows and columns.
            if any(shape.role != PICTURE for shape in shapes) and (box := _box(element)):
                placed.append((box, shapes))
            else:
                unplaced += shapes
        return [shape for shapes in in_reading_order(placed) for shape in shapes] + unplaced

    def paragraphs(self, parent: Element) -> list[Item]:
        """Each shape numbers its lists afresh."""
        self._text.lists.clear()
        return self._text.blocks(parent)

    def _read_shape(self, element: Element) -> list[Shape]:
        items = self.paragraphs(element)
        shape = Shape([each.text if isinstance(each, Paragraph) else each.table for each in items])
        shape.role = ROLES.get(attribute_of(element, "class"), "")
        words = (each.bare.lstrip("•◦▪ ") for each in items if isinstance(each, Paragraph))
        shape.words = " ".join(" ".join(words).split())
        # A table or an object is followed by a picture of itself, for programs that can't show it.
        first = next(element.iterchildren("{*}table", "{*}object", "{*}object-ole", "{*}plugin", "{*}image"), None)
        kind = "" if first is None else tag_of(first)
        shape.is_data = kind == "table"
        if kind == "image":
            shape.role = shape.role if items else PICTURE
            shape.pictures = open_document_pictures(element)
            shape.content.append(picture_line(words_of(element.find("{*}desc")) or words_of(element.find("{*}title"))))
        elif first is not None and not shape.is_data:
            shape.content += self._read_object(first)
        return [shape] if shape.content else []

    def _read_object(self, reference: Element) -> list[str | Table]:
        name = posixpath.normpath(attribute_of(reference, "href"))
        name = f"{name}/content.xml" if f"{name}/content.xml" in self._package else name
        if name.endswith("/content.xml"):
            root = Part(self._package, name, self.omissions).root
            if (chart := root.find("{*}body/{*}chart/{*}chart")) is not None:
                return _chart(chart, root, self._text.blocks(chart))
        self.omissions.things["audio or video clip" if tag_of(reference) == "plugin" else "embedded object"] += 1
        self.checksums.append(f"{zlib.crc32(self._package.read(name))}\t{name}" if name in self._package else name)
        return []


def _chart(chart: Element, root: Element, items: list[Item]) -> list[str | Table]:
    """Its titles, and the values that were saved with it."""

    def titles(*paths: str) -> list[str]:
        return [words for path in paths for each in chart.iterfind(path) if (words := words_of(each))]

    title, axes = ", ".join(titles("{*}title", "{*}subtitle")), titles("{*}plot-area/{*}axis/{*}title")
    caption = (f"[chart: {title}]" if title else "[chart]") + (f" Axes: {'; '.join(axes)}" if axes else "")
    tables = [each.table for each in items if not isinstance(each, Paragraph)]
    has_dates = _has_dates(chart, root)
    for table in tables:
        table.cells = [cell for cell in table.cells if cell.text != "NaN"]
        for cell in table.cells:
            if has_dates and cell.row and not cell.column and re.fullmatch(r"\d{1,6}", cell.text):
                cell.text = cell.value = (_DAY_ZERO + timedelta(int(cell.text))).isoformat()
    return [caption, *tables]


def _has_dates(chart: Element, root: Element) -> bool:
    """Whether its categories are shown as dates, which are saved as numbers of days."""
    date_styles = {attribute_of(each, "name") for each in root.iter("{*}date-style")}
    styles = {
        attribute_of(each, "name")
        for each in root.iter("{*}style")
        if attribute_of(each, "data-style-name") in date_styles
    }
    return any(attribute_of(each.getparent(), "style-name") in styles for each in chart.iter("{*}categories"))


def _address(element: Element) -> str:
    """Where a click on a shape leads, if that is outside the file."""
    link = element if tag_of(element) == "a" else element.find("{*}event-listeners/*")
    return "" if attribute_of(link, "href").startswith("#") else attribute_of(link, "href")


def _box(element: Element) -> Box | None:
    if tag_of(element) in ("g", "a"):
        boxes = [box for each in element if (box := _box(each))]
        edges = list(zip(*boxes, strict=True))
        return Box(min(edges[0]), min(edges[1]), max(edges[2]), max(edges[3])) if boxes else None
    # A turned shape gives its corner in its transform.
    moved = attribute_of(element, "transform").partition("translate")[2]
    corner = f"{attribute_of(element, 'x')} {attribute_of(element, 'y')} {moved}"
    size = f"{attribute_of(element, 'width')} {attribute_of(element, 'height')}"
    lengths = re.findall(_LENGTH, corner)[:2] + re.findall(_LENGTH, size)
    if len(lengths) != 4:
        return None
    left, top, width, height = (float(number) * _EMU[unit] for number, unit in lengths)
    return Box(left, top, left + width, top + height)
