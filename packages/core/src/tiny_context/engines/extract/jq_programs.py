"""Running a jq program over a file, with no environment, no other files and no rounding."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import cache, cached_property, partial
from itertools import chain, islice
from typing import Any, NamedTuple

from tiny_context.engines.extract.jq_streaming import Job, Streamer, TooLarge, require_room
from tiny_context.engines.extract.matches import Place, Tally
from tiny_context.formats import Format, names_of, values_format
from tiny_context.model.context import deadline, hint
from tiny_context.model.errors import ToolError, UnsupportedFile
from tiny_context.model.large_values import Large
from tiny_context.model.limits import CALL_MEMORY, RUNAWAY_SECONDS
from tiny_context.model.locator import Locator, Unit
from tiny_context.model.notes import Code, Note
from tiny_context.model.values import Values, type_name
from tiny_context.reply.exact_json import exact_json
from tiny_context.reply.masking import masked_value
from tiny_context.reply.phrases import count, listing, one_line
from tiny_context.sources.source import Source
from tiny_context.views.elements import element_values
from tiny_context.views.values import load_values

# The program goes in brackets, where `import` and `include` are syntax errors. The binding supplies no further inputs,
# so each input is an array: the value, then the values that `inputs` yields.
_BEFORE = (
    '{} as $ENV | def env: {}; def modulemeta: error("modules are not available"); '
    "def halt_error: error; def halt_error(_): error; .[1:] as $__rest | def inputs: $__rest[]; "
    'def input: error("input is not available; use [., inputs]"); .[0] | ('
)
_AFTER = "\n\n) | tojson"
_STRINGS_AND_COMMENTS = re.compile(r'"(?:[^"\\]|\\[^(])*"|#.*')
_LONG_NUMBER = re.compile(r"\d(?:\.?\d){15,}")
_RECORDS_IN_A_BATCH = 5_000
_CHARACTERS_PARSED_IN_A_SECOND = 5 << 20
_KEYS_LISTED = 30
_MOST_LOCATED = 10_000
_LARGEST_LOCATED_INPUT = 16 << 20
_ROUNDED = Note(Code.METHOD, "jq's arithmetic keeps about 16 digits, so a computed number may be rounded.")
_OVERRUN = f"The jq program ran past the limit of {RUNAWAY_SECONDS:g} seconds. Bound it, as with limit(100; …)."

_compiling = threading.Lock()


class _Input(NamedTuple):
    program: str
    text: str
    values: Values
    last: Values
    is_located: bool = True
    """Whether to find each result's own lines."""


