"""A PowerPoint 97-2003 file as the parts of a PPTX."""

from functools import cache
from html import escape
from itertools import pairwise

from tiny_context.formats.office97.container import checksum, open_container
from tiny_context.formats.office97.converted import Converted
from tiny_context.formats.office97.powerpoint.file import Kind, Page, PowerPointFile, extensions_of, string_in
from tiny_context.formats.office97.powerpoint.shapes import Shapes, text_shape
from tiny_context.formats.office97.powerpoint.styles import master_bullets
from tiny_context.formats.office97.powerpoint.text import Surroundings
from tiny_context.formats.office97.records import Art, Record, picture_digests
from tiny_context.sources.source import Source

_MAIN = "presentation.xml"
_BASE_TYPES = {5: 1, 6: 0, 7: 1, 8: 1}
"""Subtitles and the columns of a body inherit from the body, and a centred title from the title."""
_SLIDE_FOOTERS, _NOTES_FOOTERS = 3, 4
_SHOWS_TYPED_DATE, _SHOWS_FOOTER = 0x05, 0x20
_IS_HIDDEN = 0x04
_CURRENT_DATE = "[current date]"


def convert(source: Source) -> Converted:
    with open_container(source) as container:
        file, package = PowerPointFile(source, container), Converted(source, container.title)
        _Conversion(file, package).add_presentation()
        embedded = enumerate(file.embedded_files(), 1)
        package.fingerprints = {
            "Pictures": picture_digests(file.document.first(Kind.DRAWING_GROUP).first(Art.ALL_DRAWINGS)),
            "Embedded files and macros": [checksum(each.data, f"object {at}") for at, each in embedded],
        }
        return package


class _Conversion:
    def __init__(self, file: PowerPointFile, package: Converted) -> None:
        self._file = file
        self._package = package
        self._authors: dict[str, int] = {}
        self._masters_added: set[int] = set()
        self._bullets = cache(self._master_bullets)
        lists = extensions_of(file.document.first(Kind.DOCUMENT_INFO), Kind.LISTED_NUMBERING)
        self._numbering = {
            (header.number(), header.instance): numbering
            for each in lists
            for header, numbering in pairwise(each.children)
            if numbering.type == Kind.NUMBERING
        }

    def add_presentation(self) -> None:
        ids = [self._add_slide(page, number) for number, page in enumerate(self._file.slides, 1)]
        slides = "".join(f'<p:sldId r:id="{each}"/>' for each in ids)
        self._package.add("", "officeDocument", _MAIN, "p:presentation", f"<p:sldIdLst>{slides}</p:sldIdLst>")
        authors = "".join(f'<p:cmAuthor id="{at}" name="{escape(name)}"/>' for name, at in self._authors.items())
        self._package.add(_MAIN, "commentAuthors", "authors.xml", "p:cmAuthorLst", authors)

    def _add_slide(self, page: Page, number: int) -> str:
        if page.record.type != Kind.SLIDE:
            return self._package.relate(_MAIN, "slide", f"slide {number}")
        name, settings = f"slide{number}.xml", page.record.first(Kind.SLIDE_SETTINGS)
        if master := self._file.masters.get(settings.number(12)):
            layout = f"master{master.id}.xml"
            if master.id in self._masters_added:
                self._package.relate(name, "slideLayout", layout)
            else:
                self._masters_added.add(master.id)
                self._package.add(name, "slideLayout", layout, "p:sldLayout", self._content(master, layout, number))
        if notes := self._file.notes.get(settings.number(16)):
            part = f"notes{number}.xml"
            self._package.add(name, "notesSlide", part, "p:notes", self._content(notes, part, number))
        if comments := "".join(map(self._comment, extensions_of(page.record, Kind.COMMENT))):
            self._package.add(name, "comments", f"comments{number}.xml", "p:cmLst", comments)
        is_shown = not page.record.first(Kind.SHOW_SETTINGS).number(10, 2) & _IS_HIDDEN
        attributes = f'show="{int(is_shown)}" showMasterSp="{settings.number(20, 2) & 1}"'
        return self._package.add(_MAIN, "slide", name, "p:sld", self._content(page, name, number), attributes)

    def _comment(self, comment: Record) -> str:
        author = self._authors.setdefault(string_in(comment, 0), len(self._authors))
        return f'<p:cm authorId="{author}"><p:text>{escape(string_in(comment, 1))}</p:text></p:cm>'

    def _content(self, page: Page, part: str, number: int) -> str:
        file = self._file

        def link(action: Record) -> str:
            address = file.links.get(action.first(Kind.ACTION_SETTINGS).number(4)) if action else None
            if not address:
                return ""
            return f'<a:hlinkClick r:id="{self._package.relate(part, "hyperlink", address, "External")}"/>'

        shared = _NOTES_FOOTERS if page.record.type == Kind.NOTES else _SLIDE_FOOTERS
        footers = page.record.first(Kind.FOOTERS) or file.document.first(Kind.FOOTERS, shared)
        shown = footers.first(Kind.FOOTER_SETTINGS).number(2, 2)
        date = string_in(footers, 0) if shown & _SHOWS_TYPED_DATE == _SHOWS_TYPED_DATE else ""
        fields: dict[int, str] = {
            Kind.SLIDE_NUMBER_FIELD: "‹#›" if page.id in file.masters else str(number),
            Kind.TIME_FIELD: _CURRENT_DATE,
            Kind.FORMATTED_TIME_FIELD: _CURRENT_DATE,
            Kind.DATE_FIELD: date or _CURRENT_DATE,
            Kind.HEADER_FIELD: string_in(footers, 1),
            Kind.FOOTER_FIELD: string_in(footers, 2),
        }
        master = page.record.first(Kind.SLIDE_SETTINGS).number(12)
        around = Surroundings(file.fonts, fields, lambda text_type: self._bullets(master, text_type), link)
        shapes = Shapes(page, around, file.programs, lambda index: self._numbering.get((page.id, index), Record()))
        markup = shapes.markup()
        # Until 2007 a footer was a setting, and had no shape on the slide.
        for role, words in {"dt": date, "ftr": fields[Kind.FOOTER_FIELD] if shown & _SHOWS_FOOTER else ""}.items():
            if words and role not in shapes.roles:
                markup += text_shape(role, words)
        return self._package.count(f"<p:cSld><p:spTree>{markup}</p:spTree></p:cSld>")

    def _master_bullets(self, master_id: int, text_type: int) -> dict[int, bool]:
        master = self._file.masters.get(master_id)
        if master and master.record.type != Kind.MASTER:  # a title master, which takes its styles from another
            master = self._file.masters.get(master.record.first(Kind.SLIDE_SETTINGS).number(12))
        if master is None:
            return {}
        base, own = (
            master.record.first(Kind.MASTER_STYLES, each) for each in (_BASE_TYPES.get(text_type, text_type), text_type)
        )
        return master_bullets(base) | master_bullets(own)
