"""Text rebuilt glyph by glyph: slower than `pieces`, but exact for right-to-left scripts and for table cells."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any

import pymupdf

from tiny_context.formats.pdf.pieces import CELL_GAP, Piece, font_style, plain_characters, rows_of, with_symbols
from tiny_context.formats.pdf.rules import Rule

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff]")
"""Letters only: Arabic digits run from left to right."""

_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[LDNS]*[LD])?|D(?:S?D)*")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[RDNS]*R)?")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")


def read_glyphs(layer: Any, only_at: Sequence[float] = ()) -> list[Piece]:
    """A piece for each upright glyph, spaces included, or for those near some baselines. A ligature is one glyph."""
    glyphs: list[Piece] = []
    wanted = sorted(only_at)
    for block in pymupdf.TextPage(layer).extractRAWDICT()["blocks"]:
        for line in block.get("lines", ()):
            _, top, _, bottom = line["bbox"]
            is_near = bisect_left(wanted, top) < bisect_left(wanted, 2 * bottom - top)
            if abs(line["dir"][0]) > 0.99 and (is_near or not wanted):
                for span in line["spans"]:
                    glyphs += _span_glyphs(span, len(glyphs))
    return glyphs


def _span_glyphs(span: Any, order: int) -> list[Piece]:
    size, flags = span["size"] or 1, span["flags"]
    bold, mono = font_style(
        span["font"], bool(flags & pymupdf.TEXT_FONT_BOLD), bool(flags & pymupdf.TEXT_FONT_MONOSPACED)
    )
    glyphs: list[Piece] = []
    waiting = ""
    for character in span["chars"]:
        text, (left, _, right, _) = character["c"], character["bbox"]
        text = plain_characters(text if text.isascii() else with_symbols(text, span["font"]))
        has_width = right - left > 0.01 * size
        if not text or (text == " " and not has_width):
            continue
        # A ligature's later letters have no width, and MuPDF reverses them along with the rest of the word.
        if not has_width and RIGHT_TO_LEFT.match(text) and not unicodedata.combining(text[0]):
            waiting = text + waiting
        elif glyphs and (not has_width or unicodedata.combining(text[0])):
            glyphs[-1].text += text
        else:
            glyphs.append(
                Piece(
                    text + waiting,
                    left,
                    right,
                    character["origin"][1],
                    size,
                    bold,
                    mono,
                    order + len(glyphs),
                    bold,
                    bold,
                )
            )
            waiting = ""
    if waiting and glyphs:
        glyphs[-1].text += waiting
    return glyphs


def pieces_from_glyphs(glyphs: list[Piece], right_to_left: bool, walls: Sequence[Rule] = ()) -> list[Piece]:
    """In reading order within each piece. A wide gap, an upright line or a change of size starts another."""
    pieces = []
    for row in rows_of(glyphs):
        middle = row[0].baseline - row[0].size / 3
        crossed = sorted(wall.at for wall in walls if wall.start < middle < wall.end)
        for glyph in row if crossed else ():
            glyph.compartment = bisect_left(crossed, (glyph.left + glyph.right) / 2)
        if not RIGHT_TO_LEFT.search("".join([glyph.text for glyph in row])):
            row.sort(key=attrgetter("order"))  # Text that overlaps other text must not be shuffled into it.
        runs = _runs(row)
        for run in runs[::-1] if right_to_left else runs:
            text = _logical_text([glyph.text for glyph in run], right_to_left)
            bold = all(glyph.bold for glyph in run)
            pieces.append(replace(run[0], text=text, right=run[-1].right, bold=bold, starts_bold=bold, ends_bold=bold))
    return pieces


def _runs(row: list[Piece]) -> list[list[Piece]]:
    runs: list[list[Piece]] = []
    spaced = False
    for glyph in row:
        if glyph.text.isspace():
            spaced = True
            continue
        last = runs[-1][-1] if runs else None
        gap = (glyph.left - last.right) / glyph.size if last else 0
        if (
            not last
            or not -0.6 < gap < (1.1 if spaced else CELL_GAP)
            or _differ(glyph, last, spaced or abs(gap) > 0.06)
        ):
            runs.append([])
        # Word leaves stray spaces lying over the middle of Arabic words.
        elif gap > 0.18 or (spaced and (gap > 0.08 or not RIGHT_TO_LEFT.match(glyph.text))):
            runs[-1].append(replace(last, text=" "))
        runs[-1].append(glyph)
        spaced = False
    return runs


def _differ(glyph: Piece, last: Piece, is_apart: bool) -> bool:
    """A word that merely overflows its cell stays whole."""
    return (is_apart and glyph.compartment != last.compartment) or abs(glyph.size - last.size) > 0.13 * last.size


def _logical_text(shown: list[str], right_to_left: bool) -> str:
    """From glyphs as they stand left to right, undo what the bidirectional algorithm did."""
    if not RIGHT_TO_LEFT.search(text := "".join(shown)):
        if right_to_left and (stop := re.match(r"[.:!](?=[^\W\d])", text)):
            return text[1:] + stop[0]
        return text
    kinds = "".join(map(_kind, shown))
    if _runs_leftward(kinds, text, on_such_a_page=right_to_left):
        return _turned(shown)
    inside = {index for run in _RIGHT_TO_LEFT_RUN.finditer(kinds) for index in range(*run.span())}
    parts = groupby(enumerate(shown), key=lambda each: each[0] in inside)
    return "".join((_turned if turn else "".join)([glyph for _, glyph in part]) for turn, part in parts)


def _runs_leftward(kinds: str, text: str, *, on_such_a_page: bool) -> bool:
    """As its page does, unless it both starts in the other script and is mostly in it, as in a bilingual contract."""
    leftward, rightward = kinds.count("R"), kinds.count("L")
    if on_such_a_page:
        return not (kinds[0] == "L" and rightward > 2 * leftward and kinds[-1] != "R")
    follows_label = kinds[0] == "L" and ": " in RIGHT_TO_LEFT.split(text, maxsplit=1)[0]
    return kinds[-1] == "R" and leftward > 2 * rightward and not follows_label


def _turned(shown: list[str]) -> str:
    glyphs = list(shown)
    for run in _LEFT_TO_RIGHT_RUN.finditer("".join(map(_kind, shown))):
        glyphs[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    text = "".join(reversed(glyphs))
    # Some producers name a bracket by its shape, and others by its meaning.
    return text.translate(_MIRRORED) if re.search(r"(?:^|\s)[)\]]\w|\w[(\[](?:$|[\s.,،])", text) else text


def _kind(glyph: str) -> str:
    """Right-to-left, left-to-right, digit, separator within a number, or neutral."""
    kinds = {"R": "R", "AL": "R", "L": "L", "EN": "D", "AN": "D", "ET": "D", "CS": "S", "ES": "S"}
    return kinds.get(unicodedata.bidirectional(glyph[0]), "N")
