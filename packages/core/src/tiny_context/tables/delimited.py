"""CSV and its relatives: working out the dialect, and reading records with their line numbers."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

from tiny_context.model.context import report_progress
from tiny_context.model.notes import Code, Note
from tiny_context.reply.phrases import number_ranges
from tiny_context.sources.names import extension_of
from tiny_context.sources.source import Source
from tiny_context.sources.text import text_pieces
from tiny_context.tables.column_names import unique_names
from tiny_context.tables.layout import find_blocks
from tiny_context.tables.numbers import is_number, looks_like_number
from tiny_context.tables.rows import filled_rows

_DELIMITERS = "\t;|,"
"""In order of preference: a file that splits evenly on both tabs and commas has commas inside its cells."""
_SAMPLE_CHARACTERS = 64 * 1024
_SAMPLE_RECORDS = 300
_LONGEST_RECORD = 256 << 20
_LONGEST_QUOTED_LINES = 10_000

csv.field_size_limit(_LONGEST_RECORD)


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    """A file of one column has a delimiter that doesn't occur in it."""
    quote: str = '"'
    backslash_escapes: bool = False
    """A quote inside a cell is written `\\"` rather than doubled."""
    spaced: bool = False
    """Spaces follow each delimiter."""
    skip_lines: int = 0
    """1 for Excel's `sep=` line."""

    @property
    def reader_arguments(self) -> dict[str, Any]:
        """For `csv.reader`."""
        return {
            "delimiter": self.delimiter,
            "quotechar": self.quote,
            "escapechar": "\\" if self.backslash_escapes else None,
            "skipinitialspace": self.spaced,
        }

    @property
    def name(self) -> str:
        names = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space", _NO_DELIMITER: "line"}
        return f"{names.get(self.delimiter, self.delimiter)}-separated"


_NO_DELIMITER = "\x1f"


class Header(NamedTuple):
    names: list[str]
    """One for each field of a record, as query_table names them."""
    data_line: int
    """The line on which the first record after the header starts."""
    header_line: int | None
    """None if there is no header."""


def named_delimiter(source: Source) -> str:
    return "\t" if extension_of(source.name) in ("tsv", "tab") else ","


def sniff_dialect(source: Source) -> Dialect:
    text = next(text_pieces(source), ("",))[0]
    if len(text) > _SAMPLE_CHARACTERS:
        second_end = text.find("\n", text.find("\n") + 1) + 1
        text = text[: max(text.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1, second_end) or _SAMPLE_CHARACTERS]
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*(?:\n|$)', text):
        return replace(_with_quoting(text[declared.end() :], declared[1]), skip_lines=1)
    dialects = [_with_quoting(text, delimiter) for delimiter in _DELIMITERS if delimiter in text]
    scores = {dialect: _score(text, dialect) for dialect in dialects}
    if scores and max(scores.values()) > 0:
        return max(scores, key=lambda dialect: scores[dialect])
    if _is_spaced_numbers(text):
        return Dialect(" ", spaced=True)
    named = named_delimiter(source)
    return Dialect(_NO_DELIMITER if _sample(text, Dialect(named), wider_than=1) else named)


def _with_quoting(text: str, delimiter: str) -> Dialect:
    edge = re.escape(delimiter)

    def wrapped(quote: str) -> int:
        return len(re.findall(f"(?m)(?:^|{edge}) *{quote}[^{quote}\n]*{quote} *(?={edge}|$)", text))

    def widths(quote: str) -> int:
        return len(set(map(len, _sample(text, Dialect(delimiter, quote), wider_than=1))))

    lines = text.count("\n") + 1
    singles = wrapped("'") if "'" in text else 0
    is_single = singles and singles > wrapped('"') * 2 and (singles > lines / 2 or widths("'") == 1 < widths('"'))
    quote = "'" if is_single else '"'
    bare = re.sub(f"{quote}[^{quote}]*{quote}", "q", text)
    spaces = bare.count(delimiter + " ")
    dialect = Dialect(
        delimiter, quote, spaced=delimiter != " " and spaces > 0.8 * len(re.findall(f"{edge}.", bare)) > 0
    )
    if "\\" + quote in text:
        escaped = replace(dialect, backslash_escapes=True)
        return min(dialect, escaped, key=lambda each: len(_faults(text, each)))
    return dialect


def _faults(text: str, dialect: Dialect) -> list[int]:
    faults: list[int] = []
    for _ in _records([text], dialect, faults):
        pass
    return faults


def _sample(text: str, dialect: Dialect, wider_than: int = 0) -> list[list[str]]:
    records = islice(_records([text], dialect, []), _SAMPLE_RECORDS)
    return [cells for _, cells in records if len(cells) > wider_than]


