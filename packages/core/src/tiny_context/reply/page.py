"""A Page collects a reply's title, payload and notes, and never lets them outgrow the budget."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from tiny_context.model.context import active_call, as_difference
from tiny_context.model.errors import FollowUp
from tiny_context.model.limits import REPLY_TOKENS
from tiny_context.model.notes import Code, Note
from tiny_context.model.pictures import Image
from tiny_context.reply.phrases import clip, count
from tiny_context.reply.tokens import budget_cost, estimate_tokens, longest_prefix

DataT = TypeVar("DataT", covariant=True)

_LEDGER_TOKENS = 36
_LEAST_TOKENS = 64
"""Below this, a title and the ledger would leave no room for an answer."""
_CLOSING_TOKENS = 200
_USUAL_ECHO_TOKENS = 40
"""Of the arguments that follow-ups repeat, as much as the closing room allows for."""
_NOTE_CHARACTERS = 1_500
_TITLE_CHARACTERS = 400


@dataclass(frozen=True)
class Reply(Generic[DataT]):
    """A tool's answer."""

    text: str
    """What an agent sees: a title line, the payload, notes, then the ledger."""
    data: DataT
    """The same answer, ready for JSON."""
    follow_ups: tuple[FollowUp, ...] = ()
    """The calls that the text suggests."""
    notes: tuple[str, ...] = ()
    """The text's notes, as printed. `data["notes"]` has them with their codes."""
    images: tuple[Image, ...] = ()
    """What `read_section` drew, each with its `data` and `media_type`, in the order in which the text lists them."""


class Draft(NamedTuple, Generic[DataT]):
    """A reply that lacks only its ledger."""

    text: str
    data: DataT
    raw_tokens: int
    notes: tuple[Note, ...]
    images: tuple[Image, ...] = ()

    def with_ledger(self, seconds: float) -> str:
        returned = estimate_tokens(self.text) + 25 + sum(image.tokens for image in self.images)
        ledger = f"Returned ~{returned:,} tokens · raw ≈ {self.raw_tokens:,} tokens"
        if returned < self.raw_tokens:
            ledger += f" · {min(100 * (1 - returned / self.raw_tokens), 99.9):.1f}% saved"
        return f"{self.text}\n{ledger} · {seconds:.1f}s"


class Page:
    """Give the notes first, then add payload until it stops fitting, then `close` with what was cut.

    Notes may take a third of the budget. Room for the closing lines and the ledger is held back from the start.
    """

    def __init__(self, title: str, max_tokens: int = REPLY_TOKENS, *, closing_tokens: float = _CLOSING_TOKENS) -> None:
        call = active_call()
        self._limit = max(min(max_tokens, call.context.reply_tokens or max_tokens), _LEAST_TOKENS) - _LEDGER_TOKENS
        closing_tokens += 2 * max(budget_cost(call.echo) - _USUAL_ECHO_TOKENS, 0)
        self._closing_room = min(closing_tokens, self._limit / 2)
        self._note_room = self._limit / 3
        self._title = _fitted_title(title, self._limit / 4)
        self._lines: list[str] = []
        self._notes: dict[Note, None] = {}
        self._note_lines: dict[str, None] = {}
        self._notes_left_out = 0
        self._closing: list[str] = []
        self._offer = ""
        self.room = self._limit - self._closing_room - budget_cost(self._title + "\n")
        """Tokens left for the payload."""
        self.note(*call.notes)

    def note(self, *notes: Note) -> None:
        """Add notes, each once. They follow the payload, but it can't crowd them out."""
        for note in notes:
            if note not in self._notes:
                self._notes[note] = None
                self.aside(as_line(note))

    def aside(self, line: str) -> None:
        """Add a line among the notes that only helps with the next call, such as a table's columns."""
        if (line := clip(line, _NOTE_CHARACTERS)) in self._note_lines:
            return
        cost = budget_cost(line + "\n")
        spare = max(self.room, 0) + (self._closing_room / 2 if self._lines else 0)
        if cost > min(self._note_room, spare):
            self._notes_left_out += 1
            return
        self._note_lines[line] = None
        self._note_room -= cost
        self._closing_room -= max(cost - max(self.room, 0), 0)
        self.room -= cost

    def add(self, text: str) -> bool:
        """Add one or more whole lines if they fit."""
        if len(text) > 5 * self.room or (cost := budget_cost(text + "\n")) > self.room:
            return False
        self._lines.append(text)
        self.room -= cost
        return True

    def add_while_fitting(self, texts: Iterable[str]) -> int:
        """Add texts in order until one doesn't fit, and return how many did."""
        added = 0
        for text in texts:
            if not self.add(text):
                break
            added += 1
        return added

    def add_measured(self, lines: list[str]) -> None:
        """Add lines that the caller has already fitted to `room`."""
        self._lines += lines
        self.room -= sum(budget_cost(line + "\n") for line in lines)

    def can_close_with(self, line: str) -> bool:
        return budget_cost(line + "\n") <= self.room + self._closing_room - (8 if self._notes_left_out else 0)

    def close(self, line: str) -> None:
        """Say what was cut and which call gets it, in the room held back for that."""
        self._closing.append(line)

    def offer(self, line: str) -> None:
        """Suggest a call that only some readers will need. The first one given is kept, if there is room left."""
        self._offer = self._offer or line

    def finish(self, data: DataT, raw_tokens: int) -> Draft[DataT]:  # type: ignore[misc]
        call = active_call()
        self.note(*call.changes())
        head = "\n".join([self._title, *self._lines])
        notes = "".join("\n" + note for note in self._note_lines)
        closing = "".join("\n" + line for line in self._closing)
        left_out = f"\n(+{count(self._notes_left_out, 'note')})" if self._notes_left_out else ""
        spare = self._limit - budget_cost(head + notes + left_out)
        for worded, follow_up in list(call.hints.items()):
            if worded in closing and budget_cost(closing) > spare:
                closing = closing.replace(worded, as_difference(follow_up))
                call.hints[as_difference(follow_up)] = follow_up
        offer = f"\n{self._offer}" if self._offer and budget_cost(f"{closing}\n{self._offer}") <= spare else ""
        text = head + _shortened(closing, spare) + notes + left_out + offer
        return Draft(text, data, raw_tokens, tuple(self._notes))


def as_line(note: Note) -> str:
    return clip(f"skipped: {note}" if note.code is Code.SKIPPED else f"Note: {note}", _NOTE_CHARACTERS)


def _fitted_title(title: str, tokens: float) -> str:
    """A title starts with paths and ends with the finding, so a long one loses its start."""
    paths, dot, finding = title.partition(" · ")
    if len(title) > _TITLE_CHARACTERS or budget_cost(title) > tokens:
        kept = longest_prefix(paths[::-1][: _TITLE_CHARACTERS // 2], tokens / 2)
        title = title if kept == len(paths) else f"…{paths[len(paths) - kept :]}{dot}{finding}"
    return _shortened(clip(title, _TITLE_CHARACTERS), tokens)


def _shortened(text: str, tokens: float) -> str:
    return text if budget_cost(text) <= tokens else text[: longest_prefix(text, tokens - 1)] + "…"
