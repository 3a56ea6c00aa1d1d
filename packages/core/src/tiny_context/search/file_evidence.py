"""What a file says for its passages, in a search of several: by its name, its part in a project, and its whole text."""

import os
import re
from functools import cached_property

from tiny_context.formats import Layout
from tiny_context.inputs.roles import STANDS_FOR_FOLDER, Role, role_of, shared_folder
from tiny_context.search.index import Index
from tiny_context.search.languages import ENGLISH
from tiny_context.search.matching import Matcher
from tiny_context.search.query import Query
from tiny_context.search.terms import chunks_of, tokens_of

_NAME = 1.5
_FOLDER = 0.3
_SHORTEST_CLIPPING = 4
_ASKS_FOR = {
    Role.TEST: "test|spec$|fixture|mock",
    Role.GENERATED: "vendor|generated|lock",
    Role.EXAMPLE: "example|sample|demo|bench",
    Role.HISTORY: "change|releas|version|history|new",
}
"""How the words start of a query that wants such files."""
_UNASKED_FOR = 0.55
_PROSE_AMONG_CODE = 0.85


def files_named(index: Index, query: Query) -> dict[int, list[int]]:
    """By concept, the positions of the files whose names hold it: `acme` in "the total of the Acme invoice"."""
    named: dict[int, list[int]] = {}
    if len(index.facts) > 1 and len(query.tokens) > 1:
        matcher = Matcher(query, ENGLISH)
        for position in index.facts:
            name = index.sources[position].name.rpartition("/")[2].rpartition(".")[0]
            for concept in matcher.concepts_in(name) if matcher.may_match(name) else ():
                named.setdefault(concept, []).append(position)
    return named


class FileEvidence:
    def __init__(self, index: Index, query: Query, weights: list[float]) -> None:
        self._index, self._query, self._weights = index, query, weights
        self._matcher = Matcher(query, ENGLISH)
        self._standings: dict[int, float] = {}
        code_files = sum(files for facts, files in index.kinds.items() if facts.layout == Layout.CODE)
        self._has_code, self._is_mostly_code = code_files > 0, 2 * code_files > len(index.facts)
        words = [concept.word for concept in query.concepts]
        self._unasked = {role for role, start in _ASKS_FOR.items() if not any(re.match(start, word) for word in words)}

    def standing(self, position: int) -> float:
        if not self._has_code:
            return 1
        if position not in self._standings:
            path, is_prose = self._path(position), Layout(self._index.facts[position].layout).is_prose
            usual = _PROSE_AMONG_CODE if is_prose and self._is_mostly_code else 1
            self._standings[position] = _UNASKED_FOR if role_of(path) in self._unasked else usual
        return self._standings[position]

    def for_name(self, position: int) -> float:
        """Most where the query says all of it. Source files are named for what they hold, and often in short."""
        if self._index.facts[position].layout != Layout.CODE:
            return 0
        *folders, name = self._path(position).split("/")
        name = name.partition(".")[0]
        if folders and name in STANDS_FOR_FOLDER:
            name = folders.pop()
        words = [
            word
            for chunk in chunks_of(name)
            for token in tokens_of(chunk.decode())
            for word in token.parts or token.words
        ]
        by_word = [self._concepts_of(word) for word in words]
        in_name = self._matcher.concepts_in(name).union(*by_word)
        share = sum(map(bool, by_word)) / max(len(words), 1)
        in_folder = self._matcher.concepts_in(folders[-1]) - in_name if folders else ()
        return _NAME * share * self._weight(in_name) + _FOLDER * self._weight(set(in_folder))

    def _concepts_of(self, word: str) -> set[int]:
        found = self._matcher.concepts_in(word) | self._matcher.kin_in(word)
        if not found and len(clipped := word.removesuffix("s")) >= _SHORTEST_CLIPPING:
            found = {at for at, concept in enumerate(self._query.concepts) if concept.word.startswith(clipped)}
        return found

    def _weight(self, concepts: set[int]) -> float:
        return sum(self._weights[at] for at in sorted(concepts))

    def _path(self, position: int) -> str:
        return self._index.sources[position].name[self._top :].replace(os.sep, "/")

    @cached_property
    def _top(self) -> int:
        return len(shared_folder([source.name for source in self._index.sources]))
