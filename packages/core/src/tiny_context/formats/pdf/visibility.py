"""Setting apart the text that a page hides, and watermarks.

Colours and the order of drawing say which words may be hidden. Clipping and blending can overrule both, so the page
is rendered to confirm it. Text over or under a picture is left alone, since that is how a scan carries its words.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import compress, groupby
from typing import Any

import pymupdf
from pymupdf import mupdf

from tiny_context.formats.pdf.layer import PRECISION, Shape, characters_of, edges_of, text_of

BLACKED_OUT = "█"

_WHITE = 0xFFFFFFFF
_ALIKE = 12
"""Of 255, in each channel."""
_THICKEST_LINE = 3
_LEAST_WATERMARK = 20 * PRECISION
_DARK = 200
"""The three channels together."""
_ZOOM = 1.5


def set_apart(
    page: pymupdf.Page, spans: list[Any], lines: list[Any], shapes: list[Shape]
) -> tuple[list[Any], list[str]]:
    """The spans that show, and a line for each run of other text. That text is blanked in the layer too."""
    sheet = _Sheet(page, spans, lines, shapes)
    parts = {at: found for at in sheet.suspects() if (found := sheet.hidden_parts(at))}
    watermarks = [at for at in _watermarks(spans, sheet.colours) if at not in parts]
    if not parts and not watermarks:
        return spans, []
    kept: list[Any] = []
    hidden: list[str] = []
    for at, span in enumerate(spans):
        if at in parts:
            words = " ".join(text_of(run) for run, is_hidden, _ in parts[at] if is_hidden)
            if not sheet.is_drawn_again(at, words):
                hidden += [f"{hidden.pop()} {words}" if hidden and at - 1 in parts else words]
            kept += _shown_parts(span, parts[at])
        elif at in watermarks:
            _blank(list(characters_of(lines[at])))
        else:
            kept.append(span)
    said = [f"[hidden: {' '.join(text.split())}]" for text in hidden if any(map(str.isalnum, text))]
    return kept, said + [f"[Watermark: {spans[at]['text'].strip()}]" for at in watermarks]


_Run = tuple[list[Any], bool, bool]
"""Characters, whether they are hidden, and whether by something dark."""


def _shown_parts(span: Any, runs: list[_Run]) -> Iterator[Any]:
    for characters, is_hidden, is_dark in runs:
        if is_dark or not is_hidden:
            left, right = edges_of(characters[0])[0] * PRECISION, edges_of(characters[-1])[1] * PRECISION
            text = BLACKED_OUT + (" " if characters[-1].c == 32 else "") if is_hidden else text_of(characters)
            yield span | {"text": text, "x": left, "bbox": span["bbox"] | {"x": left, "w": right - left}}
        if is_hidden:
            _blank(characters)


def _blank(characters: list[Any]) -> None:
    for character in characters:
        character.c = 32


def _channels(argb: int) -> tuple[int, ...]:
    return tuple((argb & 0xFFFFFF).to_bytes(3))


def _are_alike(colour: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return all(abs(a - b) <= _ALIKE for a, b in zip(colour, other, strict=True))


def _opacity(argb: int) -> int:
    return argb >> 24 & 0xFF


def _watermarks(spans: list[Any], colours: list[int]) -> Iterator[int]:
    """Large, pale words that lie across several lines of smaller text."""
    for at, span in enumerate(spans):
        size, box = span["font"]["size"], span["bbox"]
        if size < _LEAST_WATERMARK or len(span["text"].strip()) < 3 or box["h"] > 2 * size:
            continue
        if sum(_channels(colours[at])) > 400 or _opacity(colours[at]) < 180:
            level = [e for e in spans if span["y"] - 0.8 * size < e["y"] < span["y"] + 0.2 * size and e["text"].strip()]
            small = [each for each in level if each["font"]["size"] < size / 2]
            starts_before = any(each["x"] < box["x"] + box["w"] / 2 for each in small)
            ends_after = any(each["x"] + each["bbox"]["w"] > box["x"] + box["w"] / 2 for each in small)
            if starts_before and ends_after and len({each["y"] // PRECISION for each in small}) > 1:
                yield at


class _Sheet:
    def __init__(self, page: pymupdf.Page, spans: list[Any], lines: list[Any], shapes: list[Shape]) -> None:
        self._page, self._spans, self._lines = page, spans, lines
        self.colours: list[int] = [last.argb if (last := line.last_char) else 0 for line in lines]
        areas = [e for e in shapes if not e.is_stroked and e.right - e.left > _THICKEST_LINE < e.bottom - e.top]
        self._under: dict[int, Shape] = {}
        self._over: dict[int, list[Shape]] = {}
        self._partly_lost: set[int] = set()
        """Spans that run across an area of their own colour."""
        self._place([*areas, *_painted_annotations(page, len(spans))])

    def _place(self, areas: list[Shape]) -> None:
        """Find, for each span, the last area that lies under its middle, and the opaque ones that lie over it."""
        if not areas:
            return
        heights = sorted(((e["y"] - 0.3 * e["font"]["size"]) / PRECISION, at) for at, e in enumerate(self._spans))
        for area in areas:
            left, right = area.left * PRECISION, area.right * PRECISION
            for _, at in heights[bisect_left(heights, (area.top,)) : bisect_left(heights, (area.bottom,))]:
                box = self._spans[at]["bbox"]
                if area.spans_before <= at:
                    if left <= box["x"] + box["w"] / 2 <= right:
                        self._under[at] = area
                    elif area.argb and 0 < left - box["x"] < box["w"] and self._blends(self.colours[at], area.argb):
                        self._partly_lost.add(at)
                elif left < box["x"] + box["w"] and box["x"] < right:
                    if area.argb is None:
                        self._under.setdefault(at, area)
                    elif _opacity(area.argb) == 0xFF:
                        self._over.setdefault(at, []).append(area)

    def suspects(self) -> list[int]:
        faint = {colour for colour in set(self.colours) if self._blends(colour, _WHITE)}
        found = set(self._over) | {
            at for at, each in enumerate(self.colours) if each in faint and at not in self._under
        }
        pairs = {(self.colours[at], area.argb) for at, area in self._under.items() if area.argb is not None}
        alike = {pair for pair in pairs if self._blends(*pair) or (pair[0] in faint and _opacity(pair[1]) < 0xFF)}
        found |= self._partly_lost
        found |= {at for at, area in self._under.items() if (self.colours[at], area.argb) in alike}
        return sorted(at for at in found if self._spans[at]["text"].strip() and self._lines[at].dir.x > 0.99)

    @staticmethod
    def _blends(colour: int, ground: int) -> bool:
        return _opacity(colour) < _ALIKE or _are_alike(_channels(colour), _channels(ground))

    def hidden_parts(self, at: int) -> list[_Run]:
        """A span in runs. Empty if all of it shows."""
        covers = self._over.get(at, [])

        def part_of(character: Any) -> tuple[bool, bool]:
            middle = sum(edges_of(character)) / 2
            return character.c == 32, any(each.left < middle < each.right for each in covers)

        words = [(list(group), *kind) for kind, group in groupby(characters_of(self._lines[at]), part_of)]
        grounds = [
            None if is_space else self._hiding_colour(at, word, is_covered=is_covered)
            for word, is_space, is_covered in words
        ]
        # A full stop or a dash is too small to judge, so what hides one word hides all that it covers.
        judged = [is_covered and any(map(str.isalnum, text_of(word))) for word, _, is_covered in words]
        cover = next(filter(None, compress(grounds, judged)), None)
        runs: list[_Run] = []
        for ground, (word, is_space, is_covered) in zip(grounds, words, strict=True):
            ground = cover if is_covered else ground
            state = runs[-1][1:] if is_space and runs else (ground is not None, sum(ground or (_DARK,)) < _DARK)
            if runs and runs[-1][1:] == state:
                runs[-1][0].extend(word)
            else:
                runs.append((word, *state))
        return runs if any(is_hidden for _, is_hidden, _ in runs) else []

    def _hiding_colour(self, at: int, word: list[Any], *, is_covered: bool) -> tuple[int, ...] | None:
        """What the page shows in place of a word, if it doesn't show the word."""
        size, baseline = word[0].size, word[0].origin.y
        box = pymupdf.Rect(edges_of(word[0])[0], baseline - 0.7 * size, edges_of(word[-1])[1], baseline + 0.1 * size)
        replacement = self._written_over(at, box) if is_covered else ""
        if replacement and text_of(word) in replacement:
            return _channels(_WHITE)
        inner = (pymupdf.Rect(box.x0 + 0.5, box.y0 + 0.5, box.x1 - 0.5, box.y1) * _ZOOM).irect & self._picture.irect
        if inner.is_empty or not any(map(str.isalnum, self._spans[at]["text"])):
            return None
        share, pixel = self._picture.color_topusage(inner)
        ground = tuple(pixel)
        if share > 0.97 and any(map(str.isalnum, text_of(word))):
            return ground
        if replacement and share > 0.3 and any(_are_alike(ground, _channels(e.argb or 0)) for e in self._over[at]):
            return _channels(_WHITE)
        is_painted = _opacity(self.colours[at]) == 0xFF and not (is_covered or word[0].flags & mupdf.FZ_STEXT_STROKED)
        return ground if is_painted and share > 0.6 and _are_alike(ground, _channels(self.colours[at])) else None

    def is_drawn_again(self, at: int, words: str) -> bool:
        """Some producers draw a cell's text, paint over it and draw it again."""
        span = self._spans[at]
        later = [
            each["text"] for each in self._spans[at + 1 :] if abs(each["y"] - span["y"]) < span["font"]["size"] / 2
        ]
        again = "".join("".join(later).split())
        return at in self._over and all(word in again for word in words.split())

    def _written_over(self, at: int, box: pymupdf.Rect) -> str:
        """The words that were written on what covers a word."""
        later = self._spans[min(each.spans_before for each in self._over[at]) :]
        left, top, right, bottom = box * PRECISION
        return "".join(
            each["text"].strip()
            for each in later
            if each["x"] < right - PRECISION and left + PRECISION < each["x"] + each["bbox"]["w"]
            if abs(each["y"] - bottom) < (bottom - top) / 2 and each["font"]["size"] < 2 * (bottom - top)
        )

    @cached_property
    def _picture(self) -> pymupdf.Pixmap:
        return self._page.get_pixmap(matrix=pymupdf.Matrix(_ZOOM, _ZOOM))


def _painted_annotations(page: pymupdf.Page, spans: int) -> Iterator[Shape]:
    """People black words out with a box or a highlighter, which lies over all of the page's own text."""
    if not mupdf.pdf_first_annot(mupdf.pdf_page_from_fz_page(page.this)).m_internal:
        return
    for annotation in page.annots([mupdf.PDF_ANNOT_SQUARE, mupdf.PDF_ANNOT_HIGHLIGHT]):
        is_box = annotation.type[0] == mupdf.PDF_ANNOT_SQUARE
        colour = annotation.colors["fill" if is_box else "stroke"]
        if colour and (is_box or max(colour) < 0.1):
            rgb = int.from_bytes(bytes(round(255 * each) for each in (colour * 3)[:3]))
            box = annotation.rect * page.rotation_matrix
            yield Shape(box.x0, box.y0, box.x1, box.y1, spans, 0xFF000000 | rgb)
