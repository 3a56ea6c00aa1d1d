"""Word's tracked changes: who made one, and the text of what was deleted or moved away.

Deleted content is read apart from the rest, so that it can't number a note, open a field or count in a list.
"""

import re
from collections.abc import Iterator
from copy import deepcopy

from tiny_context.formats.docx.fields import symbol
from tiny_context.formats.docx.styles import Styles
from tiny_context.formats.office.equations import equation_text
from tiny_context.formats.office.marks import Mark
from tiny_context.formats.office.markup import ALTERNATE_CONTENT, M, W, chosen_alternative, local_name
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.revisions import revision
from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font
from tiny_context.model.document import PICTURE_MARK
from tiny_context.model.redlines import Edit, Segment

EDITS = {"ins": Edit.INSERTED, "del": Edit.DELETED, "moveTo": Edit.MOVED_HERE, "moveFrom": Edit.MOVED_AWAY}
CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
SCRIPTS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_STAND_IN = "\ufffe"
"""Starts the text of a segment that stands for a comment or a note. XML can't hold this character."""

Run = tuple[Segment, Mark]


def change_of(element: Element) -> Segment:
    edit = EDITS.get(local_name(element), Edit.DELETED)
    return revision(edit, element.get(W + "author"), element.get(W + "date"))


def stand_in(kind: str, story_id: str, change: Segment) -> Segment:
    """For a comment or a deleted note, whose text is in a part that is read after the body."""
    return change._replace(text=f"{_STAND_IN}{kind} {story_id}", edit=Edit.COMMENT)


def stands_for(segment: Segment) -> tuple[str, str] | None:
    """The kind and the id of the comment or note."""
    kind, _, story_id = segment.text[1:].partition(" ")
    return (kind, story_id) if segment.text.startswith(_STAND_IN) else None


def removed_runs(parent: Element, change: Segment, styles: Styles, style: str) -> Iterator[Run]:
    """Everything in an element, as removed by `change` unless it names a removal of its own."""
    for child in chosen_alternative(parent) if parent.tag == ALTERNATE_CONTENT else parent:
        name = local_name(child)
        if child.tag in (W + "t", W + "delText", M + "t"):
            look = styles.look(parent, style)
            text = from_symbol_font(child.text or "", look.font) if look.font in SYMBOL_FONTS else child.text or ""
            mark = SCRIPTS.get(look.script, Mark.NONE) | (Mark.STRUCK if look.struck else Mark.NONE)
            yield change.saying("" if look.hidden else text), mark
        elif child.tag in CHARACTERS:
            yield change.saying(CHARACTERS[child.tag]), Mark.NONE
        elif name == "sym" and re.fullmatch(r"[\da-fA-F]{1,6}", code := child.get(W + "char", "")):
            yield change.saying(symbol(int(code, 16), child.get(W + "font"))), Mark.NONE
        elif name in ("oMath", "oMathPara"):
            yield change.saying(former_equation(child)), Mark.NONE
        elif name in ("pic", "imagedata"):
            yield change.saying(PICTURE_MARK), Mark.NONE
        elif name in ("footnoteReference", "endnoteReference", "commentReference"):
            if change.edit is Edit.DELETED or name == "commentReference":
                yield stand_in(name.removesuffix("Reference"), child.get(W + "id", ""), change), Mark.NONE
        elif not name.endswith("Pr"):
            if name == "p" and any(each.tag in (W + "p", W + "tbl") for each in child.itersiblings(preceding=True)):
                yield change.saying(" "), Mark.NONE
            yield from removed_runs(child, change_of(child) if name in ("del", "moveFrom") else change, styles, style)


def former_equation(equation: Element) -> str:
    """As it was before its tracked changes."""
    former = deepcopy(equation)
    for each in list(former.iter(W + "ins", W + "del")):
        each.tag = W + ("del" if each.tag == W + "ins" else "ins")
    return equation_text(former)
