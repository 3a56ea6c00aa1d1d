"""What lies over a page's text: links, form fields and annotations."""

import re
from typing import Any

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.pdf.pieces import Piece, plain_line
from tiny_context.reply.phrases import one_line

_EXTERNAL = re.compile(r"[a-zA-Z][\w+.-]+:|www\.")
_MARKINGS = {
    "Highlight": "Highlight",
    "Underline": "Underline",
    "Squiggly": "Underline",
    "StrikeOut": "Strike-out",
    "Redact": "Unapplied redaction",
}
_OTHER_ANNOTATIONS = {"FreeText": "Text box", "Stamp": "Stamp", "Caret": "Insertion", "Watermark": "Watermark"}
_DRAWINGS = {"Ink": "pen mark", "Stamp": "stamp", "Circle": "ring"}
_TICKED = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)


def add_links(page: pymupdf.Page, layer: Any, pieces: list[Piece]) -> list[str]:
    """Write each target after its words. Returns lines for the links that cover no words."""
    loose = []
    for target, boxes in _external_links(page):
        words = [_words_in(layer, box) for box in boxes]
        shown = re.sub(r"^(https?://(www\.)?|mailto:|tel:)|/$", "", target).casefold()
        if _squeezed(shown) in _squeezed("".join(words).casefold()):
            continue
        if not (words[-1] and _insert_after(words[-1], boxes[-1], target, pieces)):
            loose.append(f"[Link: {' '.join([*filter(None, words), target])}]")
    return list(dict.fromkeys(loose))


def _squeezed(text: str) -> str:
    return re.sub(r"[\s-]", "", text)


def _external_links(page: pymupdf.Page) -> list[tuple[str, list[pymupdf.Rect]]]:
    """Each target with its boxes, of which it has several if its words wrap."""
    # `get_links` also resolves every link within the file, which can cost more than the page's text.
    first = mupdf.fz_load_links(page.this)
    links: list[tuple[str, list[pymupdf.Rect]]] = []
    link = first.m_internal
    while link:
        if _EXTERNAL.match(link.uri or ""):
            target, area = plain_line(link.uri), link.rect
            box = pymupdf.Rect(area.x0, area.y0, area.x1, area.y1)
            if links and links[-1][0] == target and _follows(links[-1][1][-1], box):
                links[-1][1].append(box)
            else:
                links.append((target, [box]))
        link = link.next
    return links


def _follows(last: pymupdf.Rect, box: pymupdf.Rect) -> bool:
    drop = (box.y1 - last.y1) / max(box.height, 1)
    return bool(abs(box.x0 - last.x1) < box.height if abs(drop) < 0.5 else 0 < drop < 2 and box.x0 < last.x0 - 1)


def _words_in(layer: Any, box: pymupdf.Rect) -> str:
    """Only along the middle of the box, whose edges often touch the neighbouring letters and lines."""
    inset = min(box.height * 0.4, 5)
    middle = mupdf.FzRect(box.x0 + 1.5, box.y0 + inset, box.x1 - 1.5, box.y1 - inset)
    return plain_line(mupdf.fz_copy_rectangle(layer, middle, 0).replace("\n", ""))


def _insert_after(words: str, box: pymupdf.Rect, target: str, pieces: list[Piece]) -> bool:
    under = [
        piece
        for piece in pieces
        if box.y0 < piece.baseline - piece.size / 3 < box.y1 and piece.left < box.x1 - 2 and piece.right > box.x0 + 2
    ]
    if not under:
        return False
    piece = under[-1]
    text = piece.text.rstrip()
    end = len(text)
    if piece.right > box.x1 + 2:
        estimate = end * (box.x1 - piece.left) / (piece.right - piece.left)
        last_word = re.escape(words.split()[-1])
        ends = [match.end() for match in re.finditer(rf"{last_word}\w*", text)] or [end]
        end = min(ends, key=lambda each: abs(each - estimate))
    piece.text = f"{piece.text[:end]} ({target}){piece.text[end:]}"
    return True


