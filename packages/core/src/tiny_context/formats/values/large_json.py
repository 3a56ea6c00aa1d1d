"""A JSON document that is too large to hold: checked through a window that slides over it, and cut into runs."""

import json
import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tiny_context.formats.values.json_parser import JsonParser, refuse_constant, without_duplicates
from tiny_context.formats.values.json_runs import JsonRun, LargeMember, Shelf, TextRun, locate, settle_repeats
from tiny_context.model.context import active_call, report_progress
from tiny_context.model.large_values import Large, LargeArray, LargeObject, most_text_to_hold, weight_of
from tiny_context.model.limits import DOCUMENT_SIZE, MAX_NESTING
from tiny_context.model.values import KeyPath, LineIndex, Position, Problem, Spot, is_too_deep
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces
from tiny_context.sources.writing import scratch_folder

_RUNS_TO_HOLD = 128
_LONGEST_QUOTED = 200
"""A fault's message quotes the word that comes next."""
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_COMMA = re.compile(r"[ \t\r\n]*,[ \t\r\n]*")
_CUT: Any = object()

# The values are only checked here, so a number may as well be rounded.
_CHECKER = json.JSONDecoder(object_pairs_hook=without_duplicates, parse_constant=refuse_constant)
_check: Callable[[str, int], tuple[Any, int]] = _CHECKER.scan_once  # type: ignore[attr-defined]


@dataclass
class _Gathering:
    """The run that is being read. It starts where the window does."""

    end: int = 0
    count: int = 0
    keys: list[str] = field(default_factory=list)
    is_strict: bool = True


