"""The words in the files that are spelt most like one that isn't there."""

import re
from collections.abc import Iterable

from tiny_context.search.terms import fold


def near_spellings(word: str, vocabularies: Iterable[str]) -> dict[str, int]:
    """Each with its distance: the slips between the two, or 3 for a longer word that holds this one.

    A vocabulary has each word between newlines.
    """
    written, word = word, fold(word)
    slips = 1 if len(word) < 8 else 2
    # A slip spoils one piece of the word, or two if it swaps letters across them, so the start or the end survives.
    edge = max((len(word) - 1) // (slips + 1), 1)
    start, end_backwards = _either(word[:edge], written[:edge]), _either(word[::-1][:edge], written[::-1][:edge])
    rest = f"[^\n]{{{max(len(word) - slips - edge, 0)},{len(word) + slips - edge}}}"
    near: set[str] = set()
    longer: set[str] = set()
    for vocabulary in vocabularies:
        near.update(re.findall(f"\n({start}{rest})(?=\n)", vocabulary))
        near.update(each[::-1] for each in re.findall(f"\n({end_backwards}{rest})(?=\n)", vocabulary[::-1]))
        if len(word) > 3:
            longer.update(_holding(_either(word, written), vocabulary))
    found = {each: distance for each in near if (distance := _distance(word, fold(each), slips)) <= slips}
    return dict.fromkeys(longer, 3) | found


def _either(plain: str, accented: str) -> str:
    return re.escape(plain) if plain == accented else f"(?:{re.escape(plain)}|{re.escape(accented)})"


def _holding(pattern: str, vocabulary: str) -> Iterable[str]:
    for match in re.finditer(pattern, vocabulary):
        yield vocabulary[vocabulary.rfind("\n", 0, match.start()) + 1 : vocabulary.find("\n", match.end() - 1)]


def _distance(a: str, b: str, most: int) -> int:
    """Letters added, dropped, changed or swapped. Past `most`, it is only known to be more."""
    if a == b:
        return 0
    if not most or abs(len(a) - len(b)) > most or len(set(a).symmetric_difference(b)) > 2 * most:
        return most + 1
    while a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    rests = [(a[1:], b[1:]), (a[1:], b), (a, b[1:]), *([(a[2:], b[2:])] if a[:2] == b[1::-1] else [])]
    return 1 + min(_distance(rest_of_a, rest_of_b, most - 1) for rest_of_a, rest_of_b in rests)
