"""Joining wrapped lines, and telling a hyphen that breaks a word from one that belongs to it."""

import re
from collections.abc import Iterable
from functools import cached_property

from tiny_context.formats.pdf.strikes import STROKE

BREAK = "\x1a"
"""Stands for a hyphen at the end of a line until the whole document's words are known. No page's text holds it."""
UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
"""Scripts that put no spaces between words."""

_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_KEEP_THEIR_HYPHEN = frozenset(("self", "non", "well", "third", "cross", "half", "long", "short", "high", "low"))
_SUSPENDED = frozenset(("and", "or", "und", "oder", "bzw"))
_ENDINGS = frozenset(("er", "est", "ly", "ing", "ed", "en", "age", "ness", "less", "able", "ment", "ally", "ship"))


_BROKEN = re.compile(rf"\b(\w+){BREAK}(\w+)")
_PREFIX = re.compile(r"inter|under|over|trans|counter|super|with|there|where|here|\w*[^aeoy]i|\w*[^aeoy]u")
_SUFFIX = re.compile(
    r"[ts]ions?|ments?|[ts]ives?|tures?|[ct]ia\w+|[ai]?bl[ey]|it(?:y|ies)|ties|[ae]nc[ey]s?|ings?|[ts]ors?"
)


def _may_be_words(head: str, tail: str) -> bool:
    """Whether the two sides of a break could each be a word, to judge by their length and their shape."""
    is_piece = _PREFIX.fullmatch(head) or _SUFFIX.fullmatch(tail) or tail in _ENDINGS
    return min(len(head), len(tail)) > 3 and not is_piece


def join_wrapped(text: str, more: str) -> str:
    last = text[-1]
    if last == STROKE:
        is_unspaced = UNSPACED.match(text[-2:]) or (text[-2:-1] in "-‐\xad" and text[-3:-2].strip())
        return text + more if is_unspaced else f"{text} {more}"
    if last == "\xad":
        return text[:-1] + more
    if last in "-‐" and text[-2:-1].strip():
        return text[:-1] + BREAK + more if text[-2].isalpha() and more[0].isalpha() else text + more
    if last > "\u0dff" and (UNSPACED.match(last) or (last in "–—" and text[-2:-1] != " ")):
        return text + more
    if last in "/_" and "://" in text[text.rfind(" ") + 1 :]:
        return text + more
    return f"{text} {more}"


class Speller:
    """Settles each break by how the document spells that word elsewhere."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = " ".join(texts)

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether the document is hyphenated. Most word processors end a line only at a hyphen that was typed."""
        breaks = [(head.lower(), tail.lower()) for head, tail in _BROKEN.findall(self._text)]
        broken = sum(head + tail in self._words or not _may_be_words(head, tail) for head, tail in breaks)
        return 4 * broken > len(breaks)

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(_PUNCTUATION).lower() for word in set(self._text.split())}

    def mend(self, text: str) -> str:
        mended, *rest = text.split(BREAK)
        for part in rest:
            head, tail = mended[mended.rfind(" ") + 1 :], part.partition(" ")[0]
            mended += self._hyphen(head.strip(_PUNCTUATION), tail.strip(_PUNCTUATION)) + part
        return mended.replace("\xad", "")

    def _hyphen(self, head: str, tail: str) -> str:
        first, second, words = head.lower(), tail.lower(), self._words
        if first + second in words:
            return ""
        if second in _SUSPENDED:
            return "- "
        if f"{first}-{second}" in words or (tail[:1].isupper() != head[-1:].isupper()) or "://" in head:
            return "-"
        first, second = first.rpartition("-")[2], second.partition("-")[0]
        if second in _ENDINGS or first + second in words:
            return ""
        both_words = first in words and second in words and ("-" in head + tail or min(len(first), len(second)) > 3)
        both_words = both_words or (_may_be_words(first, second) and not self._breaks_words)
        return "-" if both_words or first in _KEEP_THEIR_HYPHEN else ""