def _score(text: str, dialect: Dialect) -> float:
    """How evenly and cleanly a delimiter splits the sample; 0 if it is only punctuation in a single column."""
    records = _sample(text, dialect)
    split = [cells for cells in records if len(cells) > 1]
    if not split:
        return 0
    width, usual = Counter(map(len, split)).most_common(1)[0]
    if len(records[0]) == 1:
        is_amounts = dialect.delimiter == "," and all(is_number(",".join(cells)) for cells in split)
        is_prose = dialect.spaced and not any(looks_like_number(cell) for cells in split for cell in cells)
        is_titled = all(len(cells) == width for cells in records[-10:-5] or records[-2:]) or usual >= len(records) / 2
        if is_amounts or not is_titled or (is_prose and (width == 2 or usual < len(records) - 3)):
            return 0
    cells = [cell.strip() for record in split[:50] for cell in record[:50]]
    clean = sum(not re.search(r'[\t;|]|^"|"$|,\S', cell) or looks_like_number(cell) for cell in cells) / len(cells)
    evenness = (usual + 0.5 * (len(split) - usual)) / len(records)
    # A comma before a space, or between digits, is as likely to be part of a cell.
    doubt = (0.03 if dialect.delimiter == "," else 0) + (0.1 if dialect.spaced else 0)
    return evenness * (1 + clean) / 2 - doubt + 0.01 * min(width, 10)


def _is_spaced_numbers(text: str) -> bool:
    lines = [line.split() for line in text.split("\n")[:_SAMPLE_RECORDS] if line.strip()]
    return (
        len(lines) > 2
        and len({len(cells) for cells in lines}) == 1
        and len(lines[0]) > 1
        and all(sum(map(is_number, cells)) >= len(cells) / 2 for cells in lines[1:])
    )


def read_records(source: Source, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line on which it starts. A blank line is a record with no cells."""
    faults: list[int] = []

    def pieces() -> Iterator[str]:
        for text, _, end in text_pieces(source, keep_line_ends=True):
            report_progress(end, None if source.compressed else source.size, f"Reading {source.name}")
            yield text

    yield from islice(_records(pieces(), dialect, faults), dialect.skip_lines, None)
    if faults:
        source.note(
            Note(
                Code.MALFORMED,
                f"Stray or unclosed quotes were kept as text, on line {number_ranges(faults, 5)}.",
                f"lines {number_ranges(faults, 5)}",
            )
        )


def _records(pieces: Iterable[str], dialect: Dialect, faults: list[int]) -> Iterator[tuple[int, list[str]]]:
    """A record whose quotes don't pair up is read as one line, so that it can't swallow the records after it."""
    lines: list[str] = []
    first_line, line_end = 1, ""
    remaining = iter(pieces)
    text = next(remaining, None)
    while text is not None:
        line_end = line_end or ("\r" if "\r" in text and "\n" not in text else "\n")
        if lines and not lines[-1].endswith(line_end):
            text = lines.pop() + text
        lines += (
            io.StringIO(text, newline=line_end).readlines() if line_end == "\n" else re.findall("[^\r]*\r|.+", text)
        )
        text = next(remaining, None)
        whole = len(lines) - (text is not None and not lines[-1].endswith(line_end))
        done = 0
        while done < whole:
            base = done
            reader = csv.reader(map(lines.__getitem__, range(base, whole)), strict=True, **dialect.reader_arguments)
            try:
                for cells in reader:
                    yield first_line + done, cells
                    done = base + reader.line_num
            except csv.Error:
                if text is not None and base + reader.line_num == whole and whole - done < _LONGEST_QUOTED_LINES:
                    break
                for part in lines[done].rstrip("\r\n").split("\r"):
                    cells, is_sound = _leniently(part, dialect)
                    faults += [first_line + done] if not is_sound and len(faults) < 1000 else []
                    yield first_line + done, cells
                done += 1
        del lines[:done]
        first_line += done


def _leniently(line: str, dialect: Dialect) -> tuple[list[str], bool]:
    """The cells of one line, and whether every quote that opened a cell also closed it."""
    edge, quote = re.escape(dialect.delimiter), dialect.quote
    cell = re.compile(rf" *{quote}((?:[^{quote}]|{quote}{quote})*){quote} *(?={edge}|$)|[^{edge}]*")
    cells, is_sound, at = [], True, 0
    while at <= len(line) and (found := cell.match(line, at)):
        if found[1] is None:
            cells.append(found[0].lstrip(" ") if dialect.spaced else found[0])
            is_sound = is_sound and not cells[-1].startswith(quote)
        else:
            cells.append(found[1].replace(quote * 2, quote))
        at = found.end() + 1
    return cells, is_sound


def find_header(source: Source, dialect: Dialect) -> Header:
    """From the first records alone."""
    block = next(find_blocks(filled_rows(read_records(source, dialect))), None)
    if block is None:
        return Header([], dialect.skip_lines + 1, None)
    first = next(block.body, None)
    labels = block.labels or [""] * len(first.cells if first else ())
    if not block.header:
        return Header(unique_names(labels), first.number if first else 1, None)
    last = block.header[-1]
    after = last.number + 1 + sum(str(cell).count("\n") for cell in last.cells)
    return Header(unique_names(labels), first.number if first else after, block.header[0].number)


def looks_delimited(source: Source) -> bool:
    """Whether most of a text file's first records split into the same number of cells."""
    rows = islice(filled_rows(read_records(source, sniff_dialect(source))), _SAMPLE_RECORDS)
    widths = Counter(len(row.cells) for row in rows)
    return any(width > 1 and times > max(1, 0.6 * widths.total()) for width, times in widths.items())
