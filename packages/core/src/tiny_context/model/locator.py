"""Locators: the places that replies print and read_section accepts. Every number counts from one."""

import json
import re
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

from tiny_context.model.errors import ToolError, nearest


class Unit(StrEnum):
    """What a document's blocks are. Each value is the locator key that selects them."""

    LINES = "lines"
    PARAS = "paras"
    PAGES = "pages"
    SLIDES = "slide"
    ROWS = "range"
    MESSAGES = "messages"

    @property
    def noun(self) -> str:
        return {"paras": "paragraph", "range": "row"}.get(self.value, self.value.removesuffix("s"))


class LocatorData(TypedDict, total=False):
    heading: str
    pages: str | int
    lines: str | int
    paras: str | int
    slide: str | int
    messages: str | int
    sheet: str
    range: str
    offset: int
    length: int
    picture: str | int


@dataclass(frozen=True, kw_only=True)
class Locator:
    heading: str | None = None
    pages: str | None = None
    lines: str | None = None
    paras: str | None = None
    slide: str | None = None
    messages: str | None = None
    sheet: str | None = None
    range: str | None = None
    offset: int = 0
    """Characters to skip."""
    length: int | None = None
    """Characters to read after those, for a section that ends inside a page."""
    picture: str | None = None
    """Which of the place's pictures to show, or `DOUBTFUL_PICTURE` for the doubtful tables on its pages."""

    @classmethod
    def of(cls, unit: Unit, first: int, last: int | None = None, *, sheet: str | None = None) -> "Locator":
        keys: dict[str, Any] = {unit.value: str(first) if last in (None, first) else f"{first}-{last}"}
        return cls(sheet=sheet, **keys)

    @property
    def unit(self) -> Unit | None:
        return next((unit for unit in Unit if getattr(self, unit.value) is not None), None)

    def to_data(self) -> LocatorData:
        data: Any = {key: value for key in _KEYS if (value := getattr(self, key)) is not None}
        if not self.offset:
            del data["offset"]
        if self.slide and self.slide.isdigit():
            data["slide"] = int(self.slide)
        result: LocatorData = data
        return result

    def __str__(self) -> str:
        """The printed form, such as `pages 3-5` or `sheet "Q1" range 4-9`. `parse` reads it back."""
        return " ".join(
            f"{key} {json.dumps(value, ensure_ascii=False) if key in _NAMES else value}"
            for key, value in self.to_data().items()
        )

    @classmethod
    def parse(cls, given: object) -> "Locator":
        """From a JSON object, or from a printed location. Any other string is a heading."""
        if isinstance(given, str):
            given = _printed_keys(given)
        if not isinstance(given, dict):
            raise ToolError(f"A locator is an object, not {given!r:.60}. {_FORMS}")
        keys: dict[str, Any] = {}
        for name, value in given.items():
            key = _ALIASES.get(name, name)
            if key not in _KEYS:
                similar = "".join(f" Did you mean {near}?" for near in nearest(str(name), _KEYS, 1))
                raise ToolError(f"A locator has no key {name!r:.60}.{similar} {_FORMS}")
            # Some models fill every key with a blank or a zero.
            if value not in (None, "") and not (len(given) > 1 and _is_unused_number(key, value)):
                keys[key] = _checked(key, value)
        if "!" in keys.get("range", ""):
            keys["sheet"], keys["range"] = split_sheet(keys["range"])
        places = [key for key in keys if key not in ("offset", "length", "picture", "sheet")]
        if len(places) > 1 or ("sheet" in keys and places not in ([], ["range"])):
            raise ToolError(f"A locator names one place, not {' and '.join(keys)}. For several, pass a list of them.")
        return cls(**keys)


def locators_data(locators: list[Locator]) -> LocatorData | list[LocatorData] | None:
    return [each.to_data() for each in locators] if len(locators) > 1 else locators[0].to_data() if locators else None


