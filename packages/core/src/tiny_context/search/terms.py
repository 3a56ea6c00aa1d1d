"""From text to the terms that are indexed: text is cut into chunks, chunks hold words, and words have stems.

Cutting into chunks is quick and crude. The careful work is done once for each distinct chunk.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import Stemmer

from tiny_context.search.languages import ENGLISH, NOT_LATIN

LONGEST_WORD = 80
"""Longer ones are known by their start."""

_IN_CHUNKS = bytes(byte for byte in range(256) if byte > 127 or chr(byte).isalnum() or byte in b"_-+#")
_CHUNK_TABLE = bytes(byte if byte in _IN_CHUNKS else 32 for byte in range(256))
_IDEOGRAPHS = (("\u3005", "\u3007"), ("\u3400", "\u9fff"), ("\uf900", "\ufaff"), ("\U00020000", "\U000323af"))
_KANA_AND_HANGUL = (("\u3040", "\u30ff"), ("\uac00", "\ud7af"))
_SOUTHEAST_ASIAN = (("\u0e00", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff"))
_SCRIPT_STEMMERS = (
    ("\u0370", "\u03ff", "greek"),
    ("\u0400", "\u052f", "russian"),
    ("\u0530", "\u058f", "armenian"),
    ("\u0600", "\u06ff", "arabic"),
    ("\u0900", "\u097f", "hindi"),
    ("\u0b80", "\u0bff", "tamil"),
)
_PLAIN_LETTERS = {
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "ı": "i",
    "æ": "ae",
    "œ": "oe",
    "ـ": "",
    "ة": "ه",
    "ى": "ي",
    "ی": "ي",
    "ک": "ك",
}
_UNSPACED_MARK = "\0"


class _CharacterTable(dict[int, str]):
    """For `str.translate`, filled as characters are met."""

    def __init__(self, replacement: Callable[[str], str]) -> None:
        self._replacement = replacement

    def __missing__(self, code: int) -> str:
        self[code] = replaced = self._replacement(chr(code))
        return replaced


def _within(character: str, ranges: tuple[tuple[str, str], ...]) -> bool:
    return any(first <= character <= last for first, last in ranges)


def _word_character(character: str) -> str:
    category = unicodedata.category(character)
    if character in "-\u2010\u2011":
        return "-"
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Cf" and character != "\u200b":
        return ""
    if category[0] not in "LM" and category != "Nl" and character not in "_+#₀₁₂₃₄₅₆₇₈₉":
        return " "
    unspaced = _within(unicodedata.normalize("NFKC", character)[0], _IDEOGRAPHS + _KANA_AND_HANGUL + _SOUTHEAST_ASIAN)
    return _UNSPACED_MARK + character if unspaced else character


def _plain_letter(character: str) -> str:
    # In the scripts from Devanagari on, marks are vowels rather than accents.
    if character >= "\u0900" and not "\u1e00" <= character <= "\u1fff":
        return character
    letters = [each for each in unicodedata.normalize("NFD", character) if not unicodedata.combining(each)]
    return "".join(_PLAIN_LETTERS.get(letter, letter) for letter in letters)


_WORD_CHARACTERS = _CharacterTable(_word_character)
_WITHOUT_ACCENTS = _CharacterTable(_plain_letter)


def fold(text: str) -> str:
    """Without case, accents or variant forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKC", text).casefold().translate(_WITHOUT_ACCENTS)


def breadth(text: str) -> int:
    """About how many characters English would take to say as much. An ideograph or a syllable is worth two."""
    if text.isascii():
        return len(text)
    # In UTF-8, these are the first bytes of U+3000 to U+DFFF.
    encoded = text.encode("utf-8", "replace")
    return len(text) + len(encoded) - len(encoded.translate(None, bytes(range(0xE3, 0xEE))))


def spaced(text: str) -> bytes:
    """With a space for whatever lies between chunks."""
    return text.encode("utf-8", "replace").translate(_CHUNK_TABLE)


def chunks_of(text: str) -> list[bytes]:
    return spaced(text).split()


class Token(NamedTuple):
    """A word, a compound such as `resolveInputs` or `foo-bar`, or a run of a script that has no spaces."""

    written: str
    whole: str
    """Lower case and joined up, so that every way of writing a compound agrees. Empty for an unspaced run."""
    parts: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return (self.whole, *self.parts) if self.whole else _grams(self.written)

    @property
    def is_identifier(self) -> bool:
        return bool(self.parts) and "-" not in self.written and not _PERIOD.fullmatch(self.written)


def tokens_of(chunk: str) -> list[Token]:
    text = chunk
    if not chunk.isascii():
        text = unicodedata.normalize("NFC", chunk).translate(_WORD_CHARACTERS)
        if _UNSPACED_MARK in text:
            pieces = re.split(r"((?:\0.)+)", text)
            runs = [unicodedata.normalize("NFKC", piece.replace(_UNSPACED_MARK, "")) for piece in pieces]
            return [
                token for index, run in enumerate(runs) for token in ([Token(run, "")] if index % 2 else tokens_of(run))
            ]
        text = unicodedata.normalize("NFKC", text)
    found = _COMPOUND.findall(text)
    return [token for compound in found if (token := _compound(compound)).whole]