class JqProgram:
    def __init__(self, program: str) -> None:
        code = _STRINGS_AND_COMMENTS.sub('""', program)
        if re.match(r"\s*(?:\"\"\s*)*(import|include|module)\b", code):
            raise ToolError("jq can't import or include other files here. Put the definitions in the program itself.")
        self._slurps = re.search(r"(?<![\w.$])inputs\b(?!\s*:)", code) is not None
        self._program = program.strip() or "."
        self._compiled, self._compiled_paths = cache(_compiled), cache(_compiled_paths)
        self._compiled(self._program)
        self._reads_environment = re.search(r"\$ENV\b|(?<![\w.$])env\b(?!\s*:)", code) is not None
        self.shape = ""
        """What the first input is, for a reply that found nothing."""

    def scan(self, source: Source, tally: Tally) -> tuple[list[Note], int]:
        """Add the results for a file to a tally. Returns the file's notes and its tokens."""
        notes = dict.fromkeys([Note(Code.METHOD, "jq sees an empty environment.")] if self._reads_environment else [])
        for batch in self._batches(source, tally):
            with _running(batch) as ends:
                for each in batch:
                    if self._add_results(source, each, tally, ends):
                        notes[_ROUNDED] = None
        return [*source.notes, *notes], source.estimated_tokens()

    def _batches(self, source: Source, tally: Tally) -> Iterator[list[_Input]]:
        if source.format.elements:
            records = iter([element_values(source, masks=not source.is_named)])
        else:
            records = load_values(source, _format_for_jq(source))
        for first in islice(records, 1):
            self.shape = self.shape or _shape(first.value)
            if isinstance(first.value, Large):
                yield from self._parts_of_large(source, first, tally)
                return
            inputs = self._inputs(source, chain([first], records))
            while batch := list(islice(inputs, _RECORDS_IN_A_BATCH)):
                yield batch

    def _parts_of_large(self, source: Source, document: Values, tally: Tally) -> Iterator[list[_Input]]:
        def given(job: Job) -> _Input:
            is_located = job.is_selected and tally.occurrences < _MOST_LOCATED
            return _Input(job.program, f"[{job.text}]", job.values, job.values, is_located)

        def results(job: Job) -> Generator[str, None, None]:
            with _running([part := given(job)]) as ends, closing(self._results(source, part)) as found:
                for result in found:
                    _keep_to(ends)
                    yield result

        try:
            if source.is_named:
                yield from ([given(job)] for job in Streamer(results).jobs(self._program, document))
            else:
                # Masking needs each value's surroundings, and makes a second copy.
                require_room(2 * document.value.weight)
                yield list(self._inputs(source, iter([document])))
        except TooLarge:
            raise source.error(_too_large(source, document.value)) from None

    def _add_results(self, source: Source, given: _Input, tally: Tally, ends: float) -> bool:
        """Returns whether a result may have been rounded."""
        rounded = False
        # The binding complains on stderr if a run that was left unfinished reaches the garbage collector.
        with (
            closing(self._results(source, given)) as results,
            closing(
                _Locating(source, given, self._compiled_paths(given.program) if given.is_located else None)
            ) as locating,
        ):
            for index, result in enumerate(results):
                _keep_to(ends)
                is_string = result.startswith('"')
                tally.add(
                    json.loads(result) if is_string else result, partial(locating.place, index), is_string=is_string
                )
                rounded = rounded or (index < 10 and _may_be_rounded(result, given.text))
        return rounded

    def _inputs(self, source: Source, records: Iterator[Values]) -> Iterator[_Input]:
        for first in records:
            last, texts = first, [_input_text(source, first)]
            for last in records if self._slurps else ():
                texts.append(_input_text(source, last))
            yield _Input(self._program, f"[{','.join(texts)}]", first, last)

    def _results(self, source: Source, given: _Input) -> Generator[str, None, None]:
        try:
            yield from self._compiled(given.program)(given.text)
        except ValueError as error:
            line = given.values.locate(()).value.line
            advice = f"The input is {_shape(given.values.value)}."
            if source.format.value_per_line and not self._slurps:
                advice += " The program runs on each record; start it with `[., inputs] |` to get them as one array."
            if source.format.elements:
                advice += (
                    ' An attribute is ["@name"], text beside one is ["#text"], and repeated elements are an array.'
                )
            raise source.error(
                f"jq failed on the value at line {line}: {one_line(str(error), 300)}. {advice}"
            ) from error


@contextmanager
def _running(batch: list[_Input]) -> Iterator[float]:
    """Yields when the time is up. jq parses its input as it runs, and loading is not what the limit is for."""
    seconds = RUNAWAY_SECONDS + sum(len(each.text) for each in batch) / _CHARACTERS_PARSED_IN_A_SECOND
    with deadline(_OVERRUN, seconds):
        yield time.monotonic() + seconds


def _keep_to(ends: float) -> None:
    if time.monotonic() > ends:
        raise ToolError(_OVERRUN)


def _too_large(source: Source, value: Any) -> str:
    path = ""
    while isinstance(value, dict) and (inner := [e for e in islice(value.items(), 200) if isinstance(e[1], Large)]):
        key, value = max(inner, key=lambda each: each[1].weight)
        path += f".{key}" if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else f".{json.dumps(key)}"
    example = f"limit(3; {path or '.'}[])"
    cause = "this program needs all of it at once" if source.is_named else "a folder's files are masked whole"
    return (
        f"{cause}, which would take more memory than {CALL_MEMORY}. Start with a path and [] to take "
        f"one item at a time: {hint('extract', path=source.name, jq=example)}. "
        f"To sort, group or sum: {hint('query_table', path=source.name)}"
    )


def _input_text(source: Source, record: Values) -> str:
    """Masked before the program runs, since it can part a credential from the key that shows it to be one."""
    return exact_json(record.value if source.is_named else masked_value(record.value))


