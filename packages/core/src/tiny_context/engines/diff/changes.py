"""What every comparison yields: changes, counted in full and described on demand."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from tiny_context.engines.diff.alignment import shared_length
from tiny_context.model.locator import Locator
from tiny_context.model.notes import Note
from tiny_context.reply.phrases import count

CONTEXT_CHARACTERS = 60
_LONGEST_WHOLE_VALUE = 200

ChangeKind = Literal["changed", "added", "removed", "moved"]


class Change(Protocol):
    @property
    def heading(self) -> str:
        """What it is listed under: a section or a sheet."""

    def preview(self, clipper: "Clipper") -> str:
        """Its lines in a reply."""

    def to_data(self) -> dict[str, Any]:
        """Its line in a report, for `exact_json`."""


@dataclass(kw_only=True)
class Comparison:
    mode: Literal["document", "table", "records", "files", "values", "packages", "log"]
    summary: str
    counts: dict[str, int]
    total: int
    """Changes to list."""
    changes: Callable[[int], Iterator[Change]]
    """The changes in order, after skipping so many."""
    repeats: int = 0
    """How many of the last changes repeat an earlier one, whose preview stands for them."""
    usual_most: int | None = None
    """How many to show unless the caller says, where each is so short that more than usual fit."""
    identical: bool
    raw_tokens: int
    preface: list[str] = field(default_factory=list)
    """Lines that go above the changes: the scope, and what holds for the whole."""
    details: dict[str, Any] = field(default_factory=dict)
    """The same, for `data` and for the report's summary line."""
    notes: list[Note] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    """Content that the two files hold in forms that can't be compared."""

    def add_differences(self, lines: list[str]) -> None:
        """For content that has no place among the changes."""
        if lines:
            self.preface += lines
            self.details["other_differences"] = lines
            self.summary = f"{self.summary.removeprefix('identical: ')} · {count(len(lines), 'other difference')}"
            self.identical = False

    def settle(self) -> "Comparison":
        """Nothing is called identical of which a part was not compared."""
        if parts := list(dict.fromkeys(self.not_compared)):
            self.preface.append(f"Not compared: {'; '.join(parts)}.")
            self.details["not_compared"] = parts
            self.summary, self.identical = self.summary.removeprefix("identical: "), False
        return self


class Clipper:
    """Shortens the long parts of a preview, and remembers having done so."""

    def __init__(self, characters: int) -> None:
        self.characters = characters
        self.clipped = False

    def text(self, text: str, parts: int = 1) -> str:
        """`text` is one of so many parts that share the room."""
        most = max(self.characters // parts, 60)
        if len(text) <= most + 30:
            return text
        self.clipped = True
        head = most * 3 // 4
        return f"{text[:head]}…[{count(len(text) - most, 'character')} clipped]…{text[head - most :]}"

    def pair(self, before: str, after: str) -> tuple[str, str]:
        """Two versions of a value. Long ones lose the ends that they share, so that what differs stays in sight."""
        most = min(len(before), len(after))
        if most <= _LONGEST_WHOLE_VALUE:
            return self.text(before, 4), self.text(after, 4)
        head, tail = far_from_change(before, after)
        self.clipped |= bool(head or tail)
        old, new = (("…" if head else "") + self.text(each[head : len(each) - tail], 4) for each in (before, after))
        return old + ("…" if tail else ""), new + ("…" if tail else "")

    def lines(self, lines: Iterable[str], total: int, noun: str, room: int | None = None) -> list[str]:
        """The leading lines that fit, and a count of the others."""
        kept: list[str] = []
        room = room or self.characters
        for line in lines:
            if kept and len(line) > room:
                break
            kept.append(self.text(line))
            room -= len(line) + 1
        if total > len(kept):
            self.clipped = True
            kept.append(f"…[{count(total - len(kept), f'more {noun}')} clipped]")
        return kept


def far_from_change(before: str, after: str) -> tuple[int, int]:
    """The characters at the start and at the end of two texts that are the same, and not needed as context."""
    most = min(len(before), len(after))
    head = shared_length(before, after, 0, 0, most)
    tail = shared_length(before, after, len(before), len(after), most - head, back=True)
    return max(head - CONTEXT_CHARACTERS, 0), max(tail - CONTEXT_CHARACTERS, 0)


def marked(removed: str, added: str) -> str:
    return (f"[-{removed}-]" if removed else "") + (f"{{+{added}+}}" if added else "")


def places(kind: ChangeKind, old: Locator, new: Locator) -> str:
    """A change's kind and where it is, naming the file only when it is in just one."""
    if kind == "added":
        return f"added [b {new}]"
    if kind == "removed":
        return f"removed [a {old}]"
    return f"{kind} [{old}]" if old == new else f"{kind} [a {old} → b {new}]"


def text_change_data(
    kind: ChangeKind, heading: str, old: tuple[Locator, str], new: tuple[Locator, str]
) -> dict[str, Any]:
    before = None if kind == "added" else {"locator": old[0].to_data(), "text": old[1]}
    after = None if kind == "removed" else {"locator": new[0].to_data(), "text": new[1]}
    return {"type": kind, "heading": heading, "before": before, "after": after}


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {kind}" for kind, number in counts.items() if number)


def notes_of(old: list[Note], new: list[Note]) -> list[Note]:
    """The notes on two files, each saying which it is about."""
    sides = {note: "a and b" if note in new else "a" for note in old} | {note: "b" for note in new if note not in old}
    return [note.about(side) for note, side in sides.items()]
