"""The text of a paragraph: its runs, links, fields, marks and equations."""

import re
from collections.abc import Iterable

from tiny_context.formats.docx.fields import Field, check_box, symbol, with_fragment
from tiny_context.formats.docx.references import Anchor, References
from tiny_context.formats.docx.revisions import (
    CHARACTERS,
    EDITS,
    SCRIPTS,
    Run,
    change_of,
    former_equation,
    removed_runs,
    stand_in,
)
from tiny_context.formats.docx.styles import VAL, Look, Styles
from tiny_context.formats.office.equations import equation_text
from tiny_context.formats.office.marks import Mark, marked_text
from tiny_context.formats.office.markup import M, R, W, chosen_alternative, is_true, local_name
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.revisions import UNCHANGED, after_insertion, redline_of
from tiny_context.formats.office.story import Paragraph
from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font
from tiny_context.formats.office.wording import link_suffix
from tiny_context.model.redlines import ADDITIONS, PARAGRAPH_MARK, REMOVALS, Edit, Redline, Segment

_RUN, _TEXT, _RUN_PROPERTIES, _ID = W + "r", W + "t", W + "rPr", W + "id"
_SILENT = {W + name for name in ("pPr", "bookmarkStart", "bookmarkEnd", "proofErr", "sdtPr", "sdtEndPr")}
_DRAWINGS = ("drawing", "pict", "object", "contentPart")
_ANCHOR_CHARACTERS = 200


class _Piece(str):
    mark = Mark.NONE
    change = UNCHANGED


class _Added(_Piece):
    """Text of ours, which the page doesn't show as words."""


class _Marked(_Piece):
    pass


class _Unshown(_Piece):
    """Empty, in the place of deleted text or a comment."""

    runs: list[Run]


