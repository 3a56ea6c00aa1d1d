"""The definitions of numbered and bulleted lists."""

import re
import struct
from collections.abc import Iterator

from tiny_context.formats.office97.container import number
from tiny_context.formats.office97.converted import setting
from tiny_context.formats.office97.word.file import Table, WordFile, counted_text
from tiny_context.formats.office97.word.properties import Properties
from tiny_context.formats.office97.word.runs import font_setting

_NAMES = """decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText hex chicago
ideographDigital japaneseCounting aiueo iroha decimalFullWidth decimalHalfWidth japaneseLegal japaneseDigitalTenThousand
decimalEnclosedCircle decimalFullWidth2 aiueoFullWidth irohaFullWidth decimalZero bullet ganada chosung
decimalEnclosedFullstop decimalEnclosedParen decimalEnclosedCircleChinese ideographEnclosedCircle ideographTraditional
ideographZodiac ideographZodiacTraditional taiwaneseCounting ideographLegalTraditional taiwaneseCountingThousand
taiwaneseDigital chineseCounting chineseLegalSimplified chineseCountingThousand decimal koreanDigital koreanCounting
koreanLegal koreanDigital2 hebrew1 arabicAlpha hebrew2 arabicAbjad hindiVowels hindiConsonants hindiNumbers
hindiCounting thaiLetters thaiNumbers thaiCounting vietnameseCounting numberInDash russianLower russianUpper"""
_FORMATS = dict(enumerate(_NAMES.split())) | {0xFF: "none"}
_IS_LEGAL, _HAS_RESTART_LIMIT = 0x04, 0x08
_SETS_START, _SETS_FORMAT = 0x10, 0x20


def number_format(code: int) -> str:
    return setting("numFmt", _FORMATS.get(code, "decimal"))


def numbering(file: WordFile) -> str:
    fonts = dict(enumerate(file.font_names()))
    # The levels follow the lists, and lie outside the table's stated size.
    lists, uses = file.table(Table.LISTS, to_stream_end=True), file.table(Table.LIST_USES)
    return "".join([*_definitions(lists, fonts), *_uses(uses, fonts)])


def _definitions(data: bytes, fonts: dict[int, str]) -> Iterator[str]:
    at = 2 + 28 * number(data)
    for list_id, flags in struct.iter_unpack("<I22xBx", data[2:at]):
        yield f'<w:abstractNum w:abstractNumId="{list_id}">'
        for depth in range(1 if flags & 1 else 9):
            level, at = _level(data, at, depth, fonts)
            yield level
        yield "</w:abstractNum>"


def _uses(data: bytes, fonts: dict[int, str]) -> Iterator[str]:
    at = 4 + 16 * number(data, size=4)
    for use, (list_id, overrides) in enumerate(struct.iter_unpack("<I8xB3x", data[4:at]), 1):
        yield f'<w:num w:numId="{use}">{setting("abstractNumId", list_id)}'
        at += 4
        for _ in range(overrides):
            (start, flags), level, at = struct.unpack_from("<iB", data, at), "", at + 8
            if flags & _SETS_FORMAT:
                start = number(data, at, 4)
                level, at = _level(data, at, flags & 0xF, fonts)
            restart = setting("startOverride", start) if flags & _SETS_START else ""
            yield f'<w:lvlOverride w:ilvl="{flags & 0xF}">{restart}{level}</w:lvlOverride>'
        yield "</w:num>"


def _level(data: bytes, at: int, depth: int, fonts: dict[int, str]) -> tuple[str, int]:
    """Its markup, and where it ends."""
    start, code, flags, run_size, paragraph_size, restart_limit = struct.unpack_from("<iBB18xBBB", data, at)
    at += 28 + paragraph_size
    look = Properties.parse(data[at : at + run_size])
    pattern, at = counted_text(data, at + run_size)
    settings = [
        setting("start", start),
        number_format(code),
        setting("lvlText", re.sub("[\0-\x08]", lambda level: f"%{ord(level[0]) + 1}", pattern)),
        setting("isLgl", int(bool(flags & _IS_LEGAL))),
        setting("lvlRestart", restart_limit) if flags & _HAS_RESTART_LIMIT else "",
        f"<w:rPr>{font_setting(look, fonts)}</w:rPr>",
    ]
    return f'<w:lvl w:ilvl="{depth}">{"".join(settings)}</w:lvl>', at
