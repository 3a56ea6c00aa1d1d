"""Pieces of text with their positions, and the rows that they form."""

import json
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.office.marks import PLAIN_WHEN_RAISED
from tiny_context.formats.office.symbols import PRIVATE_CODES, SYMBOL_FONTS, from_symbol_font
from tiny_context.formats.pdf.layer import MOST_SHAPES, PRECISION, Shape, walk
from tiny_context.formats.pdf.letters import mend_letters
from tiny_context.formats.pdf.visibility import set_apart

CELL_GAP = 0.7
"""In ems: text further apart than this belongs to another cell or column, or is loosely justified."""
UPRIGHT, UPWARD, DOWNWARD, INVERTED, SLANTED = range(5)

_FLAGS = pymupdf.TEXT_PRESERVE_SPANS | pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_COLLECT_VECTORS
_FLAGS |= pymupdf.TEXT_PRESERVE_IMAGES
_BOLD = re.compile(r"bold|black|heavy|demi|-medi$|CMBX|SFBX|CMB\d", re.IGNORECASE)
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|typewriter|NimbusMon|CMTT|SFTT|CMSLTT", re.IGNORECASE)
_PARTED_AT_POINT = re.compile(r"\w\. [\da-z]")
_LEADER = re.compile(r" *(?:\. ?){4,} *")
_UNUSUAL = re.compile(
    "[\x00-\x1f\x7f-\xa0\u2028\u2029\u200b\ufeff\uf000-\uf0ff\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]"
)
_REPLACEMENTS = {
    **dict.fromkeys("\t\n\r\xa0\u2028\u2029", " "),
    **dict.fromkeys("\x00\u200b\ufeff", ""),
    # Word keeps the bullets and boxes of the Symbol and Wingdings fonts in the private use area.
    **dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf076\uf06e\uf06c", "•"),
    "\uf0fc": "✓",
    "\uf0fe": "☑",
    "\uf0fd": "☒",
    "\uf0a8": "☐",
    "\uf06f": "☐",
    "\uf020": " ",
}


@dataclass(slots=True)
class Piece:
    """Text on one baseline with no wide gap in it. Its edges leave out the spaces at either end."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    """Throughout."""
    mono: bool = False
    order: int = 0
    """When the file draws it."""
    starts_bold: bool = False
    ends_bold: bool = False
    compartment: int = 0
    """How many upright lines lie to its left, where those have been looked for."""
    seams: tuple[tuple[int, float], ...] = ()
    """Where separately placed text was joined on across a space: the offset, and the edge before the space."""


Row = list[Piece]
"""Pieces on one baseline, from left to right."""


class PageText(NamedTuple):
    layer: Any
    """MuPDF's structured text."""
    by_direction: dict[int, list[Piece]]
    """Each direction's pieces, one for each change of font, with the page turned so that they stand upright."""
    shapes: list[Shape]
    """The paths. Empty if there are too many to mean anything."""
    spans: list[Any]
    """As MuPDF gives them."""
    by_codes: bool
    """Whether a character with no Unicode mapping is taken to be its code in the font."""
    pictures: list[tuple[float, float, float, float]]
    """The left, top, right and bottom of each."""
    set_apart: list[str]
    """Hidden text and watermarks, as lines."""

    def has_uprights(self, page_height: float) -> bool:
        """Whether any shape is tall enough to be a cell's side, and is not the page's background."""
        return any(8 < shape.bottom - shape.top < 0.97 * page_height for shape in self.shapes)