class RunReader:
    """Reads the paragraphs of one story in turn, since fields and comments run on from one to the next."""

    def __init__(self, part: Part, styles: Styles, references: References, unusual_runs: set[Element]) -> None:
        self._part = part
        self._styles = styles
        self._references = references
        self._unusual_runs = unusual_runs
        self._pieces: list[str] = []
        self._has_additions = self._has_marks = self._has_changes = False
        self._style = ""
        self._style_is_unusual = False
        self._fields: list[Field] = []
        self._ends_contents = False
        self._open_comments: dict[str, int] = {}
        self._new_anchors: list[Anchor] = []
        self._automatic_numbers = 0
        self._link_start = 0
        self.addition: Segment | None = None
        """The change that added the row or the blocks now being read."""
        self.drawings: list[Element] = []
        """Those met so far, for the caller to read and clear."""

    def read(self, paragraph: Iterable[Element], style: str) -> None:
        """Add to the current paragraph, which goes on past a deleted paragraph mark."""
        if style != self._style:
            self._style, self._style_is_unusual = style, _bears_on_text(Look(**self._styles[style].look))
        start = len(self._pieces)
        self._read_children(paragraph)
        if self.addition:
            self._mark_added(start, self.addition)

    def add_paragraph_mark(self, change: Segment) -> None:
        """A tracked break is worth showing only after words that were not added or removed with it."""
        if change.edit in ADDITIONS:
            shown = [each for each in self._pieces if each.strip()]
            is_news = bool(shown) and not getattr(shown[-1], "change", UNCHANGED).edit
        else:
            is_news = not self.is_empty
        if is_news:
            self._add_unshown([(change.saying(PARAGRAPH_MARK), Mark.NONE)])

    def take_removed(self) -> list[Paragraph]:
        """The current paragraph, if all its words are deleted."""
        if not self._has_changes or not self.is_empty:
            return []
        redline = self._redline("")
        self._pieces, self._has_changes = ["" if type(each) is _Unshown else each for each in self._pieces], False
        return [Paragraph.removed(redline)] if redline else []

    def _redline(self, label: str) -> Redline | None:
        runs: list[Run] = [(Segment(f"{label} " if label else ""), Mark.NONE)]
        for piece in self._pieces:
            if isinstance(piece, _Unshown):
                runs += piece.runs
            elif isinstance(piece, _Piece):
                runs.append((piece.change.saying(str(piece)), piece.mark))
            else:
                runs.append((Segment(piece), Mark.NONE))
        redline = redline_of(runs)
        return redline if any(each.edit for each in redline) and any(each.text.strip() for each in redline) else None

    def _add_unshown(self, runs: list[Run]) -> None:
        piece = _Unshown()
        piece.runs, self._has_changes = runs, True
        self._pieces.append(piece)

    def _mark_added(self, start: int, change: Segment) -> None:
        self._has_changes = True
        for at, piece in enumerate(self._pieces[start:], start):
            if isinstance(piece, _Unshown):
                piece.runs = [
                    (
                        after_insertion(each, change)
                        if each.edit in REMOVALS and change.edit is Edit.INSERTED
                        else each,
                        mark,
                    )
                    for each, mark in piece.runs
                ]
            else:
                self._pieces[at] = piece = piece if isinstance(piece, _Piece) else _Piece(piece)
                piece.change = piece.change if piece.change.edit else change

    def finish(self, label: str) -> Paragraph:
        pieces = self._pieces
        bare_pieces = [each for each in pieces if type(each) is not _Added] if self._has_additions else pieces
        if self._has_marks:
            pieces = [marked_text(_with_marks(pieces))]
            # A query gets the words that replace struck ones, where there are any.
            live = marked_text(_with_marks(bare_pieces), keep_struck=False)
            bare_pieces = [live if live.strip() else marked_text(_with_marks(bare_pieces))]
        text = _tidied(label, pieces)
        bare = text if bare_pieces is pieces else _tidied(label, bare_pieces)
        paragraph = Paragraph(text, bare, in_contents=self._ends_contents)
        if self._has_changes:
            paragraph.redline, self._has_changes = self._redline(label), False
        for field in self._fields:
            field.paragraphs.append(paragraph)
            if field.result_start is not None:
                field.result_start = 0
        for comment in self._open_comments:
            self._extend_anchor(comment, " ")
            self._open_comments[comment] = 0
        if text and self._new_anchors:
            for anchor in self._new_anchors:
                anchor.paragraph = paragraph
            self._new_anchors = []
        self._pieces, self._has_additions, self._has_marks, self._ends_contents = [], False, False, False
        return paragraph

    @property
    def is_empty(self) -> bool:
        return not "".join(self._pieces).strip()

    def _read_children(self, parent: Iterable[Element]) -> None:
        for child in parent:
            tag = child.tag
            if tag == _RUN:
                if self._style_is_unusual or child in self._unusual_runs:
                    self._read_unusual_run(child)
                else:
                    self._read_run(child)
            elif tag not in _SILENT:
                self._read_wrapper(child)

    def _read_run(self, run: Element) -> None:
        for child in run:
            tag = child.tag
            if tag == _TEXT:
                self._pieces.append(child.text or "")
            elif tag in CHARACTERS:
                self._pieces.append(CHARACTERS[tag])
            elif tag != _RUN_PROPERTIES:
                self._read_special(child)

    def _read_unusual_run(self, run: Element) -> None:
        look, start = self._styles.look(run, self._style), len(self._pieces)
        if look.hidden:
            self._references.hidden.append("" if run.getprevious() in self._unusual_runs else " ")
            self._references.hidden += [each.text or "" for each in run.iter(_TEXT)]
            for child in run.iterchildren(W + "fldChar", W + "instrText", W + "commentReference"):
                self._read_special(child)
            return
        self._read_run(run)
        if run.find(_TEXT) is None or any(type(each) is _Added for each in self._pieces[start:]):
            return
        if look.font in SYMBOL_FONTS:
            self._pieces[start:] = [from_symbol_font(each, look.font) for each in self._pieces[start:]]
        if mark := SCRIPTS.get(look.script, Mark.NONE) | (Mark.STRUCK if look.struck else Mark.NONE):
            piece = _Marked("".join(self._pieces[start:]))
            piece.mark, self._pieces[start:], self._has_marks = mark, [piece], True

    def _read_wrapper(self, element: Element) -> None:
        name, start = local_name(element), len(self._pieces)
        if name in ("del", "moveFrom"):
            self._add_unshown(list(removed_runs(element, change_of(element), self._styles, self._style)))
        elif name in EDITS:
            self._read_children(element)
            self._mark_added(start, change_of(element))
        elif name in ("oMath", "oMathPara"):
            self._read_equation(element)
        elif name in ("commentRangeStart", "commentRangeEnd"):
            self._mark_comment(element)
        elif name == "AlternateContent":
            self._read_children(list(chosen_alternative(element)))
        elif name == "fldSimple":
            self._fields.append(Field(element.get(W + "instr", ""), element.find(W + "ffData"), start))
            self._read_children(element)
            self._end_field()
        elif name == "sdt" and (box := element.find(W + "sdtPr/{*}checkbox")) is not None:
            self._read_check_box(element, box)
        elif name in _DRAWINGS:
            self.drawings.append(element)
        elif name == "subDoc":
            self._part.omissions.things["linked subdocument"] += 1
        elif name == "hyperlink":
            self._read_link(element)
        else:
            self._read_children(element)
            if name == "p":
                self._pieces.append("\n")

    def _read_link(self, link: Element) -> None:
        """One link is often stored as several in a row, split wherever its formatting changes."""
        address = self._address(link)
        if not address or self._address(link.getprevious()) != address:
            self._link_start = len(self._pieces)
        self._read_children(link)
        if address and self._address(link.getnext()) != address:
            self._end_link(self._link_start, address)

    def _address(self, link: Element | None) -> str:
        if link is None or link.tag != W + "hyperlink":
            return ""
        return with_fragment(self._part.address(link.get(R + "id")), link.get(W + "anchor"))

    def _read_equation(self, equation: Element) -> None:
        edge, start = "\n" if equation.tag == M + "oMathPara" else "", len(self._pieces)
        if (tracked := next(equation.iter(W + "ins", W + "del"), None)) is None:
            self._pieces.append(edge + equation_text(equation) + edge)
            return
        # A change inside a fraction or a power has no place on one line, so the whole equation is shown as replaced.
        change = change_of(tracked)
        self._add_unshown([(change._replace(text=former_equation(equation), edit=Edit.DELETED), Mark.NONE)])
        self._pieces.append(edge + equation_text(equation) + edge)
        self._mark_added(start + 1, change._replace(edit=Edit.INSERTED))

    def _read_check_box(self, control: Element, box: Element) -> None:
        start = len(self._pieces)
        self._read_children(control)
        # The glyph can be any character of any font, so the stored state is what counts.
        if len("".join(self._pieces[start:]).strip()) <= 1:
            states = [value for each in box.iterfind("{*}checked") for value in each.values()]
            self._pieces[start:] = [check_box(any(is_true(str(value)) for value in states))]

    def _read_special(self, element: Element) -> None:
        name = local_name(element)
        if name == "fldChar":
            self._read_field_character(element)
        elif name == "instrText" and self._fields and self._fields[-1].result_start is None:
            self._fields[-1].instruction += element.text or ""
        elif name in ("footnoteReference", "endnoteReference"):
            self._add_note_mark(element, name.removesuffix("Reference"))
        elif name == "commentReference":
            self._anchor(element.get(_ID, ""))
            self._add_unshown([(stand_in("comment", element.get(_ID, ""), UNCHANGED), Mark.NONE)])
        elif name == "sym" and re.fullmatch(r"[\da-fA-F]{1,6}", code := element.get(W + "char", "")):
            self._pieces.append(symbol(int(code, 16), element.get(W + "font")))
        elif name == "ruby":
            self._read_children(element.iterfind(W + "rubyBase"))
            if reading := "".join(each.text or "" for each in element.iterfind(f"{W}rt//{W}t")):
                self._add(f"({reading})")
        elif name == "AlternateContent":
            self._read_run(chosen_alternative(element))
        elif name in _DRAWINGS:
            self.drawings.append(element)
        elif len(element):
            self._read_children([element])

    def _add(self, text: str) -> None:
        self._pieces.append(_Added(text))
        self._has_additions = True

    def _add_note_mark(self, reference: Element, kind: str) -> None:
        custom = ""
        if is_true(reference.get(W + "customMarkFollows")) and (typed := reference.getnext()) is not None:
            start = len(self._pieces)
            self._read_special(typed)
            custom = (typed.text or "".join(self._pieces[start:])).strip()
            # The typed mark is part of ours, so the run must not yield it again.
            del self._pieces[start:]
            typed.clear()
        self._add(self._references.notes[kind].mark(reference.get(_ID, ""), custom))

    def _end_link(self, start: int, address: str) -> None:
        words = "".join(self._pieces[start:])
        if address and (suffix := link_suffix(words, address)):
            at = next((at for at in reversed(range(start, len(self._pieces))) if self._pieces[at]), None)
            last = "" if at is None else self._pieces[at]
            spaces = "" if type(last) is _Marked else last[len(last.rstrip()) :]
            if at is not None and spaces:
                self._pieces[at] = trimmed = _Piece(last.rstrip())
                trimmed.change = getattr(last, "change", UNCHANGED)
            self._add(suffix)
            self._pieces.append(spaces)

    def _read_field_character(self, character: Element) -> None:
        kind = character.get(W + "fldCharType")
        if kind == "begin":
            self._fields.append(Field(form=character.find(W + "ffData")))
        elif kind == "separate" and self._fields:
            self._fields[-1].result_start = len(self._pieces)
        elif kind == "end":
            self._end_field()

    def _end_field(self) -> None:
        if not self._fields:
            return
        field = self._fields.pop()
        start = len(self._pieces) if field.result_start is None else field.result_start
        result = "".join(self._pieces[start:])
        outer = self._fields[-1] if self._fields else None
        if outer and outer.result_start is None and not outer.paragraphs:
            outer.instruction += result or (field.instruction if field.result_start is None else "")
            del self._pieces[start:]
        elif field.lists_contents:
            self._ends_contents = bool(result.strip())
            for paragraph in field.paragraphs:
                paragraph.in_contents = True
        elif field.kind == "HYPERLINK":
            self._end_link(start, field.address)
        elif field.kind.startswith("AUTONUM") and not result:
            self._automatic_numbers += 1
            self._pieces.append(f"{self._automatic_numbers}.")
        elif field.kind == "LISTNUM" and not result:
            self._part.omissions.things["LISTNUM field number"] += 1
        elif not result.strip():
            self._pieces.append(field.drawn_text())

    def _mark_comment(self, edge: Element) -> None:
        """Take note of the start or the end of what a comment is on."""
        comment = edge.get(_ID, "")
        if local_name(edge) == "commentRangeStart":
            self._anchor(comment)
            self._open_comments[comment] = len(self._pieces)
        elif comment in self._open_comments:
            self._extend_anchor(comment, "")
            del self._open_comments[comment]

    def _anchor(self, comment: str) -> None:
        if comment not in self._references.anchors:
            self._new_anchors.append(self._references.anchors.setdefault(comment, Anchor()))

    def _extend_anchor(self, comment: str, end: str) -> None:
        anchor = self._references.anchors[comment]
        if len(anchor.words) < _ANCHOR_CHARACTERS:
            pieces = self._pieces[self._open_comments[comment] :]
            anchor.words += "".join(each for each in pieces if type(each) is not _Added) + end


