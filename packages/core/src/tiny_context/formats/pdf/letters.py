"""Mending words whose letters are drawn apart: spaced-out headings, and accents that are glyphs of their own."""

import re
import unicodedata
from itertools import pairwise
from statistics import median
from typing import Any

from pymupdf import mupdf

from tiny_context.formats.pdf.layer import DELETED, characters_of, edges_of, text_of

_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_SPACED_LETTERS = re.compile(r" [^\W\d_] +[^\W\d_] +[^\W\d_](?!\S)")
_VOWEL = re.compile(r"(?i)[aeiouy]|[^\x00-\x7f]")


def mend_letters(spans: list[Any], lines: list[Any]) -> None:
    """In both the spans and the layer that `lines` belong to."""
    whole = "\n".join([span["text"] for span in spans])
    for at, span in enumerate(spans) if _ACCENT.search(whole) else ():
        if _ACCENT.search(span["text"]):
            near = slice(max(at - 1, 0), at + 2)
            rows = [list(characters_of(line)) for line in lines[near]]
            if _join_accents([character for row in rows for character in row]):
                for each, row in zip(spans[near], rows, strict=True):
                    each["text"] = text_of(row)
    if _SPACED_LETTERS.search(whole.replace("\n", " ")):
        for run in _runs(spans):
            text = " ".join([spans[at]["text"] for at in run])
            if _SPACED_LETTERS.search(text) and _is_spaced_out(text) and lines[run[0]].dir.x > 0.99:
                _close_up([spans[at] for at in run], [list(characters_of(lines[at])) for at in run])


def _runs(spans: list[Any]) -> list[list[int]]:
    """Each span by itself, but for letters that follow one another on a line with a span each."""
    runs = [[0]]
    for at, (before, span) in enumerate(pairwise(spans), 1):
        gap = span["bbox"]["x"] - before["bbox"]["x"] - before["bbox"]["w"]
        are_letters = len(before["text"].strip()) < 2 and len(span["text"].strip()) < 2
        if (
            are_letters
            and before["y"] == span["y"]
            and before["font"] == span["font"]
            and gap < span["font"]["size"] / 2
        ):
            runs[-1].append(at)
        else:
            runs.append([at])
    return runs


def _join_accents(characters: list[Any]) -> bool:
    """An accent belongs to the letter before or after it if it stands over or under that letter."""
    drawn = [at for at, each in enumerate(characters) if each.c not in (32, DELETED)]
    joined = False
    for first, second in pairwise(drawn):
        for accent, letter in (characters[first], characters[second]), (characters[second], characters[first]):
            if not (mark := _ACCENTS.get(text_of([accent]))):
                continue
            composed = unicodedata.normalize("NFC", text_of([letter]).replace("ı", "i") + mark)
            (left, right), middle = edges_of(letter), sum(edges_of(accent)) / 2
            is_over = left < middle < right and abs(accent.origin.y - letter.origin.y) < 0.5 * letter.size
            if is_over and len(composed) == 1 and composed.isalpha():
                letter.c, accent.c, joined = ord(composed), DELETED, True
                for between in characters[first + 1 : second]:
                    between.c = DELETED if between.flags & mupdf.FZ_STEXT_SYNTHETIC else between.c
    return joined


def _is_spaced_out(text: str) -> bool:
    """Rather than a row of options or of symbols, such as `A B C D` or `M T W T F`."""
    words = text.split()
    letters = "".join(filter(str.isalpha, text))
    is_series = all(ord(later) == ord(letter) + 1 for letter, later in pairwise(letters))
    has_vowels = 5 * len(_VOWEL.findall(letters)) >= len(letters)
    are_single = sum(len(word) == 1 and word.isalpha() for word in words) >= max(4, 0.6 * len(words))
    return are_single and has_vowels and not is_series and len(set(letters)) > 2 and max(map(len, words)) < 4


def _close_up(spans: list[Any], rows: list[list[Any]]) -> None:
    """Spaces stay only in the gaps that are wider than the usual one."""
    characters = [character for row in rows for character in row]
    drawn = [at for at, each in enumerate(characters) if each.c != 32]
    gaps = [edges_of(characters[b])[0] - edges_of(characters[a])[1] for a, b in pairwise(drawn)]
    widest = median(gaps) + 0.18 * characters[0].size
    for (first, second), gap in zip(pairwise(drawn), gaps, strict=True):
        for space in characters[first + 1 + (gap > widest) : second]:
            space.c = DELETED
    for span, row in zip(spans, rows, strict=True):
        span["text"] = text_of(row)
