"""Fields: an instruction that readers never see, then the result that Word last worked out for it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from tiny_context.formats.docx.styles import VAL, is_on, value_of
from tiny_context.formats.office.markup import W, integer
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.story import Paragraph
from tiny_context.formats.office.symbols import from_symbol_font

_ARGUMENT = r'"([^"]*)"|(\S+)'


@dataclass
class Field:
    instruction: str = ""
    form: Element | None = None
    """The settings of a legacy form field."""
    result_start: int | None = None
    """Where its result starts among the pieces of the current paragraph. None while the instruction lasts."""
    paragraphs: list[Paragraph] = field(default_factory=list)
    """Those that have ended inside it."""

    @property
    def _arguments(self) -> list[str]:
        return [quoted or word for quoted, word in re.findall(_ARGUMENT, self.instruction)]

    @property
    def kind(self) -> str:
        return next(iter(self.instruction.split(None, 1)), "").upper()

    @property
    def lists_contents(self) -> bool:
        return self.kind in ("TOC", "TOA", "INDEX")

    def _switch(self, name: str) -> str:
        arguments = self._arguments
        return arguments[arguments.index(name) + 1] if name in arguments[:-1] else ""

    @property
    def address(self) -> str:
        """Where it leads, if it is a link to somewhere outside the document."""
        if self.kind != "HYPERLINK":
            return ""
        for before, argument in pairwise(self._arguments):
            if before not in (r"\l", r"\o", r"\t", r"\*") and not re.fullmatch(r"\\.", argument):
                return with_fragment(argument.replace("\\\\", "\\"), self._switch(r"\l"))
        return ""

    def drawn_text(self) -> str:
        """What Word shows for the kinds of field that have no saved result."""
        if self.form is not None:
            return _form_value(self.form)
        arguments = self._arguments
        match self.kind:
            case "MACROBUTTON" | "GOTOBUTTON":
                return "".join(self.instruction.split(None, 2)[2:]).strip()
            case "SYMBOL" if arguments[1:] and re.fullmatch(r"(?i)0x[\da-f]{1,4}|\d{1,5}", arguments[1]):
                return symbol(int(arguments[1], 16 if "x" in arguments[1].lower() else 10), self._switch(r"\f"))
            case "EQ":
                ruby = re.search(r"\\s\\up ?\d+\((.*?)\)[,;](.*)\)", self.instruction)
                return f"{ruby[2]}({ruby[1]})" if ruby else self.instruction.strip()[2:].strip()
        return ""


def with_fragment(address: str, fragment: str | None) -> str:
    return f"{address}#{fragment}" if address and fragment else address


def symbol(code: int, font: str | None) -> str:
    return from_symbol_font(chr(code), font) if 0x20 <= code < 0xD800 or 0xE000 <= code < 0x110000 else ""


def check_box(checked: bool) -> str:
    return "☒" if checked else "☐"


def _form_value(form: Element) -> str:
    if (box := form.find(W + "checkBox")) is not None:
        state = box.find(W + "checked")
        return check_box(is_on(box.find(W + "default") if state is None else state))
    if (menu := form.find(W + "ddList")) is not None:
        entries = [each.get(VAL, "") for each in menu.iterfind(W + "listEntry")]
        chosen = integer(value_of(menu, "result") or value_of(menu, "default"))
        return entries[chosen] if 0 <= chosen < len(entries) else ""
    return ""