def _with_marks(pieces: list[str]) -> list[tuple[str, Mark]]:
    return [(piece, piece.mark if isinstance(piece, _Marked) else Mark.NONE) for piece in pieces]


def _bears_on_text(look: Look) -> bool:
    return look.hidden or look.struck or look.script != "baseline" or look.font in SYMBOL_FONTS


def find_unusual_runs(root: Element, styles: Styles) -> set[Element]:
    """The runs whose formatting bears on their text. Finding them in one pass spares a look at every run's."""
    found = set()
    names = ("vanish", "strike", "dstrike", "vertAlign", "position", "rStyle", "rFonts")
    for setting in root.iter(*(W + name for name in names)):
        font, value = setting.get(W + "ascii"), setting.get(VAL)
        if font is not None:
            matters = font in SYMBOL_FONTS
        elif setting.tag == W + "rStyle":
            matters = _bears_on_text(Look(**styles[value or ""].look))
        else:
            matters = value not in ("baseline", "0", "false") and setting.tag != W + "rFonts"
        if matters and (run := next(setting.iterancestors(_RUN), None)) is not None:
            found.add(run)
    return found


def _tidied(label: str, pieces: list[str]) -> str:
    text = "".join(pieces).strip()
    if "\t" in text or "\n" in text or "\r" in text:
        lines = (line.strip() for line in text.replace("\r", "\n").split("\n"))
        text = "\n".join("\t".join(filter(None, map(str.strip, line.split("\t")))) for line in lines if line)
    if not text.isascii():
        text = text.replace("\u00ad", "").replace("\ufeff", "")
    return f"{label} {text}".rstrip() if label else text
