"""Comparing what two documents hold besides their text: pictures, link targets, hidden text and the like."""

from collections import Counter
from collections.abc import Mapping
from itertools import zip_longest

from tiny_context.reply.phrases import listing
from tiny_context.sources.source import Source
from tiny_context.views.documents import first_part

Unshown = Mapping[str, list[str]]
"""By what it is, each item in order. An item may end in a tab and its place, which is shown but not compared."""


def have_same_bytes(old: Source, new: Source) -> bool:
    return all(left == right for left, right in zip_longest(old.chunks(), new.chunks()))


def unshown_in(source: Source, *, with_document: bool = True) -> Unshown:
    found = dict(first_part(source).unshown) if with_document else {}
    if source.format.fingerprints:
        with source.reading():
            found |= source.format.fingerprints(source)
    return {what: items for what, items in found.items() if items}


def unshown_differences(old: Unshown, new: Unshown) -> list[str]:
    """A line for each sort of content that differs."""
    lines = []
    for what in dict.fromkeys([*old, *new]):
        before, after = old.get(what, []), new.get(what, [])
        if _contents(before) != _contents(after):
            sides = {"a": _only_in(before, after), "b": _only_in(after, before)}
            # The same place with other content is in both files.
            changed = (_places(before) & _places(after)).intersection(sides["a"]).intersection(sides["b"])
            groups = {"changed": [each for each in dict.fromkeys(sides["a"]) if each in changed]}
            for side, items in sides.items():
                groups[f"only in {side}"] = [each for each in items if each not in changed]
            found = [f"{how}: {listing(items, 5, '; ')}" for how, items in groups.items() if items]
            lines.append(f"{what} differ, {' · '.join(found) or 'in their order'}")
    return lines


def _contents(items: list[str]) -> list[str]:
    return [item.partition("\t")[0] for item in items]


def _places(items: list[str]) -> set[str]:
    """Those that hold one item, and so name it."""
    uses = Counter(item.partition("\t")[2] for item in items)
    return {place for place, times in uses.items() if place and times == 1}


def _only_in(items: list[str], others: list[str]) -> list[str]:
    unmatched, found = Counter(_contents(others)), []
    for content, _, place in (item.partition("\t") for item in items):
        unmatched[content] -= 1
        if unmatched[content] < 0:
            found.append(place or content)
    return found
