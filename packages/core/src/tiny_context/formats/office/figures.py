"""Telling a table's figures from the words and years that head them."""

import re
from collections.abc import Sequence

CURRENCY = r"(?:[A-Z]{1,3} ?)?[$€£¥₹₩₪]|USD|EUR|GBP|CHF|RMB|Rs\.?"
_FIGURE = re.compile(
    rf"[-+−–(]? ?(?:{CURRENCY})? ?[-+−–(]? ?(?:\.?\d[\d.,'’ ]*|[-–—−]{{1,3}})[ )%]*(?:{CURRENCY}|x|bps?|pp|pts?)?[ )]*"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{2,4}")


def is_number(text: str) -> bool:
    """Or the dash that stands for none."""
    return len(text) < 40 and _FIGURE.fullmatch(text) is not None


def is_figure(text: str) -> bool:
    """A number that is no year or date."""
    return is_number(text) and not _YEAR.fullmatch(text) and not _DOTTED_DATE.fullmatch(text)


def holds_figures(row: Sequence[str]) -> bool:
    """Numbers that only count the columns are not figures."""
    figures = [text.strip("()") for text in row if is_figure(text)]
    return bool(figures) and (len(figures) < 3 or figures != [str(at) for at in range(1, len(figures) + 1)])


def is_record(row: Sequence[str]) -> bool:
    """Whether a table's first row is plainly no header: `Rent | 1,200` or `Tenant: | Acme`."""
    is_field = len(row) == 2 and row[0].endswith(":") and not row[1].endswith(":")
    return is_field or (bool(row[0]) and holds_figures(row[1:]))
