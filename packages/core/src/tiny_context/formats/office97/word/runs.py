"""The markup for a run's formatting, and for the tracked changes around it."""

from html import escape
from typing import NamedTuple

from tiny_context.formats.office.symbols import SYMBOL_FONTS, from_symbol_font
from tiny_context.formats.office97.converted import setting
from tiny_context.formats.office97.word.properties import Properties, Property

_SWITCHES = {
    Property.BOLD: "<w:b/>",
    Property.CAPITALS: "<w:caps/>",
    Property.SMALL_CAPITALS: "<w:smallCaps/>",
    Property.STRUCK: "<w:strike/>",
    Property.DOUBLE_STRUCK: "<w:dstrike/>",
    Property.HIDDEN: "<w:vanish/>",
    Property.UNDERLINE: setting("u", "single"),
}
_SCRIPTS = {1: "superscript", 2: "subscript"}


class Look(NamedTuple):
    settings: str
    insertion: str
    """The attributes of a tracked insertion, if it is one."""
    deletion: str
    symbol: str
    """The symbol that each of its characters stands for, if any."""

    def around(self, content: str) -> str:
        run = f"<w:r><w:rPr>{self.settings}</w:rPr>{content}</w:r>" if self.settings else f"<w:r>{content}</w:r>"
        if self.deletion:
            run = f"<w:del {self.deletion}>{run}</w:del>"
        return f"<w:ins {self.insertion}>{run}</w:ins>" if self.insertion else run

    @property
    def revisions(self) -> str:
        """For the mark that ends a paragraph or a row."""
        changes = {"ins": self.insertion, "del": self.deletion}
        return "".join(f"<w:{name} {attributes}/>" for name, attributes in changes.items() if attributes)


def look_of(run: Properties, fonts: dict[int, str], revisers: dict[int, str]) -> Look:
    def revision(kind: Property, author: Property, time: Property) -> str:
        return attribution(revisers.get(run.number(author), ""), run.number(time)) if run.number(kind) else ""

    settings = [markup for switch, markup in _SWITCHES.items() if run.number(switch)]
    if size := run.number(Property.SIZE):
        settings.append(setting("sz", size))
    if rise := run.number(Property.RISE, signed=True):
        settings.append(setting("position", rise))
    if script := _SCRIPTS.get(run.number(Property.SCRIPT)):
        settings.append(setting("vertAlign", script))
    character, font = divmod(run.number(Property.SYMBOL), 0x10000)
    # Early versions have one author and time for both kinds of change.
    deleter = Property.DELETER if Property.DELETER in run else Property.REVISER
    deletion_time = Property.DELETION_TIME if Property.DELETION_TIME in run else Property.REVISION_TIME
    return Look(
        "".join(settings) + ("" if character else font_setting(run, fonts)),
        revision(Property.INSERTED, Property.REVISER, Property.REVISION_TIME),
        revision(Property.DELETED, deleter, deletion_time),
        from_symbol_font(chr(character), fonts.get(font)) if character else "",
    )


def font_setting(run: Properties, fonts: dict[int, str]) -> str:
    font = fonts.get(run.number(Property.FONT)) if Property.FONT in run else None
    return f'<w:rFonts w:ascii="{font}"/>' if font in SYMBOL_FONTS else ""


def attribution(author: str, time: int) -> str:
    """The attributes of a change or a comment. `time` is packed, from its minute in the lowest bits to its year."""
    day = f"{1900 + (time >> 20 & 511)}-{time >> 16 & 15:02}-{time >> 11 & 31:02}"
    date = f' w:date="{day}T{time >> 6 & 31:02}:{time & 63:02}:00Z"' if time else ""
    return f'w:author="{escape(author)}"{date}'
