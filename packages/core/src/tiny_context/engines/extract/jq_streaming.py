"""Giving jq a large document a part at a time, as far as the program's first stages allow."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from tiny_context.engines.extract.jq_stages import first_stage
from tiny_context.model.large_values import Large, LargeArray, Run, weight_of
from tiny_context.model.limits import CALL_MEMORY
from tiny_context.model.values import KeyPath, Spot, Values
from tiny_context.reply.exact_json import exact_json

_SHARE_OF_MEMORY = 0.85


class Job(NamedTuple):
    program: str
    text: str
    """Its input, as JSON."""
    values: Values
    """Where that lies."""
    is_selected: bool = True
    """False for an input that was computed, whose parts have no places of their own."""


class TooLarge(Exception):
    """The program needs more at once than fits in memory."""


class Streamer:
    def __init__(self, results: Callable[[Job], Generator[str, None, None]]) -> None:
        self._results = results

    def jobs(self, program: str, values: Values) -> Generator[Job, None, None]:
        """Their results, in turn, are the program's."""
        value = values.value
        stage, rest = (first_stage(program) if isinstance(value, Large) else None) or (None, "")
        is_object = isinstance(value, dict)
        match stage:
            case ("step", str() as key, _) if is_object:
                yield from self.jobs(rest, _member(values, key, value.get(key)))
            case ("step", int() as index, _) if not is_object:
                is_there = -len(value) <= index < len(value)
                at = index % len(value) if is_there else len(value)
                yield from self.jobs(rest, _member(values, at, value[at] if is_there else None))
            case ("step", slice() as part, _) if not is_object:
                indexes = range(len(value))[part]
                require_room(value.weight * len(indexes) // max(len(value), 1))
                yield _computed(rest, _array(_text(value[index]) for index in indexes), values)
            case ("step", _, _):
                yield _computed(program, "{}" if is_object else "[]", values)  # For jq's own error.
            case ("each", _, _):
                yield from self._each(".[]", rest, values)
            case ("length", _, _):
                yield _computed(rest, str(len(value)), values)
            case ("type", _, _):
                yield _computed(rest, '"object"' if is_object else '"array"', values)
            case ("keys" | "keys_unsorted", _, _) if is_object:
                keys = sorted(value) if stage.kind == "keys" else value
                yield _computed(rest, _array(map(exact_json, keys)), values)
            case ("to_entries", _, _) if is_object:
                yield from self._collected(partial(self._each, "to_entries[]", values=values), rest, values)
            case ("collect", _, inner):
                yield from self._collected(lambda more: self.jobs(f"{inner}\n| {more}", values), rest, values)
            case ("limit", most, inner):
                with closing(self._all_results(self.jobs(inner, values))) as results:
                    first = list(islice(results, most))
                yield from (_computed(rest, each, values) for each in first)
            case _:
                yield Job(program, _text(value), values)

    def _each(self, opening: str, rest: str, values: Values) -> Generator[Job, None, None]:
        large = values.value
        for first, run in zip(large.firsts, large.runs, strict=False):
            if opening == ".[]" and run.is_large:
                key, member = next(iter(run.members().items())) if isinstance(large, dict) else (first, large[first])
                yield from self.jobs(rest, _member(values, key, member))
            else:
                part = values if isinstance(large, dict) else _from(values, first, LargeArray([run]))
                yield Job(f"{opening} | {rest}", _run_text(run), part)

    def _collected(
        self, items_through: Callable[[str], Generator[Job, None, None]], rest: str, values: Values
    ) -> Generator[Job, None, None]:
        """For an array that the program builds. `items_through` gives the jobs that pass its items to a program."""
        stage, after = first_stage(rest) or (None, "")
        match stage:
            case ("each", _, _):
                yield from items_through(after)
            case ("collect", _, inner) if (inside := first_stage(inner)) and inside[0].kind == "each":
                yield from self._collected(lambda more: items_through(f"{inside[1]}\n| {more}"), after, values)
            case ("length", _, _):
                yield _computed(after, str(sum(1 for _ in self._all_results(items_through("0")))), values)
            case _:
                yield _computed(rest, _array(self._all_results(items_through("."))), values)

    def _all_results(self, jobs: Generator[Job, None, None]) -> Generator[str, None, None]:
        for job in jobs:
            yield from self._results(job)


def _computed(program: str, text: str, values: Values) -> Job:
    return Job(program, text, values, is_selected=False)


def _member(values: Values, key: str | int, member: Any) -> Values:
    return Values(member, lambda path: values.locate((key, *path)))


def _from(values: Values, first: int, items: Any) -> Values:
    """Some items of an array, counted from the first of them."""

    def locate(path: KeyPath) -> Spot:
        return values.locate((first + int(path[0]), *path[1:]) if path else ())

    return Values(items, locate)


def require_room(weight: int) -> None:
    if weight > CALL_MEMORY.bytes * _SHARE_OF_MEMORY:
        raise TooLarge


def _text(value: Any) -> str:
    if not isinstance(value, Large):
        return exact_json(value)
    require_room(value.weight)
    members = ",".join(_run_text(run)[1:-1] for run in value.runs if run.count)
    return f"{{{members}}}" if isinstance(value, dict) else f"[{members}]"


def _run_text(run: Run) -> str:
    if not run.is_large:
        return run.text() or exact_json(run.members())
    if isinstance(members := run.members(), list):
        return f"[{_text(members[0])}]"
    return "{" + "".join(f"{exact_json(key)}:{_text(member)}" for key, member in members.items()) + "}"


def _array(items: Iterable[str]) -> str:
    pieces, weight, remaining = [], 0, iter(items)
    while batch := list(islice(remaining, 1_000)):
        pieces.append(",".join(batch))
        require_room(weight := weight + weight_of(pieces[-1]))
    return f"[{','.join(pieces)}]"
