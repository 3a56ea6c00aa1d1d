"""Where the names that a query asks for are defined.

The index has only a sketch of each source file. It says which files are worth parsing, and the parser decides.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tiny_context.formats import Layout
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.outline import Named
from tiny_context.search.index import Index
from tiny_context.search.passages import is_distinctive
from tiny_context.search.query import Query
from tiny_context.search.terms import definition_term

_ABOUT_CODE = "def|defined|definition|func|function|fn|method|class|struct|called|calls|callers?|used"


class Definitions:
    def __init__(self, index: Index, query: Query) -> None:
        self._index, self._terms = index, set(map(definition_term, filter(None, _names_in(query))))
        self.sketched = index.counts(term + " " for term in self._terms).keys()
        """The passages that seem to define one."""
        self._by_file: dict[int, dict[int, Named]] = {}

    def in_files_of(self, numbers: Iterable[int], most_files: int) -> list[int]:
        """The defining passages in the files of the first of some passages."""
        files = dict(map(self._index.place, numbers)) if self._terms else {}
        return [number for each in list(files.items())[:most_files] for number in self._in_file(*each)]

    def defined_in(self, number: int) -> Named | None:
        position, numbers = self._index.place(number)
        is_likely = number in self.sketched or position in self._by_file
        return self._in_file(position, numbers).get(number) if is_likely else None

    def _in_file(self, position: int, numbers: range) -> dict[int, Named]:
        if position not in self._by_file:
            self._by_file[position] = {}
            with suppress(UnreadableFile):  # Quoting reports it.
                for named in self._parsed(position) if self._index.facts[position].layout == Layout.CODE else ():
                    at = bisect_right(numbers, named.offset, key=lambda number: self._index.passage(number).start)
                    self._by_file[position].setdefault(numbers[max(at - 1, 0)], named)
        return self._by_file[position]

    def _parsed(self, position: int) -> Iterator[Named]:
        document = self._index.document(position)
        for each in [*document.headings, *(each for each in document.constants if is_distinctive(each.name))]:
            # A method of Go or C++ is written with its type, and is asked for either way.
            bare = re.split(r"\.|::", each.name)[-1] if " " not in each.name else each.name
            if definition_term(each.name) in self._terms or definition_term(bare) in self._terms:
                name = each.name if each.name in document.text[each.start : each.end] else bare
                yield Named(each._replace(name=name).name_offset(document.text), name)


def _names_in(query: Query) -> list[str]:
    """Its identifiers. A plain word is taken for one only when little else is asked."""
    names = [token.whole for token in query.tokens if token.is_identifier]
    if names or len(query.tokens) > 3:
        return names
    words = [token.whole for token in query.tokens]
    return ["".join(words), "".join(word for word in words if not re.fullmatch(_ABOUT_CODE, word))]
