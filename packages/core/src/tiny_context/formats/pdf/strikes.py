"""Text that is struck out, by a drawn line or by an annotation.

A struck character is followed by `STROKE` while its page is laid out, so that it stays marked however its line is cut,
turned or joined. `worded` then puts each run of them in brackets.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.pdf.glyphs import read_glyphs
from tiny_context.formats.pdf.layer import Shape
from tiny_context.formats.pdf.pieces import Piece

STROKE = "\u0336"
"""Unicode's combining long stroke."""

_STRUCK_RUN = re.compile(rf"\S{STROKE}(?: *\S{STROKE})*(?=(\w)?)")
_UNMAPPED = re.compile("[\ufffd\ue000-\uf8ff ]+")
_THICKEST = 3
_LOWEST, _HIGHEST = 0.12, 0.52
"""In ems above the baseline, where a line passes through small letters."""
_OVERSHOOT, _FLUSH = 0.7, 0.1
"""In ems, how far from the end of its text a line may stop, and how near it is when it was measured to fit."""
_BASELINE = attrgetter("baseline")


class Strike(NamedTuple):
    at: float
    left: float
    right: float
    is_declared: bool = False
    """By a StrikeOut annotation, so that it can be nothing else."""

    def crosses(self, piece: Piece) -> bool:
        lowest, highest = (0, 0.75) if self.is_declared else (_LOWEST, _HIGHEST)
        is_level = lowest < (piece.baseline - self.at) / piece.size < highest
        return is_level and piece.left < self.right and piece.right > self.left


def find_strikes(page: pymupdf.Page, shapes: list[Shape], pieces: list[Piece]) -> list[Strike]:
    """The lines that strike out any of a page's upright text."""
    lines = [*_drawn_lines(shapes), *_annotated_lines(page)]
    if not lines or not pieces:
        return []
    ordered = sorted(pieces, key=_BASELINE)
    baselines = [piece.baseline for piece in ordered]
    reach = 0.75 * max([piece.size for piece in pieces])
    strikes = []
    for line in lines:
        near = ordered[bisect_left(baselines, line.at - reach / 3) : bisect_left(baselines, line.at + reach)]
        near = [piece for piece in near if piece.left < line.right and piece.right > line.left]
        crossed = [piece for piece in near if line.crosses(piece)]
        if crossed and (line.is_declared or (_fits(line, crossed) and not _underlines(line, near, crossed))):
            strikes.append(line)
    return strikes


def _drawn_lines(shapes: list[Shape]) -> list[Strike]:
    """Thin level shapes. A rule that is drawn in lengths, cell by cell or dash by dash, is one line."""
    lengths = [
        Strike(round((top + bottom) / 2, 1), left, right)
        for left, top, right, bottom, _, _, _ in shapes
        if bottom - top <= _THICKEST and right - left > 1.5 * (bottom - top)
    ]
    lines: list[Strike] = []
    for length in sorted(lengths):
        if lines and lines[-1].at == length.at and length.left - lines[-1].right < 2:
            lines[-1] = lines[-1]._replace(right=max(lines[-1].right, length.right))
        else:
            lines.append(length)
    return lines


def _annotated_lines(page: pymupdf.Page) -> Iterator[Strike]:
    if not mupdf.pdf_first_annot(mupdf.pdf_page_from_fz_page(page.this)).m_internal:
        return
    for annotation in page.annots([mupdf.PDF_ANNOT_STRIKE_OUT, mupdf.PDF_ANNOT_LINE]):
        is_declared = annotation.type[0] == mupdf.PDF_ANNOT_STRIKE_OUT
        corners, step = annotation.vertices or [], 4 if is_declared else 2
        groups = [corners[at : at + step] for at in range(0, len(corners) - step + 1, step)]
        for group in groups or [[annotation.rect.tl, annotation.rect.br]]:
            xs, ys = zip(*(pymupdf.Point(corner) * page.rotation_matrix for corner in group), strict=True)
            if is_declared or max(ys) - min(ys) <= _THICKEST:
                yield Strike((min(ys) + max(ys)) / 2, min(xs), max(xs), is_declared)


