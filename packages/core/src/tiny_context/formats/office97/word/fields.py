"""Fields: where their instructions lie, and the values of check boxes and menus."""

import re
from dataclasses import dataclass

from tiny_context.formats.office97.container import number
from tiny_context.formats.office97.converted import setting
from tiny_context.formats.office97.word.file import counted_text, string_table

BEGIN, SEPARATE, END = "\x13", "\x14", "\x15"
_MARK = re.compile("[\x13-\x15]")
_CHECK_BOX, _MENU = 1, 2
_AS_DEFAULT = 25


@dataclass
class Field:
    begin: int
    separator: int | None = None
    end: int = 0

    @property
    def instruction_end(self) -> int:
        return self.separator or self.end


def fields_in(text: str, start: int, end: int) -> dict[int, Field]:
    """By the position of each of their marks. A mark without its partner begins no field, and so hides no text."""
    found: dict[int, Field] = {}
    unfinished: list[Field] = []
    for mark in _MARK.finditer(text, start, end):
        if mark[0] == BEGIN:
            unfinished.append(Field(mark.start()))
        elif unfinished and mark[0] == SEPARATE:
            unfinished[-1].separator = unfinished[-1].separator or mark.start()
        elif unfinished:
            field = unfinished.pop()
            field.end = mark.start()
            found |= dict.fromkeys((field.begin, field.instruction_end, field.end), field)
    return found


def form_settings(data: bytes) -> str:
    """Of a form field, from the data that its instruction points to."""
    kind, chosen = number(data, 4) & 3, number(data, 4) >> 2 & 31
    at = counted_text(data, 10)[1] + 2
    value, at = number(data, at) if chosen == _AS_DEFAULT else chosen, at + 2
    if kind == _CHECK_BOX:
        return f"<w:ffData><w:checkBox>{setting('checked', value)}</w:checkBox></w:ffData>"
    if kind != _MENU:
        return ""
    for _ in ("format", "help", "status", "entry macro", "exit macro"):
        at = counted_text(data, at)[1] + 2
    entries = "".join(setting("listEntry", text) for text, _ in string_table(data[at:]))
    return f"<w:ffData><w:ddList>{setting('result', value)}{entries}</w:ddList></w:ffData>"