class _Locating:
    """Finds each result's own lines when the program only selects, and otherwise gives its input's."""

    def __init__(self, source: Source, given: _Input, paths: Callable[[str], Iterator[Any]] | None) -> None:
        self._source, self._given = source, given
        is_one_document = not source.format.value_per_line and given.values is given.last
        self._find_paths = paths if is_one_document and len(given.text) <= _LARGEST_LOCATED_INPUT else None
        self._paths: Iterator[tuple[int, str]] | None = None

    def place(self, index: int) -> Place:
        if path := self._path_of(index):
            spot = self._given.values.locate(path)
            return self._lines(spot.key.line, spot.last_line)
        return self._whole

    @cached_property
    def _whole(self) -> Place:
        first = self._given.values.locate(())
        last = first if self._given.values is self._given.last else self._given.last.locate(())
        return self._lines(first.key.line, last.last_line)

    def _lines(self, first: int, last: int) -> Place:
        return Place(self._source.name, Locator.of(Unit.LINES, first, max(first, last)))

    def close(self) -> None:
        self._paths = None

    def _path_of(self, index: int) -> tuple[str | int, ...]:
        if self._find_paths is None or index >= _MOST_LOCATED:
            return ()
        self._paths = self._paths or enumerate(self._find_paths(self._given.text))
        try:
            steps: list[Any] = next((json.loads(path) for number, path in self._paths if number == index), [])
        except ValueError:
            self._find_paths = None
            return ()
        return _plain_steps(self._given.values.value, steps)


def _plain_steps(value: Any, steps: list[Any]) -> tuple[str | int, ...]:
    """A jq path as far as it exists, with indexes counted from the start."""
    path: list[str | int] = []
    for step in steps:
        if isinstance(value, list) and type(step) is int and -len(value) <= step < len(value):
            step %= len(value)
        elif not (isinstance(value, dict) and isinstance(step, str) and step in value):
            break
        path.append(step)
        value = value[step]
    return tuple(path)


def _compiled(program: str) -> Callable[[str], Iterator[Any]]:
    import jq

    # libjq includes ~/.jq in every program. putenv hides it from libjq alone: os.environ stays as it is.
    with _compiling, deadline(_OVERRUN):
        os.putenv("HOME", os.devnull)
        try:
            compiled = jq.compile(_BEFORE + program + _AFTER)
        except ValueError as error:
            cause = re.sub(r"^jq: error: | at <top-level>.*", "", str(error).partition("\n")[0])
            raise ToolError(f"The jq program is not valid: {cause}. Check it: {one_line(program)}") from error
        finally:
            if "HOME" in os.environ:
                os.putenv("HOME", os.environ["HOME"])
            else:
                os.unsetenv("HOME")
    return lambda text: iter(compiled.input_text(text))


def _compiled_paths(program: str) -> Callable[[str], Iterator[Any]] | None:
    """A program that catches errors would catch those of `path` too, and lose step with its own results."""
    if re.search(r"\btry\b|\)\?|\?//", program):
        return None
    try:
        return _compiled(f"path({program}\n\n)")
    except ToolError:
        return None


def _format_for_jq(source: Source) -> Format:
    if found := values_format(source):
        return found
    instead = hint("query_table", path=source.name) if source.format.is_table else "pattern or kind"
    readable = names_of(lambda each: each.values or each.elements)
    raise UnsupportedFile(source.name, f"this is {source.format}, and jq reads {readable}. Use {instead}.")


def _may_be_rounded(result: str, given: str) -> bool:
    return any("." not in number and number not in given for number in _LONG_NUMBER.findall(result[:2_000])[:3])


def _some_keys(value: dict[str, Any]) -> str:
    keys = list(islice(value, _KEYS_LISTED))
    return listing(keys, _KEYS_LISTED) + (f" and {len(value) - len(keys):,} more" if len(value) > len(keys) else "")


def _shape(value: Any) -> str:
    if isinstance(value, dict):
        return f"an object with keys {_some_keys(value)}" if value else "an empty object"
    if isinstance(value, list):
        return f"an array of {count(len(value), 'item')}" + (f", the first {_shape(value[0])}" if value else "")
    return f"a single {type_name(value)}"