def add_form_values(page: pymupdf.Page, pieces: list[Piece]) -> None:
    """Put each value beside its printed label, or failing that, beside the field's own name."""
    labels = list(pieces)
    for field in page.widgets():
        box = field.rect * page.rotation_matrix
        name = plain_line(field.field_label or field.field_name or "")
        beside = [each for each in labels if box.y0 - 2 < each.baseline - each.size / 3 < box.y1 + 2]
        before = max((e for e in beside if e.left < box.x0), key=lambda each: each.right, default=None)
        if field.field_type in _TICKED:
            value = "[ ]" if _is_off(page, field) else "[x]"
            after = min((e for e in beside if e.left > box.x0), key=lambda each: each.left, default=None)
            if after and after.left - box.x1 < 2 * after.size:
                after.text, after.left = f"{value} {after.text.lstrip()}", box.x0
                continue
        elif field.field_type == mupdf.PDF_WIDGET_TYPE_BUTTON:
            continue
        else:
            value = _value_of(page, field)
        above = [e for e in labels if -2 < box.y0 - e.baseline < e.size and abs(e.left - box.x0) < e.size]
        label = before if before and box.x0 - before.right < 15 * before.size else next(iter(above), None)
        if label:
            label.text = f"{label.text.rstrip(' _.:')}: {value}"
            labels.remove(label)
        elif value:
            baseline = beside[0].baseline if beside else box.y0 + min(box.height, 10)
            text = f"{name}: {value}" if name else value
            pieces.append(Piece(text, box.x0 + 1, box.x1 - 1, baseline, 9, order=len(pieces)))


def _is_off(page: pymupdf.Page, field: Any) -> bool:
    """The buttons of a group share one value, so each one's own appearance comes first."""
    kind, state = page.parent.xref_get_key(field.xref, "AS")
    return bool(state == "/Off") if kind == "name" else field.field_value in ("Off", "", None, False)


def _value_of(page: pymupdf.Page, field: Any) -> str:
    if field.field_type == mupdf.PDF_WIDGET_TYPE_SIGNATURE:
        return "[signed]" if page.parent.xref_get_key(field.xref, "V")[0] != "null" else ""
    stored = mupdf.pdf_dict_get_inheritable(
        mupdf.pdf_load_object(mupdf.pdf_specifics(page.parent.this), field.xref), mupdf.pdf_new_name("V")
    )
    values = [field.field_value or ""]
    if stored.pdf_is_array():
        values = [stored.pdf_array_get(index).pdf_to_text_string() for index in range(stored.pdf_array_len())]
    shown = {choice[0]: choice[1] for choice in field.choice_values or () if not isinstance(choice, str)}
    return plain_line(", ".join(str(shown.get(value, value)) for value in values))


def button_texts(page: pymupdf.Page) -> list[str]:
    """Notices are sometimes laid over a page as buttons."""
    lines, widget = [], mupdf.pdf_first_widget(mupdf.pdf_page_from_fz_page(page.this))
    while widget.m_internal:
        if mupdf.pdf_widget_type(widget) == mupdf.PDF_WIDGET_TYPE_BUTTON:
            layer = mupdf.FzStextPage(widget, mupdf.FzStextOptions())
            if text := plain_line(pymupdf.TextPage(layer).extractText()):
                lines.append(f"[Button: {text}]")
        widget = mupdf.pdf_next_widget(widget)
    return lines


def read_annotations(page: pymupdf.Page, layer: Any, placed: set[int]) -> tuple[list[str], list[str]]:
    """A line for each annotation that is not yet `placed` in the text, and the names of the files attached."""
    lines, attachments = [], []
    for annotation in page.annots():
        if annotation.xref in placed:
            continue
        kind, info = annotation.type[1], annotation.info
        said, marked = plain_line(info["content"]), ""
        if kind == "FileAttachment":
            attachments.append(plain_line(annotation.file_info["filename"]))
        elif kind in _MARKINGS:
            corners = annotation.vertices or []
            boxes = [pymupdf.Quad(corners[at : at + 4]).rect for at in range(0, len(corners) - 3, 4)]
            marked = " ".join(_words_in(layer, box * page.rotation_matrix) for box in boxes or [annotation.rect])
        elif kind in _OTHER_ANNOTATIONS and not said:
            said = plain_line(annotation.get_text())
        if kind != "Popup" and (said or marked.strip()):
            line = _MARKINGS.get(kind) or _OTHER_ANNOTATIONS.get(kind, "Comment")
            line += f" by {plain_line(info['title'])}" if info["title"] else ""
            line += f' on "{marked.strip()}"' if marked.strip() else ""
            lines.append(f"[{line}: {said}]" if said else f"[{line}]")
        elif kind in _DRAWINGS:
            words = one_line(_words_in(layer, annotation.rect * page.rotation_matrix), 60)
            line = f'[image: {_DRAWINGS[kind]} on "{words}"]' if words else f"[image: {_DRAWINGS[kind]}]"
            lines += [] if line in lines else [line]
    return lines, attachments
