"""What a shape inherits from its slide's layout and master: its place, and its bullets."""

from functools import cached_property

from tiny_context.formats.office.markup import A, P
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part

TITLE_ROLES = ("title", "ctrTitle")
FOOTER_ROLES = ("ftr", "dt", "sldNum", "hdr")


def placeholder_of(shape: Element) -> Element | None:
    return shape.find(f"*/{P}nvPr/{P}ph")


def role_of(shape: Element) -> str:
    """The type of the placeholder that a shape fills, or nothing."""
    placeholder = placeholder_of(shape)
    return "" if placeholder is None else placeholder.get("type", "obj")


def _master_role(role: str) -> str:
    return "title" if role in TITLE_ROLES else role if role in FOOTER_ROLES else "body"


class Template:
    """A layout or a master."""

    def __init__(self, part: Part, master: "Template | None") -> None:
        self.part = part
        self.master = master

    @cached_property
    def _placeholders(self) -> list[tuple[str | None, str, Element]]:
        shapes = ((placeholder_of(shape), shape) for shape in self.part.root.iter(P + "sp"))
        return [(each.get("idx"), role_of(shape), shape) for each, shape in shapes if each is not None]

    def ancestors(self, shape: Element) -> list[Element]:
        """The placeholders from which a shape inherits, nearest first."""
        if (placeholder := placeholder_of(shape)) is None:
            return []
        index, role = placeholder.get("idx"), _master_role(role_of(shape))
        similar = [(at, each) for at, other, each in self._placeholders if _master_role(other) == role]
        found = [each for at, each in similar if at == index][:1] or [each for _, each in similar[:1]]
        return found + (self.master.ancestors(shape) if self.master else [])

    def list_styles(self, shape: Element) -> list[Element]:
        """Those that apply to a shape's paragraphs, nearest first."""
        styles = [each.find(f"{P}txBody/{A}lstStyle") for each in (shape, *self.ancestors(shape))]
        if role_of(shape) and _master_role(role_of(shape)) == "body":
            styles.append((self.master or self).part.root.find(f"{P}txStyles/{P}bodyStyle"))
        return [each for each in styles if each is not None]


class Templates:
    """Each layout and master is parsed once, however many slides use it."""

    def __init__(self) -> None:
        self._by_name: dict[str, Template] = {}

    def of(self, part: Part, kind: str = "slideLayout") -> Template | None:
        for found in part.related(kind)[:1]:
            if found.name not in self._by_name:
                master = self.of(found, "slideMaster") if kind == "slideLayout" else None
                self._by_name[found.name] = Template(found, master)
            return self._by_name[found.name]
        return None
