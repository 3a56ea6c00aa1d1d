"""The formatting of text. Each set of properties starts with a mask that says which of them follow."""

from collections.abc import Iterator
from typing import NamedTuple

from tiny_context.formats.office97.container import number
from tiny_context.formats.office97.records import Record

_PARAGRAPH = [("bullet", 0xF, 2), ("", 0x80, 2), ("", 0x10, 2), ("", 0x40, 2), ("", 0x20, 4)]
_PARAGRAPH += [("", bit, 2) for bit in (0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000)]
_PARAGRAPH += [("tabs", 0x100000, 2), ("", 0x10000, 2), ("", 0xE0000, 2), ("", 0x200000, 2)]
_RUN = [("style", 0xFFFF, 2), ("font", 0x10000, 2), ("", 0x200000, 2), ("", 0x400000, 2), ("symbols", 0x800000, 2)]
_RUN += [("size", 0x20000, 2), ("", 0x40000, 4), ("rise", 0x80000, 2)]
_NUMBERING = [("", 0x800000, 2), ("is_numbered", 0x2000000, 2), ("scheme", 0x1000000, 2), ("start", 0x1000000, 2)]
_LATER_RUN = [("", 0x100000, 4)]
_LANGUAGE = [("", 1, 2), ("", 2, 2), ("", 4, 2), ("", 0x40, 2), ("", 0x20, 4), ("tags", 0x200, 4)]
_SCHEMES = """alphaLcPeriod alphaUcPeriod arabicParenR arabicPeriod romanLcParenBoth romanLcParenR romanLcPeriod
romanUcPeriod alphaLcParenBoth alphaLcParenR alphaUcParenBoth alphaUcParenR arabicParenBoth arabicPlain romanUcParenBoth
romanUcParenR ea1ChsPlain ea1ChsPeriod circleNumDbPlain circleNumWdWhitePlain circleNumWdBlackPlain ea1ChtPlain
ea1ChtPeriod arabic1Minus arabic2Minus hebrew2Minus ea1JpnKorPlain ea1JpnKorPeriod arabicDbPlain arabicDbPeriod"""
_FIRST_DERIVED_TYPE = 5

Properties = dict[str, int]


class Styled(NamedTuple):
    start: int
    properties: Properties


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    @property
    def has_more(self) -> bool:
        return self._at < len(self._data)

    def take(self, size: int, *, signed: bool = False) -> int:
        self._at += size
        return number(self._data, self._at - size, size, signed=signed)

    def properties(self, layout: list[tuple[str, int, int]]) -> Properties:
        """`layout` gives each property's name, its bits in the mask, and its size."""
        found = {"mask": self.take(4)}
        for name, bits, size in layout:
            if found["mask"] & bits:
                found[name] = self.take(size, signed=name == "rise")
                if name in ("tabs", "tags"):
                    self._at += 4 * found[name]
        return found


def text_styles(record: Record, length: int) -> tuple[list[Styled], list[Styled]]:
    """Those of its paragraphs, and those of its runs. Both cover one character more than the text."""
    cursor = _Cursor(record.data)

    def spans(layout: list[tuple[str, int, int]]) -> Iterator[Styled]:
        start = 0
        while start <= length and cursor.has_more:
            size, depth = cursor.take(4), cursor.take(2) if layout is _PARAGRAPH else 0
            yield Styled(start, {"depth": depth} | cursor.properties(layout))
            start += size

    plain = [Styled(0, {"depth": 0, "mask": 0})]
    return list(spans(_PARAGRAPH)) or plain, list(spans(_RUN)) or plain


def has_bullet(paragraph: Properties) -> bool | None:
    """None if it is left to the master."""
    return bool(paragraph["bullet"] & 1) if paragraph["mask"] & 1 else None


def master_bullets(record: Record) -> dict[int, bool]:
    """By depth, where a master says whether one type of text has bullets."""
    cursor, found = _Cursor(record.data), {}
    for level in range(min(cursor.take(2), 5)):
        depth = cursor.take(2) if record.instance >= _FIRST_DERIVED_TYPE else level
        if (bullet := has_bullet(cursor.properties(_PARAGRAPH))) is not None:
            found[depth] = bullet
        elif depth - 1 in found and record.instance < _FIRST_DERIVED_TYPE:
            found[depth] = found[depth - 1]
        cursor.properties(_RUN)
    return found


def numberings(record: Record) -> Iterator[str]:
    """The markup for each kind of automatic number that a text's runs refer to. Empty for those that are none."""
    cursor, schemes = _Cursor(record.data), dict(enumerate(_SCHEMES.split()))
    while cursor.has_more:
        found = cursor.properties(_NUMBERING)
        cursor.properties(_LATER_RUN)
        cursor.properties(_LANGUAGE)
        scheme = schemes.get(found.get("scheme", -1), "arabicPeriod")
        yield f'<a:buAutoNum type="{scheme}" startAt="{found.get("start", 1)}"/>' if found.get("is_numbered") else ""
