"""The words that tracked changes delete, as text to search, and how a match among them is quoted.

Their offsets follow on from the end of the document's own text, so no excerpt of live text can run into them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from tiny_context.formats import Layout
from tiny_context.model.document import Document, Span
from tiny_context.model.redlines import ADDITIONS, REMARKS, REMOVALS, Edit, Redline, Segment, redline_text
from tiny_context.reply.phrases import clip
from tiny_context.search.passages import PASSAGE_CHARACTERS, Passage, cut, units_of

_WORD = re.compile(r"(?:[^\W\u2e80-\u9fff]|(?<=\d)[.,](?=\d))+")


class _Deletion(NamedTuple):
    start: int
    """In the searched text."""
    block: int
    span: Span
    """In the block's former text."""


class Quoted(NamedTuple):
    block: int
    text: str
    """With its changes marked."""
    versions: tuple[str, str]
    """Unmarked, before and after the changes."""
    covered: Span
    """The searched text that it shows."""


class Deletions:
    def __init__(self, document: Document) -> None:
        self._document, self.start = document, len(document.text)
        self._deletions: list[_Deletion] = []
        self._blocks: dict[int, Span] = {}
        texts, end = [], self.start
        for number, redline in document.redlines.items():
            former, first = _text_without(redline, ADDITIONS), end
            for span in _deleted_words(redline, former):
                self._deletions.append(_Deletion(end, number, span))
                texts.append(former[slice(*span)] + "\n")
                end += len(texts[-1])
                self._blocks[number] = Span(first, end)
        self.text = "".join(texts)

    def text_at(self, span: Span) -> str:
        return self.text[span.start - self.start : span.end - self.start]

    def passages(self) -> Iterator[Passage]:
        for first, last in self._blocks.values():
            for start, end in cut(self.text, Span(first - self.start, last - self.start), Layout.PARAGRAPHS):
                yield Passage(self.start + start, self.text[start:end])

    def _index_at(self, offset: int) -> int:
        return bisect_right(self._deletions, offset, key=lambda each: each.start) - 1

    def block_at(self, offset: int) -> int:
        return self._deletions[self._index_at(offset)].block

    def quote(self, match: Span) -> Quoted:
        """The sentence in which the words stood."""
        at = self._index_at(match.start)
        origin, block, span = self._deletions[at]
        redline = self._document.redlines[block]
        start = span.start + match.start - origin
        low, high = _sentence(
            _text_without(redline, ADDITIONS), Span(start, min(start + match.end - match.start, span.end))
        )
        shown = list(_between(redline, low, high))
        inside = [
            each for each in self._deletions if each.block == block and each.span.start < high and low < each.span.end
        ]
        first, last = (inside[0], inside[-1]) if inside else (self._deletions[at],) * 2
        covered = Span(
            first.start + max(low - first.span.start, 0), last.start + min(high, last.span.end) - last.span.start
        )
        versions = _text_without(shown, ADDITIONS), _text_without(shown, REMOVALS)
        return Quoted(block, redline_text(shown), versions, covered)


def _text_without(redline: Redline, edits: tuple[Edit, ...]) -> str:
    return "".join(each.text for each in redline if each.edit not in edits + REMARKS)


def _deleted_words(redline: Redline, former: str) -> list[Span]:
    """Whole words, since changing 30 to 35 may delete only the 0. Moved text is found where it went."""
    spans: list[Span] = []
    words: list[tuple[int, int]] = []
    position = 0
    for segment in (each for each in redline if each.edit not in ADDITIONS + REMARKS):
        start, end = position, (position := position + len(segment.text))
        if segment.edit is not Edit.DELETED or not segment.text.strip():
            continue
        words = words or [(0, 0), *(word.span() for word in _WORD.finditer(former))]
        first, last = (words[bisect_right(words, (edge, len(former))) - 1] for edge in (start, end - 1))
        start, end = first[0] if start < first[1] else start, max(end, last[1])
        if spans and not former[spans[-1].end : start].strip(" |"):
            start = spans.pop().start
        spans.append(Span(start, end))
    return spans


def _sentence(text: str, match: Span) -> Span:
    touched = [unit for unit in units_of(text, Layout.PARAGRAPHS) if unit.start < match.end and match.start < unit.end]
    start, end = (touched[0].start, touched[-1].end) if touched else match
    if end - start <= PASSAGE_CHARACTERS:
        return Span(start, end)
    margin = PASSAGE_CHARACTERS // 3
    last = min(match.end, match.start + PASSAGE_CHARACTERS)
    before, after = (
        text.rfind(" ", max(match.start - 2 * margin, 0), max(match.start - margin, 0)),
        text.find(" ", last + margin, last + 2 * margin),
    )
    return Span(max(start, before + 1 or match.start - margin), min(end, after if after > 0 else last + margin))


def _between(redline: Redline, low: int, high: int) -> Iterator[Segment]:
    """The segments in a span of the former text, with what was inserted there."""
    position = 0
    for segment in redline:
        if segment.edit in ADDITIONS:
            if low <= position <= high:
                yield segment.saying(clip(segment.text, PASSAGE_CHARACTERS))
        elif segment.edit not in REMARKS:
            yield segment.saying(segment.text[max(low - position, 0) : max(high - position, 0)])
            position += len(segment.text)
