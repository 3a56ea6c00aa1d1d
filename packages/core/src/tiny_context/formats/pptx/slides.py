"""One slide as the lines that a viewer would read, and then what only its presenter sees."""

from dataclasses import dataclass, field

from tiny_context.formats.office.markup import P
from tiny_context.formats.office.parts import Omissions, Part
from tiny_context.formats.pptx.comments import comment_authors, comment_lines
from tiny_context.formats.pptx.shapes import BARE_LINK, PICTURE, Shape, ShapeReader
from tiny_context.formats.pptx.templates import FOOTER_ROLES, TITLE_ROLES, Template, Templates
from tiny_context.model.document import NO_TEXT_LAYER
from tiny_context.reply.phrases import one_line

_TITLE_CHARACTERS = 150


@dataclass
class Slide:
    title: str = ""
    shapes: list[Shape] = field(default_factory=list)
    """The title first."""
    footers: list[Shape] = field(default_factory=list)
    asides: list[Shape] = field(default_factory=list)
    """Speaker notes and comments."""
    mark: str = ""
    is_hidden: bool = False

    def settle(self, *, is_hidden: bool, has_unread: bool) -> None:
        """Once it has its shapes: find its title and its mark."""
        has_text = any(shape.role != PICTURE for shape in self.shapes)
        is_pictures = not has_text and (bool(self.shapes) or has_unread)
        self.is_hidden = is_hidden
        self.mark = ", ".join(filter(None, ["hidden" if is_hidden else "", NO_TEXT_LAYER if is_pictures else ""]))
        if title := _title_shape(self.shapes):
            self.shapes.sort(key=lambda shape: shape is not title)
            self.title = one_line(title.words, _TITLE_CHARACTERS if title.role in TITLE_ROLES else 80)


class SlideReader:
    def __init__(self, presentation: Part) -> None:
        self._authors = comment_authors(presentation)
        self._templates = Templates()
        self._templates_shown: set[Template] = set()
        self._links_shown: set[str] = set()

    def read(self, part: Part | None) -> Slide:
        if part is None or part.root.tag != P + "sld":
            return Slide("(unreadable)", mark="missing or damaged")
        template = self._templates.of(part)
        unread_before = part.omissions.things.total()
        slide = Slide()
        for shape in ShapeReader(part, template).read():
            if shape.role not in (*FOOTER_ROLES, BARE_LINK):
                slide.shapes.append(shape)
            elif shape.role != BARE_LINK:
                slide.footers.append(shape)
            elif shape.words not in self._links_shown:
                self._links_shown.add(shape.words)
                slide.footers.append(shape)
        slide.settle(is_hidden=_is_off(part, "show"), has_unread=part.omissions.things.total() > unread_before)
        slide.footers += self._template_text(part, template)
        notes = [shape for page in part.related("notesSlide") for shape in ShapeReader(page, None).read()]
        slide.asides = [*speaker_notes(notes), Shape([*comment_lines(part, self._authors)])]
        return slide

    def _template_text(self, part: Part, template: Template | None) -> list[Shape]:
        """Text that a layout or master puts on its slides, given with the first of them only."""
        shapes = []
        while template and not _is_off(part, "showMasterSp"):
            part = template.part
            if template not in self._templates_shown:
                self._templates_shown.add(template)
                # Logos and backdrops are no loss, so what can't be read here is not counted.
                quiet = Part(part.package, part.name, Omissions())
                quiet.root = part.root
                found = ShapeReader(quiet, None).read(placeholders=False)
                shapes += [each for each in found if each.is_data or each.words.strip('‹#›“”"')]
            template = template.master
        return shapes


def _is_off(part: Part, setting: str) -> bool:
    return part.root.get(setting) in ("0", "false")


def _title_shape(shapes: list[Shape]) -> Shape | None:
    """The title placeholder; failing that, the largest of the first few texts."""
    texts = [shape for shape in shapes if any(map(str.isalnum, shape.words))]
    if titles := [shape for shape in texts if shape.role in TITLE_ROLES]:
        return titles[0]
    short = [shape for shape in texts[:3] if len(shape.words) <= _TITLE_CHARACTERS and len(shape.content) <= 2]
    largest = max(short, key=lambda shape: shape.size, default=None)
    return largest if largest and (largest is shapes[0] or largest.size > shapes[0].size > 0) else None


def speaker_notes(on_notes_page: list[Shape]) -> list[Shape]:
    shapes = [each for each in on_notes_page if each.role not in FOOTER_ROLES]
    return [Shape(["Speaker notes:"]), *shapes] if shapes else []
