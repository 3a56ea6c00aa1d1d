"""A spelt line checked against its ink, which shows where its phrases lie and what the model passed over.

The model is silent, and sure of itself, on letters that it doesn't know, so its own confidence is not enough.
"""

import re
import unicodedata
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from tiny_context.formats.ocr.networks import LINE_HEIGHT, Array, Character
from tiny_context.model.document import ILLEGIBLE, UNSURE

_LEAST_LEAD = 0.5
_LEAST_LEAD_IN_FIGURES = 0.8
"""A wrong digit can't be told from its context, as a wrong letter can."""
_GAP = 0.9
"""In ems: a wider one ends a phrase."""
_WIDEST_CHARACTER = 1.35
_NEAR = 0.5 * LINE_HEIGHT
_SQUARE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
_PLAIN_FIGURE = re.compile(r"[-−–+($€£]*[0-9.,]+\)?")
_TALL = re.compile(r"[^acegmnopqrsuvwxyz\W]|[()\[\]/$€£%?!&\"'“”‘’]")
_DESCENDS = re.compile(r"[gjpqyçąę()\[\]@]")


class Found(NamedTuple):
    """In the pixels of its line."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    weight: float
    """The width of its strokes."""


class _Word(NamedTuple):
    text: str
    is_sure: bool
    is_spaced: bool = True


def doubted_near(stains: list[tuple[float, float]], characters: list[Character]) -> list[Character]:
    """The model reads what is left of a stained figure with full confidence."""
    return [
        each._replace(lead=0) if any(left - _NEAR < each.x < right + _NEAR for left, right in stains) else each
        for each in characters
    ]


def phrases_in(line: Array, characters: list[Character], walls: list[float]) -> list[Found]:
    ink = _ink(line)
    if not ink.any():
        return []
    _, em = _type_of(ink, "".join(each.text for each in characters))
    columns = np.flatnonzero(ink.any(axis=0))
    is_wide = np.diff(columns) > _GAP * em
    for at in np.flatnonzero(is_wide):
        # Letters too faint to count as ink may have been read all the same.
        within = [each.text for each in characters if columns[at] + 0.2 * em < each.x < columns[at + 1] - 0.2 * em]
        is_wide[at] = not "".join(within).isalnum()
    ends = is_wide | (np.diff(np.searchsorted(walls, columns)) > 0)
    runs = np.split(columns, np.flatnonzero(ends) + 1)
    borders = [-np.inf, *((before[-1] + after[0]) / 2 for before, after in pairwise(runs)), np.inf]
    found = []
    for run, (start, end) in zip(runs, pairwise(borders), strict=True):
        left, right = int(run[0]), int(run[-1]) + 1
        own = [each._replace(x=each.x - left) for each in characters if start <= each.x < end]
        if text := _marked(_words(own, ink[:, left:right], em)):
            baseline, size = _type_of(ink[:, left:right], "".join(each.text for each in own))
            size = size if any(each.text.isalnum() for each in own) else em
            found.append(Found(text, left, right, baseline, size, _weight(line[:, left:right])))
    return found


def _ink(line: Array) -> Array:
    """Light or dark, without underlines or the tips of the lines above and below."""
    _, light = cv2.threshold(line, 0, 1, cv2.THRESH_OTSU)
    ink = 1 - light if light.mean() > 0.5 else light
    _, marks, found, _ = cv2.connectedComponentsWithStats(ink)
    top, width, height = found[:, cv2.CC_STAT_TOP], found[:, cv2.CC_STAT_WIDTH], found[:, cv2.CC_STAT_HEIGHT]
    rows = line.shape[0]
    is_kept = (top + height > 0.22 * rows) & (top < 0.82 * rows) & ((width < 2 * rows) | (height > 0.25 * rows))
    # The paper around a band of colour has the tone of the band's letters.
    is_kept &= (width < max(0.95 * line.shape[1], 2 * rows)) | ((top > 0) & (top + height < rows))
    is_kept[0] = False
    return np.asarray(is_kept[marks])


def _type_of(ink: Array, text: str) -> tuple[float, float]:
    """The baseline and the size, from how far these letters usually reach above and below it."""
    rows = np.flatnonzero(ink.any(axis=1))
    above = 0.73 if _TALL.search(text) or not text.strip() else 0.52
    below = 0.21 if _DESCENDS.search(text) else 0.13 if "," in text or ";" in text else 0
    above, below = (0.83, 0.1) if _SQUARE.search(text) else (above, below)
    size = float(rows[-1] + 1 - rows[0]) / (above + below)
    return float(rows[-1] + 1 - below * size), size


def _weight(line: Array) -> float:
    """Twice the area of the ink over the length of its edges."""
    depth = np.abs(line - np.median(line))
    return float(2 * depth.sum() / max(np.abs(np.diff(depth, axis=0)).sum() + np.abs(np.diff(depth, axis=1)).sum(), 1))


def _words(characters: list[Character], ink: Array, em: float) -> list[_Word]:
    """With ILLEGIBLE wherever there is more ink than the characters on either side account for."""
    heights = ink.shape[0] - ink.argmax(axis=0) - ink[::-1].argmax(axis=0)
    is_lettered = cv2.dilate((ink.any(axis=0) & (heights > 0.3 * em)).astype(np.uint8), np.ones((3, 1), np.uint8))
    lettered = np.append(0, np.cumsum(is_lettered))

    def is_passed_over(start: float, end: float, ems: float) -> bool:
        first, last = np.clip([round(start), round(end)], 0, len(lettered) - 1)
        return bool(lettered[last] - lettered[first] > ems * em)

    marks = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False)).reshape(-1, 2).mean(axis=1)
    shown = [(at, each) for at, each in enumerate(characters) if not each.text.isspace()]
    if not shown:
        return [_Word(ILLEGIBLE, False)] if is_passed_over(0, len(lettered), 0.5) else []
    words = [_Word(ILLEGIBLE, False)] if is_passed_over(0, shown[0][1].x, _WIDEST_CHARACTER * 0.7) else []
    word, is_spaced = [shown[0][1]], True
    for (place, before), (at, character) in pairwise(shown):
        is_gap = is_passed_over(before.x, character.x, _WIDEST_CHARACTER)
        if is_gap or at > place + 1 or _SQUARE.search(before.text + character.text):
            words += [_judged(word, is_spaced, marks, em), *([_Word(ILLEGIBLE, False)] if is_gap else [])]
            word, is_spaced = [], is_gap or at > place + 1
        word.append(character)
    words.append(_judged(word, is_spaced, marks, em))
    if is_passed_over(shown[-1][1].x, len(lettered), _WIDEST_CHARACTER * 0.7):
        words.append(_Word(ILLEGIBLE, False))
    return words


def _judged(characters: list[Character], is_spaced: bool, marks: Array, em: float) -> _Word:
    """Doubt about a quotation mark or a dash leaves a word as it is. In a figure, every sign counts.

    `marks` has the middle of each separate mark of ink. More marks than characters betray a dropped digit or point.
    """
    text = unicodedata.normalize("NFC", "".join(each.text for each in characters))
    if any(map(str.isdigit, text)):
        leads = [each.lead for each in characters if each.text not in "“”‘’\"'"]
        found = np.count_nonzero((marks > characters[0].x - 0.4 * em) & (marks < characters[-1].x + 0.4 * em))
        is_whole = found <= len(text) or not _PLAIN_FIGURE.fullmatch(text)
        return _Word(text, bool(is_whole) and min(leads) >= _LEAST_LEAD_IN_FIGURES, is_spaced)
    return _Word(text, all(each.lead >= _LEAST_LEAD for each in characters if each.text.isalpha()), is_spaced)


def _marked(words: list[_Word]) -> str:
    """What stands beside something illegible may be only part of a word."""
    gaps = {at for at, word in enumerate(words) if word.text == ILLEGIBLE}
    kept = [
        word._replace(is_sure=False) if gaps & {at - 1, at + 1} else word
        for at, word in enumerate(words)
        if any(map(str.isalnum, word.text)) or not gaps & {at - 1, at + 1}
    ]
    text = ""
    for (is_gap, is_sure), group in groupby(kept, key=lambda word: (word.text == ILLEGIBLE, word.is_sure)):
        first, *others = group
        run = first.text + "".join(f" {word.text}" if word.is_spaced else word.text for word in others)
        text += (" " if first.is_spaced else "") + (ILLEGIBLE if is_gap else run if is_sure else f"{UNSURE}{run}]")
    return text.strip()
