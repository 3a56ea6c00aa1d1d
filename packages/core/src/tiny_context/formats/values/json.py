"""JSON and JSONL files. Sound text goes through the standard library's C parser, and the rest through `json_parser`."""

from collections.abc import Iterator
from functools import partial

from tiny_context.formats.values import allows_comments
from tiny_context.formats.values.json_parser import JsonParser, scan_strictly
from tiny_context.model.context import report_progress
from tiny_context.model.large_values import most_text_to_hold
from tiny_context.model.limits import DOCUMENT_SIZE, MAX_NESTING
from tiny_context.model.values import KeyPath, Position, Problem, Report, Spot, Values, is_too_deep
from tiny_context.sources.source import Source
from tiny_context.sources.text import read_text, text_pieces


def read_json(source: Source, report: Report) -> Iterator[Values]:
    parser: JsonParser
    if source.likely_size > most_text_to_hold():
        from tiny_context.formats.values.large_json import LargeJsonParser

        source.check_size(DOCUMENT_SIZE)
        parser = LargeJsonParser(source, with_comments=allows_comments(source))
    else:
        parser = JsonParser(source, read_text(source), with_comments=allows_comments(source))
    yield from parser.parse(report)


def read_json_lines(source: Source, report: Report) -> Iterator[Values]:
    """Streamed. A line that can't be read is reported, and the rest go on."""
    blank_from = 0
    for number, line in enumerate(_lines(source), 1):
        try:
            value, end = scan_strictly(line, 0)
        except (ValueError, StopIteration, ArithmeticError, RecursionError):
            if not line.strip(" \t\r"):
                blank_from = blank_from or number
                continue
            value, end = None, -1
        if blank_from:
            report(Problem("blank line between records", Position(blank_from, 1), severity="warning"))
            blank_from = 0
        if end != len(line):
            yield from JsonParser(source, line, line=number).parse(report)
            continue
        if end > 2 * MAX_NESTING and line.count("[") + line.count("{") > MAX_NESTING and is_too_deep(value):
            raise source.too_deep(number)
        yield Values(value, partial(_locate_in_line, source, line, number))


def _locate_in_line(source: Source, line: str, number: int, path: KeyPath) -> Spot:
    return JsonParser(source, line, line=number).locate(path)


def _lines(source: Source) -> Iterator[str]:
    unfinished: list[str] = []
    for text, _, end in text_pieces(source):
        report_progress(end, None if source.compressed else source.size, "Reading records")
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished = []
        unfinished.append(rest)
        if sum(map(len, unfinished)) > DOCUMENT_SIZE.bytes:
            raise source.error(f"one of its records is over {DOCUMENT_SIZE}.")
        yield from lines
    if last := "".join(unfinished):
        yield last
