"""Running headers, footers and tables of contents, which come and go with pagination."""

import re
from collections import defaultdict
from functools import cached_property

from tiny_context.model.document import Document, Span
from tiny_context.model.locator import Unit

PAGE_NUMBER = re.compile(r"(?i)\b(?:page|seite|página|pagina|slide) *\d+(?:-\d+)?(?: *(?:of|/|von|de|sur|di) *\d+)?")
_LEADER = re.compile(r"(?:\.{3}|…).*")
_ONLY_A_NUMBER = re.compile(r"(?i)[\W\d_]*|\W*[ivxlc]+\W*|\d+ of \d+")
_LINES_AT_AN_EDGE = 4
_SHORTEST_PIECE = 20


class RunningLines:
    def __init__(self, document: Document, margins: list[Span]) -> None:
        """`margins` are headers and footers that the file itself declares, where furniture may be a guess."""
        self._document = document
        self._margin_letters = letters_of("".join(document.text[start:end] for start, end in margins))
        self._by_shape: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """The lines that differ only in their numbers, each without an evident page number."""
        for start, end in document.furniture + margins:
            for line in filter(str.strip, document.text[start:end].split("\n")):
                self._by_shape[_shape(line)][" ".join(PAGE_NUMBER.sub("", _LEADER.sub("", line)).split())] = None

    @cached_property
    def letters(self) -> str:
        return letters_of("".join(self._by_shape))

    def missing_from(self, other: "RunningLines") -> list[str]:
        """Entries of a table of contents are left out, since the headings themselves are compared."""
        titles = {letters_of(heading.title) for heading in self._document.headings}
        elsewhere = " ".join(other._document.text.split()) if self._by_shape else ""
        missing = []
        for shape, lines in self._by_shape.items():
            counterparts = other._by_shape.get(shape, {})
            # Numbers in a line that has more or fewer versions than before are taken to count pages.
            if not counterparts or len(counterparts) == len(lines):
                worded = (
                    line for line in lines if not _ONLY_A_NUMBER.fullmatch(line) and letters_of(line) not in titles
                )
                missing += [line for line in worded if line not in counterparts and line not in elsewhere]
        return missing

    def found_in(self, other: Document) -> list[Span]:
        """Where these lines open or close a page of a document whose reader didn't recognise them."""
        if not self._by_shape or other.unit is not Unit.PAGES:
            return []
        headings = {heading.start for heading in other.headings}
        spans = []
        for index in range(len(other.starts)):
            lines = list(re.compile(".+").finditer(other.text, *other.block_span(index)))
            for edge in (lines[:_LINES_AT_AN_EDGE], lines[: -_LINES_AT_AN_EDGE - 1 : -1]):
                seen = set()
                for line in edge:
                    # A title may repeat the header above it, and is then text.
                    if (shape := _shape(line[0])) in seen or not self._holds(shape, line.start() in headings):
                        break
                    seen.add(shape)
                    spans.append(Span(*line.span()))
        return spans

    def _holds(self, shape: str, is_heading: bool) -> bool:
        """A page may break a long header in two, or run two short ones together."""
        letters = letters_of(shape)
        if shape in self._by_shape:
            return not is_heading or letters in self._margin_letters
        return not is_heading and len(letters) >= _SHORTEST_PIECE and letters in self._margin_letters


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", " ".join(line.split()))


def letters_of(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text).casefold()