_COMPOUND = re.compile(r"[^\s+#-]+(?:-[^\s+#-]+)*(?:\+\+|#(?!\w))?")
_HUMPS = re.compile(r"(?<=[a-zà-ÿ])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
_NAME_AND_NUMBER = re.compile(r"([^\W\d]{2,})(\d+)|(\d+)([^\W\d]{2,})")
_PERIOD = re.compile(
    r"(?i)(?=.*\d\d)(?:([QH][1-4]|[1-4][QH])-?)?(?:FY|CY|(?(1)|(?!)))-?((?:19|20)?\d\d)(?:-?([QH][1-4]))?|(\d{4})-?([QH][1-4])"
)
"""`FY22`, `Q2FY2023`, `2Q23` or `2023Q2`."""


def _period(written: str, found: re.Match[str]) -> Token:
    """Its parts are the year in full, and the quarter or half."""
    year, part = found[2] or found[4], (found[1] or found[3] or found[5] or "").lower()
    year = year if len(year) == 4 else ("19" if year > "69" else "20") + year
    parts = (part[::-1] if part[0].isdigit() else part, year) if part else (year,)
    return Token(written, written.replace("-", "").lower(), parts)


def _compound(written: str) -> Token:
    if written[-1] <= "9" and (period := _PERIOD.fullmatch(written)):
        return _period(written, period)
    bare = written.rstrip("+#")
    if bare != written and len(bare) == 1:
        return Token(written, written.casefold())
    pieces = bare.replace("_", "-").split("-")
    parts: list[str] = []
    for piece in filter(None, pieces):
        humps = [piece] if piece.islower() or piece.isdigit() else _HUMPS.split(piece)
        if len(humps) == 1 and not piece.isalpha() and (numbered := _NAME_AND_NUMBER.fullmatch(piece)):
            humps = list(filter(None, numbered.groups()))
        parts += [piece, *humps] if len(humps) > 1 and len(pieces) > 1 else humps
    lowered = tuple(_lower(part) for part in parts) if len(parts) > 1 else ()
    return Token(bare, _lower("".join(pieces)), lowered)


def _lower(word: str) -> str:
    return word[:LONGEST_WORD].replace("İ", "i").casefold()


def _grams(run: str) -> tuple[str, ...]:
    """Overlapping pairs stand in for words. So do single characters, or triples where characters are only sounds."""
    sizes = (2, 3) if _within(run[0], _SOUTHEAST_ASIAN) and len(run) > 1 else (1, 2)
    return tuple(run[at : at + size] for size in sizes for at in range(len(run) - size + 1))


def words_of(chunk: bytes) -> list[str]:
    """Every word under which a chunk can be found."""
    text = chunk.decode()
    if chunk.isdigit() or (chunk.isalpha() and (chunk[1:].islower() or chunk.isupper())):
        return [text[:LONGEST_WORD].lower()]
    return [word for token in tokens_of(text) for word in token.words]


@cache
def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    if language not in Stemmer.algorithms():
        return list
    stems: Callable[[list[str]], list[str]] = Stemmer.Stemmer(language, 0).stemWords
    return stems


def _stemmer_name(word: str, language: str) -> str:
    """The text's language, unless the word is in another script."""
    if word[0] < "\u0370" or "\u1e00" <= word[0] <= "\u1eff":
        return ENGLISH if language in NOT_LATIN else language
    name = next((name for first, last, name in _SCRIPT_STEMMERS if first <= word[0] <= last), "")
    return language if (name, language) == ("arabic", "persian") else name


def term_of(word: str, language: str) -> str:
    """A stem, then a colon and its stemmer, so that one language's stems never answer for another's."""
    if word[0].isdigit() or word[0] >= "\u3000" or not (name := _stemmer_name(word, language)):
        return word + ":"
    return f"{_stemmer(name)([word])[0] or word}:{name[:3]}"


def keys_of_letters(words: list[str], language: str) -> list[str]:
    """The `term_of` each of many words of the letters a to z, then the word, each before a space."""
    name = _stemmer_name("a", language)
    mark = f":{name[:3]} "
    return [f"{stem or word}{mark}{word} " for stem, word in zip(_stemmer(name)(words), words, strict=True)]


def terms_of(word: str, language: str) -> list[str]:
    """Stemmers need the accents, and people leave them out, so a word with accents has a term each way."""
    term = term_of(word, language)
    if word.isascii() or word[0] >= "\u3000" or (plain := fold(word)) in (word, ""):
        return [term]
    return list(dict.fromkeys([term, term_of(plain, language)]))


_NO_LETTER = re.compile(r"[\W_]")


def definition_term(name: str) -> str:
    """Marks the passage of code in which a name is defined."""
    return "=" + _NO_LETTER.sub("", name.casefold())[:LONGEST_WORD] + ":"