class LargeJsonParser(JsonParser):
    """It reports what `JsonParser` would. An array or object that doesn't fit in the window is `Large`."""

    def __init__(self, source: Source, *, with_comments: bool) -> None:
        super().__init__(source, "", with_comments=with_comments)
        resources = active_call().resources
        folder = resources.enter_context(scratch_folder())
        self._shelf = Shelf(source, resources.enter_context((folder / "runs").open("w+b")))
        self._run_length = max(most_text_to_hold() // _RUNS_TO_HOLD, 1)
        self._pieces = self._cut_text()
        self._origin = Position(1, 1)
        self._has_all = self._is_trying = False
        self._openings: list[Position] = []
        self._root: Any = None
        self._spot = Spot(self._origin, self._origin, 1)

    def locate(self, path: KeyPath) -> Spot:
        return locate(self._root, self._spot, path) if isinstance(self._root, Large) else self._spot

    def _cut_text(self) -> Iterator[str]:
        source = self._source
        for text, _, end in text_pieces(source, limit=DOCUMENT_SIZE):
            report_progress(end, None if source.compressed else source.size, f"Reading {source.name}")
            yield from (text[at : at + self._run_length] for at in range(0, len(text), self._run_length))

    def _fill(self, length: int) -> None:
        pieces, held = [self._text], len(self._text)
        while held < length and not self._has_all:
            pieces.append(next(self._pieces, ""))
            held, self._has_all = held + len(pieces[-1]), not pieces[-1]
        self._text = "".join(pieces)
        self._lines = LineIndex(self._text, *self._origin)

    def _slide(self) -> None:
        self._origin = self._position(self._at)
        self._text, self._at, self._failures = self._text[self._at :], 0, 0
        self._fill(2 * self._run_length)

    def _position(self, at: int) -> Position:
        """Quicker than the index of lines, which is worth building only for a window with faults."""
        breaks = self._text.count("\n", 0, at)
        column = at - self._text.rfind("\n", 0, at) if breaks else at + self._origin.column
        return Position(self._origin.line + breaks, column)

    def _tried(self, read: Callable[[], Any]) -> Any:
        """The result, or `_CUT` with nothing moved or reported, if it ran into the end of the window."""
        before, report, problems = (self._at, self._broken, self._recovering), self._report, list[Problem]()
        self._report, self._is_trying = problems.append, True
        result = read()
        self._report, self._is_trying = report, False
        if self._at + 1 >= len(self._text) and not self._has_all:
            self._at, self._broken, self._recovering = before
            return _CUT
        for problem in problems:
            assert report
            report(problem)
        return result

    def _uncut(self, read: Callable[[], Any]) -> Any:
        while (result := self._tried(read)) is _CUT:
            self._fill(2 * len(self._text) + self._run_length)
        return result

    def _peek(self) -> str:
        if self._is_trying:
            return super()._peek()
        character: str = self._uncut(super()._peek)
        if len(self._text) - self._at < _LONGEST_QUOTED:
            self._fill(self._at + _LONGEST_QUOTED)
        return character

    def _opened_at(self, opened: int) -> Position:
        return super()._opened_at(opened) if self._is_trying else self._openings[-1]

    def _document(self) -> Any:
        start = self._position(self._at)
        self._root = self._large() if self._text[self._at] in "[{" else self._uncut(self._value)
        self._spot = Spot(start, start, self._position(self._at).line)
        return self._root

    def _large(self) -> Large:
        """The array or object that starts here."""
        is_object, opening = self._text[self._at] == "{", self._position(self._at)
        if len(self._awaited) >= MAX_NESTING:
            raise self._source.too_deep(opening.line)
        self._awaited.append(closer := "}" if is_object else "]")
        self._openings.append(opening)
        self._at += 1
        runs: list[JsonRun] = []
        run, count = None, 0
        for _ in self._member_starts(0, closer):
            if run is None:
                self._slide()
                run = _Gathering()
            elif not _COMMA.fullmatch(self._text, run.end, self._at):
                run.is_strict = False
            ended = [] if self._pass_strict_members(run, is_object) else self._member(run, count + run.count)
            if ended := ended or (self._shelved(run, is_object) if run.end >= self._run_length else []):
                runs += ended
                run, count = None, count + sum(each.count for each in ended)
        runs += self._shelved(run, is_object) if run else []
        self._awaited.pop()
        self._openings.pop()
        for key, position, first in settle_repeats(runs) if is_object and not self._broken else ():
            self._path.append(key)
            self._duplicate(key, position, first)
            self._path.pop()
        return LargeObject(runs) if is_object else LargeArray(runs)

    def _pass_strict_members(self, run: _Gathering, is_object: bool) -> bool:
        """Move to the end of the last that the C parser accepts, and that a comma follows. False if there is none."""
        text, at, end, keys = self._text, self._at, self._at, run.keys
        most, count, long = self._run_length, 0, 2 * (MAX_NESTING - len(self._awaited))
        while not count or at < most:
            try:
                if is_object:
                    key, at = _check(text, at)
                    if type(key) is not str or not (colon := _COLON.match(text, at)):
                        break
                    at = colon.end()
                value, stop = _check(text, at)
            except (ValueError, StopIteration, RecursionError):
                break
            if not (comma := _COMMA.match(text, stop)):
                break
            if stop - at > long:
                self._check_depth(value, at, stop)
            if is_object:
                keys.append(key)
            at, end, count = comma.end(), stop, count + 1
        if count:
            run.count += count
            run.end = self._at = end
        return count > 0

    def _check_depth(self, value: Any, start: int, end: int) -> None:
        levels = MAX_NESTING - len(self._awaited)
        if self._text.count("[", start, end) + self._text.count("{", start, end) > levels and is_too_deep(
            value, levels
        ):
            raise self._source.too_deep()

    def _member(self, run: _Gathering, index: int) -> list[JsonRun]:
        """Read one with care. It joins the run, unless it is large itself. Returns the runs that it ends."""
        key_at = self._at
        key = self._uncut(self._key) if self._awaited[-1] == "}" else None
        self._path.append(index if key is None else key)
        ended = []
        if self._has_value():
            start, is_container = self._at, self._text[self._at] in "[{"
            if (value := (self._tried if is_container else self._uncut)(self._value)) is _CUT:
                ended = [*self._shelved(run, key is not None), self._large_member(key, key_at)]
            else:
                self._check_depth(value, start, self._at)
                run.is_strict = run.is_strict and self._is_strict(key_at, key is not None)
                run.count, run.end = run.count + 1, self._at
                run.keys += [] if key is None else [key]
        self._path.pop()
        return ended

    def _is_strict(self, start: int, has_key: bool) -> bool:
        text = self._text[start : self._at]
        try:
            _CHECKER.decode(f"{{{text}}}" if has_key else text)
        except (ValueError, RecursionError):
            return False
        return True

    def _large_member(self, key: str | None, key_at: int) -> LargeMember:
        start, value_start = self._position(key_at), self._position(self._at)
        value = self._large()
        return LargeMember(
            start=start,
            count=1,
            length=value.length,
            weight=value.weight,
            hashes=array("q", [] if key is None else [hash(key)]),
            key=key,
            value=value,
            spot=Spot(start, value_start, self._position(self._at).line),
        )

    def _shelved(self, run: _Gathering, is_object: bool) -> list[JsonRun]:
        if not run.count:
            return []
        text = f"{{{self._text[: run.end]}}}" if is_object else f"[{self._text[: run.end]}]"
        shelved = TextRun(
            start=self._origin,
            count=run.count,
            length=len(text),
            weight=weight_of(text),
            hashes=array("q", sorted(map(hash, run.keys))),
            shelf=self._shelf,
            place=self._shelf.put(text),
            is_strict=run.is_strict,
        )
        return [shelved]
