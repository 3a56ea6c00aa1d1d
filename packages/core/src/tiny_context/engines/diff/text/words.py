"""A document as a run of words, in which line breaks, page breaks and clause numbers play no part."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from tiny_context.engines.diff.text.labels import clause_labels
from tiny_context.formats import Format, Layout
from tiny_context.model.document import Document, Span
from tiny_context.model.locator import Locator

_UNSPACED = "\u2e80-\u2fff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff20"
_CLOSING = r""".,;:!?)\]"”’'»«“‘"""
_BLANK = r"\s\u200b\ufeff"
WORD = re.compile(rf"""[^{_BLANK}{_UNSPACED}{_CLOSING}|(\[„‟‚‛][^{_BLANK}{_UNSPACED}|]*(?<![{_CLOSING}])|[^{_BLANK}]""")
"""A word without the punctuation around it, one mark, or one character of a script that has no spaces."""
STRAIGHT_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»", '"') | dict.fromkeys("‘’‚‛", "'"))
_SAME_LETTERS = STRAIGHT_QUOTES | str.maketrans(
    {"\u00ad": "", "\u2010": "-", "\u2011": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_SENTENCE_END = re.compile(r"""[.!?]["”’')]*\s+(?![a-z])|[。！？]""")
_OPENS_BLOCK = re.compile(r"\s*(?:[-*+•◦▪>|]\s|#{1,6} |```|\(?\w{1,3}(?:\.\d+)*[.)]\s)")
FENCED = re.compile(r"^[ ]*(```|~~~).*\n((?:.*\n)*?)(?:[ ]*\1|\Z)", re.MULTILINE)
_INLINE_MARKUP = re.compile(r"<[^<>]*>|[*_`\\\[\]]")
_SHORTEST_WRAPPED_LINE = 30
_LABEL_KEY = 0


class Words:
    def __init__(
        self, document: Document, its_format: Format, skipped: Sequence[Span] = (), markup: Sequence[Span] = ()
    ) -> None:
        """`markup` is skipped too, but remembered."""
        self.document = document
        self.format = its_format
        self.starts, self.ends = array("q"), array("q")
        self.keys = array("q")
        """Equal for equal words, and for all labels."""
        self.labels: list[int] = []
        self._skipped = sorted([*document.furniture, *skipped, *markup])
        self._read()
        self.markup: dict[int, str] = {}
        """By the word that it comes before."""
        for start, end in markup:
            at = bisect_left(self.starts, start)
            self.markup[at] = self.markup.get(at, "") + document.text[start:end].strip()

    def _read(self) -> None:
        labels = clause_labels(self.document)
        whole = [(span, _LABEL_KEY) for span in labels] + list(self._indents())
        position = 0
        stops: list[tuple[Span, int | None]] = [*whole, *((span, None) for span in self._skipped)]
        for (start, end), key in sorted(stops, key=lambda stop: (stop[0].start, -stop[0].end)):
            if start >= position:
                self._read_words(position, start)
                if key is not None:
                    self.labels += [len(self.keys)] if key == _LABEL_KEY else []
                    self.starts.append(start)
                    self.ends.append(end)
                    self.keys.append(key)
            position = max(position, end)
        self._read_words(position, len(self.document.text))

    def _read_words(self, start: int, end: int) -> None:
        for match in WORD.finditer(self.document.text, start, end):
            word = match[0]
            self.starts.append(match.start())
            self.ends.append(match.end())
            self.keys.append(hash(word if word.isascii() else plain_letters(word)))

    def _indents(self) -> Iterator[tuple[Span, int]]:
        """In a block of code, indentation counts as a word."""
        for block in FENCED.finditer(self.document.text) if self.format.has_markup else ():
            for indent in re.compile(r"(?m)^[ \t]+(?=\S)").finditer(self.document.text, *block.span(2)):
                yield Span(*indent.span()), hash(indent[0])

    def __len__(self) -> int:
        return len(self.keys)

    def word(self, index: int) -> str:
        return self.document.text[self.starts[index] : self.ends[index]]

    def word_at(self, offset: int) -> int | None:
        at = bisect_right(self.starts, offset) - 1
        return at if at >= 0 and offset < self.ends[at] else None

    def space_before(self, index: int) -> str:
        """Nothing, a space or a line break."""
        if not 0 < index < len(self):
            return ""
        between = self.document.text[self.ends[index - 1] : self.starts[index]]
        if len(between) > 1 or not between.isspace():
            between = _INLINE_MARKUP.sub("", between)
        return "\n" if "\n" in between else (" " if between[:1].isspace() and not between.endswith(")") else "")

    def text(self, words: range, *, without_labels: bool = False) -> str:
        """As written, with a line break only between paragraphs."""
        paragraphs = set(between(self.paragraph_starts, words.start + 1, words.stop))
        spaces = ("\n" if index in paragraphs else (" " if self.space_before(index) else "") for index in words[1:])
        shown = ("•" if without_labels and self.keys[index] == _LABEL_KEY else self.word(index) for index in words)
        return "".join(space + word for space, word in zip(["", *spaces], shown, strict=False))

    def span(self, words: range) -> Span:
        if words:
            return Span(self.starts[words.start], self.ends[words.stop - 1])
        offset = self.starts[min(words.start, len(self) - 1)] if len(self) else 0
        return Span(offset, offset)

    def locate(self, words: range) -> Locator:
        return self.document.locate(*self.span(words))

    def heading(self, words: range) -> str:
        return self.document.heading_path(self.span(words).start)

    def _first_words(self, offsets: Iterator[int]) -> list[int]:
        return sorted({0, len(self), *(bisect_left(self.starts, offset) for offset in offsets)})

    @cached_property
    def section_starts(self) -> list[int]:
        return self._first_words(heading.start for heading in self.document.headings)

    @cached_property
    def paragraph_starts(self) -> list[int]:
        """The first word of each paragraph, and the end of the text."""
        return sorted({*self._first_words(self._paragraph_offsets()), *self.section_starts})

    def _paragraph_offsets(self) -> Iterator[int]:
        wraps = self.format.layout is Layout.WRAPPED or self.format.is_printed
        offset, previous = 0, ""
        for line in self.document.text.split("\n"):
            ended = len(previous) < max(_SHORTEST_WRAPPED_LINE, 0.6 * min(len(line), 100))
            if not wraps or ended or previous.rstrip().endswith((".", "!", "?", "。")) or _OPENS_BLOCK.match(line):
                yield offset
            offset, previous = offset + len(line) + 1, line

    @cached_property
    def sentence_starts(self) -> list[int]:
        """The first word of each sentence, and the end of the text."""
        starts = self._first_words(match.end() for match in _SENTENCE_END.finditer(self.document.text))
        after_labels = {label + 1 for label in self.labels}
        return sorted(set(starts) - after_labels | set(self.paragraph_starts))


def plain_letters(text: str) -> str:
    """Without the ligatures, soft hyphens, split accents and curly quotes that typesetting brings."""
    return unicodedata.normalize("NFC", text.translate(_SAME_LETTERS))


def between(positions: list[int], start: int, stop: int) -> list[int]:
    return positions[bisect_left(positions, start) : bisect_left(positions, stop)]


def enclosing(starts: list[int], index: int) -> range:
    """The paragraph or sentence that holds a word."""
    at = min(bisect_right(starts, index), len(starts) - 1)
    return range(starts[max(at - 1, 0)], starts[at])