DOUBTFUL_PICTURE = "doubtful"
_KEYS = [each.name for each in fields(Locator)]
_NAMES = ("heading", "sheet")
_ALIASES = {"page": "pages", "line": "lines", "para": "paras", "slides": "slide", "rows": "range", "row": "range"}
_ALIASES |= {"message": "messages"}
_FORMS = 'Use one of {heading}, {pages: "3-5"}, {lines: "120-180"}, {paras: "88-95"}, {slide: 4} or {sheet, range}.'
_PRINTED = (
    r'\s*(?:(heading|sheet) ("(?:[^"\\]|\\.)*")'
    r"|(pages?|lines?|paras?|slides?|messages?|range|offset|length|picture) ([\w:$-]+))"
)


def _printed_keys(text: str) -> dict[str, str]:
    if not re.fullmatch(f"(?:{_PRINTED})+", text.strip()) or not re.search(r'[\d"]', text):
        return {"heading": text}
    found = re.findall(_PRINTED, text)
    try:
        return {name or key: json.loads(quoted) if name else value for name, quoted, key, value in found}
    except ValueError:
        return {"heading": text}


def _is_unused_number(key: str, value: object) -> bool:
    return value == 0 or (value == "0" and key not in _NAMES)


def _checked(key: str, value: object) -> str | int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ToolError(f"The locator's {key} can't be {value!r:.60}. {_FORMS}")
    if key not in ("offset", "length"):
        return str(value)
    if not re.fullmatch(r"[0-9]{1,18}", str(value)):
        raise ToolError(f"The locator's {key} is a count of characters, 0 or more, not {value!r:.60}.")
    return int(value)


def split_sheet(reference: str) -> tuple[str, str]:
    """The sheet and the cells of `Q1!A1:B2` or `'First half'!A1:B2`, as a formula writes them."""
    sheet, _, cells = reference.rpartition("!")
    return sheet[1:-1].replace("''", "'") if re.fullmatch("'.+'", sheet) else sheet, cells


def parse_numbers(text: str, key: str) -> tuple[int, int | None]:
    """`4`, `3-5` or `3-` as (first, last); last is None for "to the end"."""
    match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:(-|–|:|\.\.)\s*([0-9]{1,18}|end)?\s*)?", text)
    if not match:
        raise ToolError(f'{key} is a number or a range such as "3-5", not {text!r:.60}. For several, pass a list.')
    first = int(match[1])
    last = first if not match[2] else int(match[3]) if match[3] not in (None, "end") else None
    if last is not None and last < first:
        raise ToolError(f'{key} "{text}" runs backwards. Use "{last}-{first}".')
    if last == 0:
        raise ToolError(f"{key} counts from 1, not 0.")
    return max(first, 1), last


class CellRange(NamedTuple):
    """Rows and columns of a sheet, inclusive. None leaves that side open."""

    top: int = 1
    left: int = 1
    bottom: int | None = None
    right: int | None = None

    @classmethod
    def parse(cls, text: str) -> "CellRange":
        """`A1:F20`, `B7`, `A:C`, `A5:F` or `10-40`."""
        if not re.search("[A-Za-z]", text.removesuffix("end")):
            top, bottom = parse_numbers(text, "range")
            return cls(top, 1, bottom)
        corner = r"([A-Z]{1,3})([0-9]{0,9})"
        match = re.fullmatch(f"{corner}(?:[:-]{corner})?", re.sub(r"[\s$]", "", text).upper())
        if not match:
            raise ToolError(f'range is cells such as "A1:F20" or rows such as "10-40", not {text!r:.60}.')
        end_column, end_row = (match[3], match[4]) if match[3] else (match[1], match[2])
        left, right = sorted((column_number(match[1]), column_number(end_column)))
        top = max(int(match[2] or 1), 1)
        return cls(min(top, int(end_row or top)), left, max(top, int(end_row)) if end_row else None, right)

    def __str__(self) -> str:
        if self.right is None:
            return f"{self.top}-{self.bottom or ''}"
        return f"{column_letters(self.left)}{self.top}:{column_letters(self.right)}{self.bottom or ''}"


def column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number:
        number, remainder = divmod(number - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return letters
