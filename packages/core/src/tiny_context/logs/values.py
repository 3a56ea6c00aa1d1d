"""The values that stand out among a template's records, such as one upstream behind nearly all its timeouts."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from tiny_context.logs.layouts import Layout, as_text
from tiny_context.logs.tallies import Drawn, Tally
from tiny_context.logs.templates import Template
from tiny_context.logs.variables import around_placeholder
from tiny_context.reply.masking import masked
from tiny_context.reply.phrases import one_line

Place = int | str
"""A word of the template, or the name of a field."""
Counts = dict[Place, Counter[str]]

_LEAST_RECORDS = 4
_MOST_SHOWN = 3
_GLIMPSE = 100
_RECORDS_MASKED = 20
_HEADER = "\0"
_MACHINE = re.compile(r"\[?[A-Za-z][\w.-]*\d\]?|[a-z][\w-]*")
"""A header's word that may name a host or a worker."""
_FIXTURE = re.compile(r"(?i)[-+]?[\d.]+ ?[a-zµ%]{0,5}|(?:ssh|utf-?|ipv|sha|http/|tlsv?|md|oauth|ec|s)[\d.]+")
"""A limit or a protocol's name, which is no finding when it never varies."""
_MEASURE = re.compile(r"[-+]?[\d.]+ ?[A-Za-zµ%]{0,5}")


class Counted(NamedTuple):
    counts: Counts
    drawn: int
    """The records that were counted."""
    records: int
    """The records that they stand for."""


class Values:
    """Judged from the templates' samples."""

    def __init__(self, tallies: Mapping[Template, Tally], layouts: Sequence[Layout]) -> None:
        self._tallies, self._layouts = tallies, layouts
        self._counted = {
            each: self._count(each, _glimpse(tally), tally.count) for each, tally in tallies.items() if tally.drawn
        }

    def of(self, template: Template) -> list[str]:
        """A glimpse rules out most templates, and only the others have their whole sample counted."""
        if not (own := self._counted.get(template)):
            return []
        drawn = self._tallies[template].drawn
        if own.drawn == len(drawn):
            return self._safely(template, drawn, own)
        is_promising = _standing_out(template, own, self._others(template), leniency=2)
        return self.among(template, drawn, own.records) if is_promising else []

    def _others(self, template: Template) -> list[Counted]:
        return [each for other, each in self._counted.items() if other is not template]

    def among(self, template: Template, drawn: Sequence[Drawn], records: int) -> list[str]:
        return self._safely(template, drawn, self._count(template, drawn, records))

    def _safely(self, template: Template, drawn: Sequence[Drawn], own: Counted) -> list[str]:
        found = _standing_out(template, own, self._others(template))
        return list(
            islice(
                (text for place, value, text in found if self._is_public(template, drawn, place, value)), _MOST_SHOWN
            )
        )

    def _is_public(self, template: Template, drawn: Sequence[Drawn], place: Place, value: str) -> bool:
        """Masking is slow, so it waits until a value stands out. No record that is tried may lose the value by it."""
        holding = list(islice((each for each in drawn if value in each[-1]), _RECORDS_MASKED))
        for tried in (holding, drawn):
            if times := self._count(template, tried, 0).counts[place][value]:
                safe = [(*each[:-1], masked(each[-1])) for each in tried]
                return safe == tried or self._count(template, safe, 0).counts[place][value] == times
        return False

    def _count(self, template: Template, drawn: Sequence[Drawn], records: int) -> Counted:
        has_secret, layouts = "***" in template.text, self._layouts
        entries = [layouts[file].parse(masked(text) if has_secret else text) for _, file, _, _, text in drawn]
        rows = (template.variables(entry.subject, often=len(entries) > 50) for entry in entries)
        columns = zip(*(row for row in rows if len(row) == len(template.slots)), strict=True)
        counts: Counts = defaultdict(Counter, zip(template.slots, map(Counter, columns), strict=False))
        for entry in entries:
            for name, field in entry.fields.items():
                counts[name][as_text(field)] += 1
        for header, times in Counter(entry.header for entry in entries).items():
            for at, word in enumerate(header.split()):
                if _MACHINE.fullmatch(word):
                    counts[f"{_HEADER}{at}"][word] += times
        return Counted(counts, len(entries), records)


def _glimpse(tally: Tally) -> list[Drawn]:
    """The lowest lots are a random sample too."""
    return tally.drawn if len(tally.drawn) == tally.count else sorted(tally.drawn)[:_GLIMPSE]


def _standing_out(
    template: Template, own: Counted, others: Sequence[Counted], leniency: float = 1
) -> list[tuple[Place, str, str]]:
    """The weightiest first, each with its text. A field's value must also be less common in the other templates."""
    counts, drawn, exact = own.counts, own.drawn, own.drawn == own.records
    if drawn < _LEAST_RECORDS:
        return []
    found: dict[tuple[Place, str, str], float] = {}
    told = {word for word in template.shown if "<" not in word}
    for place, values in counts.items():
        (value, times), *rest = values.most_common(2)
        share, runner_up = times / drawn, rest[0][1] if rest else 0
        if share * leniency < 0.3 or times * leniency < max(3, 2.5 * runner_up) or value in told or not value.strip():
            continue
        if isinstance(place, str):
            elsewhere = _share_among(others, place, value)
            # A header's word that belongs to this template alone is its component, which the sample shows.
            if (
                elsewhere > 0.6 * share * leniency**0.5
                or "\n" in value
                or (place.startswith(_HEADER) and not elsewhere)
            ):
                continue
        elif not rest and _FIXTURE.fullmatch(_named(template, place, value).rpartition("=")[2]):
            continue
        if _MEASURE.fullmatch(value) and share * leniency < 0.6 and not _is_named_by_stem(template, place):
            continue
        told.add(value)
        percent = 100 if times == drawn else min(round(100 * share), 99)
        weight = share + (_is_named_by_stem(template, place) or not _MEASURE.fullmatch(value)) + bool(rest) / 2
        text = f"{_named(template, place, one_line(value, 90))} {'' if exact else '~'}{percent}%"
        found[place, value, text] = weight
    return sorted(found, key=lambda each: -found[each])


def _share_among(others: Sequence[Counted], place: str, value: str) -> float:
    holding = sum(each.counts[place][value] * each.records / each.drawn for each in others if place in each.counts)
    return holding / (sum(each.records for each in others) or 1)


def _is_named_by_stem(template: Template, place: Place) -> bool:
    return isinstance(place, int) and bool(around_placeholder(template.shown[place])[0])


def _named(template: Template, place: Place, value: str) -> str:
    if isinstance(place, str):
        return value if place.startswith(_HEADER) else f"{place}={value}"
    before, _, after = around_placeholder(template.shown[place])
    separator = template.separators[place].rstrip("\"'")
    name = f"{template.shown[place - 1]}=" if place and separator == "=" else ""
    return f"{name}{before}{value}{after}"
