"""read's options, to and from a locator. Repeating an option reads several places."""

import argparse
from collections.abc import Mapping
from typing import Any

_OPTIONS = {
    "heading": ("TEXT", "a section, function or class; matched loosely"),
    "pages": ("3-5", "pages of a PDF"),
    "lines": ("120-180", "lines of a text file"),
    "paras": ("88-95", "paragraphs of a DOCX or HTML file"),
    "slide": ("2-5", "slides"),
    "messages": ("17-19", "messages of a mailbox"),
    "sheet": ("NAME", "a workbook's sheet"),
    "range": ("A1:F20", "cells, or rows such as 10-40"),
    "offset": ("N", "characters to skip in that place"),
    "length": ("N", "characters to read after those"),
    "picture": ("2-3", "which of that place's pictures to write"),
}
_MODIFIERS = {"offset", "length", "picture"}


def add_locator_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("place", "With none, the whole file. Up to ten places can be given.")
    for key, (example, meaning) in _OPTIONS.items():
        keyed = lambda value, key=key: (key, value)  # noqa: E731
        group.add_argument(f"--{key}", dest="locator", action="append", type=keyed, metavar=example, help=meaning)


def locator_from(options: list[tuple[str, str]]) -> list[dict[str, str]]:
    locators: list[dict[str, str]] = [{}]
    for key, value in options:
        current = locators[-1]
        places = {*current, key} - _MODIFIERS
        if key in current or (len(places) > 1 and places != {"sheet", "range"}):
            # A further range is on the same sheet.
            locators.append({"sheet": current["sheet"]} if key == "range" and "sheet" in current else {})
        locators[-1][key] = value
    return locators


def locator_options(locator: Mapping[str, Any] | list[Mapping[str, Any]]) -> list[tuple[str, Any]]:
    locators = locator if isinstance(locator, list) else [locator]
    return [(f"--{key}", each[key]) for each in locators for key in _OPTIONS if key in each]
