"""An OpenDocument presentation from its package to a Document."""

from collections.abc import Iterator

from tiny_context.formats.odp.shapes import ROLES, ShapeReader
from tiny_context.formats.odt.reader import attribute_of, words_of
from tiny_context.formats.office.package import Element, Package, open_package, package_fingerprints
from tiny_context.formats.office.story import paragraphs_in
from tiny_context.formats.pptx.reader import Deck, deck_glance
from tiny_context.formats.pptx.shapes import Shape
from tiny_context.formats.pptx.slides import Slide, speaker_notes
from tiny_context.formats.pptx.templates import FOOTER_ROLES
from tiny_context.model.context import report_progress
from tiny_context.model.document import Document
from tiny_context.model.grid import Grid
from tiny_context.sources.source import Source

_RUNNING_TEXTS = ("header", "footer", "date-time")


class _Presentation:
    def __init__(self, package: Package) -> None:
        content = package.xml("content.xml")
        shared = [package.xml("styles.xml")] if "styles.xml" in package else []
        if (body := content.find("{*}body/{*}presentation")) is None:
            raise ValueError("it holds no presentation")
        self.title = words_of(package.xml("meta.xml").find(".//{*}title")) if "meta.xml" in package else ""
        self.pages = body.findall("{*}page")
        self.shapes = ShapeReader(package, [*shared, content])
        # Logos and backdrops are no loss, so what can't be read on a master is not counted.
        self._master_shapes = ShapeReader(package, shared)
        self._masters = {attribute_of(each, "name"): each for root in shared for each in root.iter("{*}master-page")}
        self._masters_shown: set[Element] = set()
        self._settings = {
            attribute_of(each.getparent(), "name"): each
            for root in (*shared, content)
            for each in root.iter("{*}drawing-page-properties")
        }
        self._declared = {
            attribute_of(each, "name"): words_of(each) for each in body if str(each.tag).endswith("-decl")
        }

    def slide(self, page: Element, number: int) -> Slide:
        master = self._masters.get(attribute_of(page, "master-page-name"))
        for field in [*page.iter("{*}page-number"), *([] if master is None else master.iter("{*}page-number"))]:
            field.text = str(number)
        settings, slide = self._settings.get(attribute_of(page, "style-name")), Slide()
        unread_before = self.shapes.omissions.things.total()
        for shape in self.shapes.read(page):
            (slide.footers if shape.role in FOOTER_ROLES else slide.shapes).append(shape)
        has_unread = self.shapes.omissions.things.total() > unread_before
        slide.settle(is_hidden=attribute_of(settings, "visibility") == "hidden", has_unread=has_unread)
        slide.footers += [] if master is None else self._master_text(page, master, settings)
        notes = [shape for each in page.iterfind("{*}notes") for shape in self.shapes.read(each)]
        slide.asides = [*speaker_notes(notes), Shape([*self._comments(page)])]
        return slide

    def _master_text(self, page: Element, master: Element, settings: Element | None) -> Iterator[Shape]:
        """The footers that the slide turns on. A master's other text is given with the first of its slides only."""
        for frame in master.iterfind("{*}frame"):
            kind = attribute_of(frame, "class")
            if kind in _RUNNING_TEXTS and attribute_of(settings, f"display-{kind}") == "true":
                is_field = frame.find(f".//{{*}}{kind}") is not None
                text = self._declared.get(attribute_of(page, f"use-{kind}-name"), "") if is_field else ""
                if text := f"{words_of(frame.find('{*}text-box'))} {text}".strip():
                    yield Shape([text], ROLES[kind], text)
        if master not in self._masters_shown and attribute_of(settings, "background-objects-visible") != "false":
            self._masters_shown.add(master)
            own = [each for each in master if not attribute_of(each, "class")]
            yield from (each for each in self._master_shapes.read(own) if each.is_data or each.words.strip('“”"'))

    def _comments(self, page: Element) -> Iterator[str]:
        for comment in page.iterfind("{*}annotation"):
            author = words_of(comment.find("{*}creator"))
            if text := " ".join(each.text for each in paragraphs_in(self.shapes.paragraphs(comment))):
                yield f"Comment by {author}: {text}" if author else f"Comment: {text}"


def read_presentation(source: Source) -> tuple[Document, list[Grid]]:
    with source.reading(), open_package(source) as package:
        presentation, deck = _Presentation(package), Deck()
        for number, page in enumerate(presentation.pages, 1):
            report_progress(number, len(presentation.pages), "Reading slides")
            deck.add(presentation.slide(page, number))
        shapes = presentation.shapes
        document = deck.finish(presentation.title, shapes.omissions.notes())
        document.unshown |= {"Embedded objects and clips": shapes.checksums, "Hidden words": shapes.found.hidden}
        return document, deck.grids()


def glance(source: Source) -> str:
    with source.reading(), open_package(source) as package:
        presentation = _Presentation(package)
        title = presentation.slide(presentation.pages[0], 1).title if presentation.pages else ""
        return deck_glance(title or presentation.title, len(presentation.pages))


def fingerprints(source: Source) -> dict[str, list[str]]:
    """Without the pictures that LibreOffice saves of each table, which is compared as text."""
    pictures = package_fingerprints(source)
    return pictures | {"Pictures": [each for each in pictures["Pictures"] if "\ttablepreview" not in each]}
