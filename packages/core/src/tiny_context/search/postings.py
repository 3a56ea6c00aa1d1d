"""From the chunks of some passages to the keys that they are filed under. This is most of the cost of indexing."""

import re
from collections import defaultdict
from itertools import compress
from operator import not_
from typing import NamedTuple

from tiny_context.search.terms import LONGEST_WORD, keys_of_letters, terms_of, words_of

_PLAIN_NAME = re.compile(
    rb"(?=.{,%d}+$)(?:[a-z]++(?:_[a-z]++)++|[A-Z]?[a-z]++(?:[A-Z][a-z]++)++)" % LONGEST_WORD,
)
"""Most names in code are like these, and need none of the care that `words_of` takes."""


class Postings(NamedTuple):
    """A key may come more than once."""

    keys: list[str]
    """Each is `term word `."""
    numbers: list[list[int]]
    """For each key, a passage's number for each occurrence."""
    spellings: list[str]


def postings_of(chunks: dict[bytes, list[int]], language: str) -> Postings:
    is_plain = list(map(_PLAIN_NAME.fullmatch, chunks))
    by_word: defaultdict[str, list[int]] = defaultdict(list)
    for chunk, own in compress(chunks.items(), map(not_, is_plain)):
        if chunk.islower() and chunk.isalpha():
            by_word[chunk[:LONGEST_WORD].decode()] += own
            continue
        for word in words_of(chunk):
            by_word[word] += own
    words, parts = _split(b"\n".join(compress(chunks, is_plain)))
    numbers = list(compress(chunks.values(), is_plain))
    for spaced, own in zip(parts, numbers, strict=True):
        for word in spaced.split():
            by_word[word] += own

    others = {word: by_word.pop(word) for word in [each for each in by_word if not (each.isalpha() and each.isascii())]}
    words += by_word
    numbers += by_word.values()
    keys = keys_of_letters(words, language)
    for word, own in others.items():
        for term in terms_of(word, language):
            keys.append(f"{term} {word} ")
            numbers.append(own)
    words += (word for word in others if not word[0].isdigit())
    return Postings(keys, numbers, [word for word in words if len(word) > 2])


def _split(names: bytes) -> tuple[list[str], list[str]]:
    """Plain names, a line each: joined up, and as parts between spaces. Both are in lower case."""
    wholes, parts = names.replace(b"_", b"").lower(), names.replace(b"_", b" ")
    for capital in range(ord("A"), ord("Z") + 1):
        parts = parts.replace(b"%c" % capital, b" %c" % capital)
    return wholes.decode().splitlines(), parts.lower().decode().splitlines()