def _fits(line: Strike, crossed: list[Piece]) -> bool:
    """A strike starts and ends with its text, or with a tab beside it. A rule or a grid line runs on past."""
    em, length = max([piece.size for piece in crossed]), line.right - line.left
    before = (min([piece.left for piece in crossed]) - line.left) / em
    after = (line.right - max([piece.right for piece in crossed])) / em
    covered = sum([min(piece.right, line.right) - max(piece.left, line.left) for piece in crossed]) / length
    if max(before, after) < _OVERSHOOT:
        return covered > 0.25
    return min(abs(before), abs(after)) < _FLUSH and covered > 0.6


def _underlines(line: Strike, near: list[Piece], crossed: list[Piece]) -> bool:
    """Whether it belongs to smaller text, and only happens to lie over a watermark or the like."""
    em = min([piece.size for piece in crossed])
    return any(piece.size < 0.6 * em and -0.6 < (line.at - piece.baseline) / piece.size < 0.6 for piece in near)


def strike_glyphs(glyphs: list[Piece], strikes: list[Strike]) -> list[Piece]:
    """Mark the glyphs whose middles are struck, and return them all."""
    ordered = sorted(glyphs, key=_BASELINE) if strikes else []
    reach = 0.75 * max([glyph.size for glyph in ordered], default=0)
    for strike in strikes:
        low, high = (bisect_left(ordered, at, key=_BASELINE) for at in (strike.at, strike.at + reach))
        hit = [
            g for g in ordered[low:high] if strike.left < (g.left + g.right) / 2 < strike.right and strike.crosses(g)
        ]
        # Formulas build wide braces and arrows from rules and from glyphs that stand for no character.
        if not strike.is_declared and _UNMAPPED.fullmatch("".join([glyph.text for glyph in hit])):
            continue
        em = min([glyph.size for glyph in hit], default=0)
        for glyph in hit:
            if glyph.size < 2 * em and not glyph.text.isspace() and STROKE not in glyph.text:
                glyph.text = STROKE.join(glyph.text) + STROKE
    return glyphs


def strike_pieces(pieces: list[Piece], layer: Any, strikes: list[Strike]) -> None:
    """Mark the struck characters of pieces that run from left to right."""
    crossed = [piece for piece in pieces if any(strike.crosses(piece) for strike in strikes)]
    glyphs = strike_glyphs(read_glyphs(layer, [piece.baseline for piece in crossed]), strikes)
    glyphs = sorted((glyph for glyph in glyphs if not glyph.text.isspace()), key=_BASELINE)
    for piece in crossed:
        low, high = (bisect_left(glyphs, piece.baseline + shift, key=_BASELINE) for shift in (-0.3, 0.3))
        own = iter(_glyphs_of(piece, sorted(glyphs[low:high], key=attrgetter("order"))))
        piece.text = "".join(
            [each + STROKE if not each.isspace() and STROKE in next(own).text else each for each in piece.text]
        )


def _glyphs_of(piece: Piece, row: list[Piece]) -> list[Piece]:
    """One for each character other than a space."""
    letters = "".join(piece.text.split())
    spelled = [(letter, glyph) for glyph in row for letter in glyph.text if letter != STROKE]
    glyphs = [glyph for _, glyph in spelled]
    places = re.finditer(f"(?={re.escape(letters)})", "".join([letter for letter, _ in spelled]))
    if starts := [place.start() for place in places]:
        start = min(starts, key=lambda at: abs(glyphs[at].left - piece.left))
        return glyphs[start : start + len(letters)]
    # Accents were joined to their letters, so the two are spelled differently.
    within = [glyph for glyph in glyphs if piece.left < (glyph.left + glyph.right) / 2 < piece.right] or [piece]
    return [within[at * len(within) // len(letters)] for at in range(len(letters))]


def worded(text: str) -> str:
    """With each struck run in brackets, and parted from the word that replaces it."""
    if STROKE not in text:
        return text
    return _STRUCK_RUN.sub(lambda run: f"[struck out: {run[0].replace(STROKE, '')}]{' ' if run[1] else ''}", text)