def text_layer(page: pymupdf.Page, *, by_codes: bool) -> Any:
    """MuPDF's structured text of the page as it is displayed, without annotations."""
    layer = mupdf.FzStextPage(mupdf.fz_bound_page(page.this))
    flags = _FLAGS | pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE if by_codes else _FLAGS
    device = mupdf.fz_new_stext_device(layer, mupdf.FzStextOptions(flags))
    mupdf.fz_run_page_contents(page.this, device, mupdf.FzMatrix(), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return layer


def extract_text(page: pymupdf.Page, *, by_codes: bool = False) -> PageText:
    """By way of JSON, which is several times quicker than PyMuPDF's dictionaries."""
    layer, bounds = text_layer(page, by_codes=by_codes), mupdf.fz_bound_page(page.this)
    buffer = mupdf.fz_new_buffer(1 << 14)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_print_stext_page_as_json(output, layer, PRECISION)
    output.fz_close_output()
    blocks = json.loads(mupdf.fz_buffer_extract(buffer).decode(errors="replace"), strict=False)["blocks"]
    spans = [span for block in blocks for span in block.get("lines", ())]
    lines, shapes = walk(layer, blocks)
    mend_letters(spans, lines)
    spans, others = set_apart(page, spans, lines, shapes)
    _close_up_points(spans, layer)
    by_direction = _read_spans(spans, bounds.x1 * PRECISION, bounds.y1 * PRECISION)
    paths = [shape for shape in shapes if shape.argb is not None] if len(shapes) < MOST_SHAPES else []
    pictures = [shape[:4] for shape in shapes if shape.argb is None]
    return PageText(layer, by_direction, paths, spans, by_codes, pictures, list(map(plain_line, others)))


def _close_up_points(spans: list[Any], layer: Any) -> None:
    """MuPDF gives no width to a point that has replacement text, as InDesign's often do, and sees a space after it."""
    parted = [
        after
        for before, after in pairwise(spans)
        if before["text"].endswith(".") and _PARTED_AT_POINT.fullmatch(before["text"][-2:] + after["text"][:2])
    ]
    if not parted:
        return
    lines = [line for block in pymupdf.TextPage(layer).extractRAWDICT()["blocks"] for line in block.get("lines", ())]
    ends = [character for line in lines for span in line["spans"] for character in span["chars"][-1:]]
    points = [end["origin"] for end in ends if end["bbox"][2] - end["bbox"][0] < 0.01]
    for span in parted:
        if any(abs(x * PRECISION - span["x"]) < 2 and abs(y * PRECISION - span["y"]) < 2 for x, y in points):
            span["text"] = span["text"][1:]


def _read_spans(spans: list[Any], page_width: float, page_height: float) -> dict[int, list[Piece]]:
    found: dict[int, list[Piece]] = {UPRIGHT: []}
    pieces = found[UPRIGHT]
    for order, span in enumerate(spans):
        text, box, font = span["text"], span["bbox"], span["font"]
        if not (text.isascii() and text.isprintable()):
            text = plain_characters(with_symbols(text, font["name"]))
        if not text or text.isspace():
            if pieces and text:
                pieces[-1].text += " "
            continue
        left, width, height, baseline, size = box["x"], box["w"], box["h"], span["y"], font["size"]
        is_plain = span["x"] - left < 2 and height < 2 * size and not span["wmode"]
        direction = UPRIGHT if is_plain else _direction(span)
        if direction == UPWARD:
            left, width, height, baseline = page_height - box["y"] - height, height, width, span["x"]
        elif direction == DOWNWARD:
            left, width, height, baseline = box["y"], height, width, page_width - span["x"]
        elif direction == INVERTED:
            left, baseline = page_width - left - width, page_height - baseline
        if direction != SLANTED and not height / 5 < size < height * 5:
            size = height or size or PRECISION  # Bitmap fonts state any size at all.
        bold, mono = font_style(font["name"], font["weight"] == "bold", font["family"] == "monospace")
        right = left + width
        if text[0] == " " or text[-1] == " ":
            space = width / len(text) if mono else min(0.27 * size, width / len(text))
            left += space * (len(text) - len(text.lstrip(" ")))
            right -= space * (len(text) - len(text.rstrip(" ")))
        if direction not in found:
            found[direction] = []
        pieces = found[direction]
        left, right, baseline, size = left / PRECISION, right / PRECISION, baseline / PRECISION, size / PRECISION
        pieces.append(Piece(text, left, right, baseline, size, bold, mono, order, bold, bold))
    return found


def with_symbols(text: str, font: str) -> str:
    """Word keeps the characters of a symbol font in the private use area."""
    font = font.rpartition("+")[2].removesuffix("-Regular")
    if font not in SYMBOL_FONTS:
        return text
    return "".join(
        from_symbol_font(each, font) if ord(each) in PRIVATE_CODES and each not in _REPLACEMENTS else each
        for each in text
    )


def _direction(span: Any) -> int:
    """Told from the side of its box on which the first character starts."""
    box, size = span["bbox"], span["font"]["size"]
    if span["wmode"]:
        return DOWNWARD
    if min(box["w"], box["h"]) > 2.5 * size > 5 * PRECISION and box["h"] > box["w"] / 6:
        return SLANTED
    if span["x"] - box["x"] < 2:
        return UPRIGHT
    if abs(span["y"] - box["y"] - box["h"]) <= 2 and box["w"] < 2 * size:
        return UPWARD
    if abs(span["y"] - box["y"]) <= 2 and box["w"] < 2 * size:
        return DOWNWARD
    return INVERTED if abs(span["x"] - box["x"] - box["w"]) <= 2 and span["y"] - box["y"] < box["h"] / 2 else UPRIGHT


@lru_cache(maxsize=1024)
def font_style(name: str, flagged_bold: bool, flagged_mono: bool) -> tuple[bool, bool]:
    """Whether a font is bold, and of fixed width. Many say so only in their names."""
    name = name.rpartition("+")[2]
    return flagged_bold or bool(_BOLD.search(name)), flagged_mono or bool(_MONO.search(name))


def plain_characters(text: str) -> str:
    """With ligatures, presentation forms and special spaces as the characters that one would type."""
    return _UNUSUAL.sub(_plain_character, text)


def plain_line(text: str) -> str:
    """A string from outside the page's text, such as a bookmark or a comment, on one line."""
    return " ".join(plain_characters(text.encode(errors="replace").decode()).split())


def _plain_character(match: re.Match[str]) -> str:
    if match[0] in _REPLACEMENTS:
        return _REPLACEMENTS[match[0]]
    return "\ufffd" if match[0] < "\xa0" else unicodedata.normalize("NFKC", match[0])


def join_neighbours(pieces: list[Piece]) -> list[Piece]:
    """Merge each piece into the one before it, where it carries straight on."""
    joined = pieces[:1]
    for piece in pieces[1:]:
        last = joined[-1]
        em = last.size if last.size > piece.size else piece.size
        if (
            -0.6 * em < piece.baseline - last.baseline < 0.6 * em
            and -0.5 * em < piece.left - last.right < CELL_GAP * em
            and piece.left >= last.left
            and piece.compartment == last.compartment
        ):
            _append(last, piece, em)
        else:
            joined.append(piece)
    return joined


def _append(last: Piece, piece: Piece, em: float) -> None:
    """Raised text follows a caret, so that a footnote mark never reads as part of a number."""
    text, rise = piece.text, (last.baseline - piece.baseline) / em
    spaced = last.text[-1] == " " or text[0] == " "
    glue = " " if not spaced and piece.left - last.right > 0.15 * em else ""
    after_raised = not spaced and "^" in last.text[-8:].rpartition(" ")[2]
    if piece.size < 0.87 * last.size and rise > 0.15 and len(text) < 25:
        if not PLAIN_WHEN_RAISED.fullmatch(text.strip()):
            glue, text = glue + ("" if after_raised else "^"), text.lstrip()
    elif piece.size < 0.87 * last.size and rise < -0.08:
        if not spaced and text[0].isalnum() and not (last.text[-1].isalpha() and text[0].isdigit()):
            glue = glue or "_"
    else:
        is_lead_in = len(last.text) <= 4 and not 0.87 < last.size / piece.size < 1.15
        if is_lead_in and last.size < piece.size and rise < -0.15 and last.text[0].isalnum() and text[0] not in "/⁄":
            last.text, glue = "^" + last.text, "" if spaced else " "
        elif after_raised and text[0] in "/⁄":
            whole, _, numerator = last.text.rpartition("^")
            last.text = f"{whole.rstrip()} {numerator}".lstrip()
        elif after_raised and text[0].isdigit():
            glue = " "
        if is_lead_in or len(text) > len(last.text):
            last.size, last.baseline = piece.size, piece.baseline
        last.bold = piece.bold if is_lead_in else last.bold and (piece.bold or not any(map(str.isalnum, text)))
        last.mono = last.mono and piece.mono
        last.ends_bold = piece.bold
        if text[0] == " " != last.text[-1] and last.size == piece.size:
            last.seams += ((len(last.text), last.right),)
    last.text += glue + text
    last.right = max(last.right, piece.right)


def rows_of(pieces: list[Piece]) -> list[Row]:
    """From the top down."""
    rows: list[Row] = []
    baseline = size = float("-inf")
    for piece in sorted(pieces, key=attrgetter("baseline")):
        em = size if size == piece.size else min(max(size, piece.size), 1.6 * min(size, piece.size))
        if piece.baseline - baseline < 0.45 * em:
            rows[-1].append(piece)
            if piece.size > 1.1 * size:
                baseline, size = piece.baseline, piece.size
        else:
            rows.append([piece])
            baseline, size = piece.baseline, piece.size
    for row in rows:
        if len(row) > 1:
            row.sort(key=attrgetter("left"))
    return rows


def tidy_rows(pieces: list[Piece]) -> list[Row]:
    """Rows with touching pieces merged, without dot leaders, and with text that is drawn twice given once."""
    rows = rows_of(join_neighbours(pieces))
    for index, row in enumerate(rows):
        if len(row) > 1:
            once = [b for a, b in pairwise(row) if a.text != b.text or b.left - a.left > b.size / 6]
            rows[index] = join_neighbours([row[0], *(each for each in once if not _LEADER.fullmatch(each.text))])
    return rows


def row_text(row: Row, separator: str = " ") -> str:
    return separator.join([piece.text.strip() for piece in row])
