"""Applying a profile to one document: every value, or none and the reasons why."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tiny_context.engines.extract.profiles import Field, Profile
from tiny_context.formats import REGISTRY, Format, ocr_advice
from tiny_context.model.document import ILLEGIBLE, NO_TEXT_LAYER, UNSURE, Document
from tiny_context.model.errors import UnreadableFile, nearest
from tiny_context.model.locator import Locator
from tiny_context.model.notes import LEFT_FOR_LATER, Code, Note
from tiny_context.model.values import preview
from tiny_context.reply.phrases import listing, number_ranges
from tiny_context.sources.source import Source
from tiny_context.views.documents import document_parts, raw_tokens

_PLACES_KEPT = 4
_LINES_TO_SUGGEST_FROM = 300


class Found(NamedTuple):
    value: str
    locator: Locator


@dataclass
class Row:
    path: str
    reasons: list[str]
    values: dict[str, Found] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    raw_tokens: int = 0

    def to_data(self) -> dict[str, Any]:
        fields = {
            name: {"value": value, "locator": locator.to_data()} for name, (value, locator) in self.values.items()
        }
        status = "needs_review" if self.reasons else "matched"
        return {"path": self.path, "status": status, "fields": fields, "reasons": self.reasons}


def read_form(source: Source, profile: Profile) -> Row:
    try:
        if _format_of(source).name not in profile.formats:
            return Row(source.name, [f"its format is {source.format}, not {' or '.join(sorted(profile.formats))}"])
        form = _Form(profile)
        for part in document_parts(source):
            form.read(part)
    except UnreadableFile as error:
        return Row(source.name, [error.reason])
    reasons = list(form.reasons())
    values = {} if reasons else {each.name: form.places[each][0] for each in profile.fields}
    return Row(source.name, reasons, values, part.notes, raw_tokens(source, part))


def _format_of(source: Source) -> Format:
    """A text file stays text, though its `Label: value` lines may look like YAML or a table."""
    if source.claimed_format is None and not source.format.is_extracted:
        return next(each for each in REGISTRY.formats if each.is_plain)
    return source.format


class _Form:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.places: dict[Field, list[Found]] = {each: [] for each in profile.fields}
        self._counts = dict.fromkeys(profile.fields, 0)
        self._missing_anchors = dict.fromkeys(profile.anchors)
        self._unread_pages: list[int] = []
        self._waiting: list[Note] = []
        self._first_lines: list[str] = []

    def read(self, part: Document) -> None:
        self._unread_pages += [number for number, mark in part.marks.items() if NO_TEXT_LAYER in mark]
        self._waiting += [note for note in part.notes if note.code in LEFT_FOR_LATER]
        labels = tuple(each.label for each in self.profile.fields)
        table_lines = {
            start + line.start()
            for start, _, end in part.tables
            for line in re.finditer("(?m)^", part.text[start : end - 1])
        }
        offset = 0
        for written in part.text.split("\n"):
            in_table = offset in table_lines
            line = written.strip().removeprefix("|").strip(" |") if in_table else written.strip()
            self._missing_anchors.pop(line, None)
            if line and len(self._first_lines) < _LINES_TO_SUGGEST_FROM:
                self._first_lines.append(line[:200])
            for each in self.profile.fields if line.startswith(labels) else ():
                if line.startswith(each.label):
                    self._counts[each] += 1
                    if self._counts[each] <= _PLACES_KEPT:
                        value = _value_after(line[len(each.label) :], in_table)
                        self.places[each].append(Found(value, part.locate(offset)))
            offset += len(written) + 1

    def reasons(self) -> Iterator[str]:
        if self._unread_pages:
            pages = number_ranges(self._unread_pages)
            yield f"{NO_TEXT_LAYER} on pages {pages}, which may hold a label.{ocr_advice()}".rstrip(".")
        for note in self._waiting:
            cause = "OCR has yet to read" if note.code is Code.NOT_YET_RECOGNISED else "time ran out before"
            yield f"{cause} {note.place}. Repeat the call to go on"
        for anchor in self._missing_anchors:
            yield f"anchor {preview(anchor)} is missing{_nearest(anchor, self._first_lines)}"
        for each, found in self.places.items():
            label = f"{each.name}: label {preview(each.label)}"
            if not found:
                starts = [line[: len(each.label)] for line in self._first_lines]
                yield f"{label} is missing{_nearest(each.label, starts)}"
            elif len(found) > 1:
                where = listing([str(locator) for _, locator in found])
                yield f"{label} is repeated: it starts {self._counts[each]:,} lines ({where})"
            elif not found[0].value:
                yield f"{label} has no value after it ({found[0].locator})"
            elif UNSURE in found[0].value or ILLEGIBLE in found[0].value:
                yield f"{each.name}: OCR is unsure of the value at {found[0].locator}"
            elif fault := _fault(found[0].value, each.type):
                yield f"{each.name}: the value at {found[0].locator} is not {fault}"


def _value_after(rest: str, in_table: bool) -> str:
    """The rest of the line; in a table, the rest of the label's cell or else the next cell."""
    rest = rest.strip()
    if not in_table and not rest.startswith("| "):
        return rest
    own_cell, *others = re.split(r"(?<!\\)\|", rest)
    return own_cell.strip() or "".join(others[:1]).strip()


def _nearest(wanted: str, lines: list[str]) -> str:
    return "".join(f" (nearest: {preview(near)})" for near in nearest(wanted, lines, 1, 0.8))


def _fault(value: str, wanted: str) -> str:
    if wanted == "decimal" and not re.fullmatch(r"[+-]?[0-9]+(?:\.[0-9]+)?", value):
        return "a plain decimal"
    if wanted == "date" and not _is_date(value):
        return "a real date as YYYY-MM-DD"
    return ""


def _is_date(value: str) -> bool:
    try:
        return datetime.date.fromisoformat(value).isoformat() == value
    except ValueError:
        return False
