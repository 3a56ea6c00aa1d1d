"""Gaps between two runs of words that come from wrapping or typesetting, and are no change of wording."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tiny_context.engines.diff.alignment import Gap
from tiny_context.engines.diff.text.running_lines import letters_of
from tiny_context.engines.diff.text.words import Words, plain_letters
from tiny_context.model.document import CELL_SEPARATOR

_LONGEST_BROKEN_WORDS = 24
_HYPHEN = r"(?<=[^\W\d])-\s?(?=[^\W\d])"
_FROM_WRAPPING = re.compile(rf"{_HYPHEN}|(?<!\d)\n|\n(?!\d)")
_FROM_PRINTING = re.compile(rf"{_HYPHEN}|(?<!\d)\s|\s(?!\d)|\[?\^|(?<=\w)\]")
"""A PDF has no spaces of its own, only distances; and a note's marker is just a raised number there."""
_SHORTEST_REPEAT = 8


def without_typesetting(old: Words, new: Words, gaps: list[Gap]) -> list[Gap]:
    gaps = [gap for gap in gaps if not _has_same_letters(old, new, gap)]
    if new.format.is_printed and not old.format.is_printed:
        return _without_wrapped_rows(old, new, gaps)
    if old.format.is_printed and not new.format.is_printed:
        return _flipped(_without_wrapped_rows(new, old, _flipped(gaps)))
    return gaps


def _flipped(gaps: list[Gap]) -> list[Gap]:
    return [Gap(*gap[2:], *gap[:2]) for gap in gaps]


def _has_same_letters(old: Words, new: Words, gap: Gap) -> bool:
    if not gap.old or not gap.new or len(gap.old) + len(gap.new) > _LONGEST_BROKEN_WORDS:
        return False
    before, after = _as_laid_out(old, gap.old), _as_laid_out(new, gap.new)
    if before.split() == after.split():
        return True
    if old.format.is_printed or new.format.is_printed:
        return _FROM_PRINTING.sub("", before) == _FROM_PRINTING.sub("", after)
    return "\n" in before + after and _FROM_WRAPPING.sub("", before) == _FROM_WRAPPING.sub("", after)


def _as_laid_out(side: Words, words: range) -> str:
    return plain_letters(side.word(words[0]) + "".join(side.space_before(i) + side.word(i) for i in words[1:]))


def _without_wrapped_rows(source: Words, printed: Words, gaps: list[Gap]) -> list[Gap]:
    """On a page, the lines of a row's cells interleave. Each cell keeps its order, and the cells start in theirs."""
    starts, ends = [gap.old_start for gap in gaps], [gap.old_end for gap in gaps]
    excused: set[int] = set()
    for edges in _cell_edges(source):
        first, stop = bisect_left(starts, edges[0]), bisect_right(ends, edges[-1])
        if first >= stop:
            continue
        whole = gaps[first].through(gaps[stop - 1])
        on_page = printed.keys[
            max(whole.new_start - (whole.old_start - edges[0]), 0) : whole.new_end + edges[-1] - whole.old_end
        ]
        cells = [source.keys[start:end] for start, end in pairwise(edges) if start < end]
        in_order = all(_is_subsequence(words, on_page) for words in [*cells, [cell[0] for cell in cells]])
        if in_order and Counter(on_page) == Counter(source.keys[edges[0] : edges[-1]]):
            excused.update(range(first, stop))
    return [gap for index, gap in enumerate(gaps) if index not in excused]


def _cell_edges(side: Words) -> Iterator[list[int]]:
    """For each table row: the first word of each cell, and the end of the row."""
    text = side.document.text
    for start, _, end in side.document.tables:
        for row in re.compile(".+").finditer(text, start, end):
            inner = (edge.start() for edge in re.compile(re.escape(CELL_SEPARATOR)).finditer(text, *row.span()))
            yield [bisect_left(side.starts, offset) for offset in (row.start(), *inner, row.end())]


def _is_subsequence(words: Sequence[int], among: Sequence[int]) -> bool:
    remaining = iter(among)
    return all(word in remaining for word in words)


class Repeats:
    """Whole lines that another format has as furniture, or as a table's header, which a page break repeats."""

    def __init__(self, side: Words, other: Words, furniture_letters: str) -> None:
        self._side, self._letters = side, furniture_letters
        text, tables = other.document.text, other.document.tables if side.format.is_printed else []
        self._headers = {re.sub(r"[\s|]", "", text[start:end]) for start, end, _ in tables}

    def __contains__(self, words: range) -> bool:
        side = self._side
        is_whole_lines = all(
            edge in (0, len(side)) or side.space_before(edge) == "\n" for edge in (words.start, words.stop)
        )
        if not words or not is_whole_lines:
            return False
        text = _as_laid_out(side, words)
        lines = [letters_of(line) for line in text.split("\n")]
        is_listed = len("".join(lines)) >= _SHORTEST_REPEAT and all(line in self._letters for line in lines)
        return is_listed or re.sub(r"\s", "", text) in self._headers
