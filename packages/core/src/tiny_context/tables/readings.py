"""A Reading: one way to take the text of a column, as SQL over the placeholder `VALUE`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

VALUE = "\x01"
"""Stands for the cell's text in a reading's SQL, and for the column's quoted name in its note."""
INSTANT, LOCAL, ONLY = "instant", "local", "only"
"""Keys of `Reading.meanings`, beside the values of `date_order` and `decimal`."""


class Style(NamedTuple):
    """What a file says about its numbers and dates, beyond the values of one column."""

    delimiter: str = ""
    stored_as_numbers: bool = False
    """The column came from numeric cells, so a dot in it is a decimal point."""
    evidence: frozenset[str] = frozenset()
    """The conventions that other columns, cell formats or nearby text prove: `dmy`, `mdy`, `.` and `,`."""
    given: frozenset[str] = frozenset()
    """Those that the caller chose."""

    def settles(self, *choices: str) -> str:
        """The one of `choices` that the caller or the evidence points to, or an empty string."""
        for known in (self.given, self.evidence):
            if len(found := known.intersection(choices)) == 1:
                return min(found)
        return ""


class PlainCast(NamedTuple):
    """For bare digits, which SQL's own cast reads. One of up to 18 characters that prints back as written fits."""

    type: str
    is_usual: bool
    """Whether most of them do print back, as they have all of the type's decimal places."""


@dataclass(frozen=True)
class Reading:
    type: str = "VARCHAR"
    cast: str = VALUE
    """NULL for a value that this reading doesn't suit, which has the column judged again."""
    note: str = ""
    recipe: str = ""
    """A short form of the cast for a user's own SQL. It fails on a value that it doesn't suit."""
    proves: str = ""
    """The convention that the values themselves settle, as in `Style.evidence`."""
    is_utc: bool = False
    caveat: str = ""
    """For a column that is kept as text: why sorting or comparing that text would be wrong."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """With a caveat: SQL for each value that the text may stand for."""
    argument: str = ""
    """The argument that chooses among the meanings, which are keyed by its values."""
    plain: PlainCast | None = field(default=None, compare=False)

    @property
    def is_text(self) -> bool:
        return self.type == "VARCHAR"


def matches(pattern: str) -> str:
    """`pattern` is written so that Python and DuckDB read it alike."""
    return f"regexp_full_match({VALUE}, '" + pattern.replace("'", "''") + "')"


def when(condition: str, value: str = VALUE) -> str:
    return f"CASE WHEN {condition} THEN {value} END"
