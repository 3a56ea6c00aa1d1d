"""Namespaces, and the few conventions that hold throughout Office's XML."""

from tiny_context.formats.office.package import Element

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
DGM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

ALTERNATE_CONTENT = MC + "AlternateContent"


def local_name(element: Element) -> str:
    """Empty for an entity reference, whose tag is not a string."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element | None, path: str, name: str) -> str | None:
    """An attribute of the first element at a path, if all three exist."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get(name)


def integer(text: str | None, default: int = 0) -> int:
    try:
        return default if text is None else int(float(text))
    except (ValueError, OverflowError):
        return default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def chosen_alternative(alternatives: Element) -> Element:
    """The one branch to read of content that is stored twice, for new programs and for old ones."""
    branches = list(alternatives)
    for branch in branches:
        if next(branch.iter("{*}t", "{*}chart", "{*}relIds"), None) is not None:
            return branch
    return branches[-1] if branches else alternatives
