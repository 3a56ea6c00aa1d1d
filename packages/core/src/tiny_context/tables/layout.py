"""Cutting a stream of rows into tables, each with its titles, header, body and footnotes."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from tiny_context.model.locator import CellRange
from tiny_context.tables.column_names import header_labels
from tiny_context.tables.descriptions import describing_rows
from tiny_context.tables.headers import Columns, Head, find_head, label_at, used_columns
from tiny_context.tables.rows import NO_VALUE, Row, line_of

HEAD_ROWS = 200
"""A table must start within this many rows that hold something."""
_HEAD_CELLS = 40_000
_MOST_NOTE_ROWS = 60
_LOOKAHEAD = 12
_NOTE_LABEL = re.compile(
    r"(?i)(?:sources?|notes?|quelle|hinweis|fuente|(?:generated|exported|printed|created|prepared|updated)\b[^:]{0,20}"
    r"|(?:total )?(?:rows|records)|row count|注|出典)\s*[:：]"
    r"|\(?[0-9,]+ (?:rows?|records?)\b|end of (?:report|file|data)"
)
_NOTE_MARK = re.compile(r"[*†‡#©]|[(\[]\w{1,2}[)\]] |[0-9]{1,2}[.)] \D|[-=_]{3}")
_FOOTNOTE_NUMBER = re.compile(r"\(?[0-9]{1,2}\) *")


class _Stream:
    def __init__(self, rows: Iterable[Row]) -> None:
        self.rest = iter(rows)
        self.ahead: deque[Row] = deque()

    def peek(self, most: int) -> list[Row]:
        self.ahead.extend(islice(self.rest, max(most - len(self.ahead), 0)))
        return list(islice(self.ahead, most))

    def take(self, number: int) -> list[Row]:
        return [self.ahead.popleft() for _ in range(number)]


@dataclass
class Block:
    """One table. What follows `body` is known only once that has been read to its end."""

    titles: list[Row]
    header: list[Row]
    labels: list[str]
    """By position in a row's cells. It may be shorter than a row, and hold blanks."""
    head: Head
    body: Iterator[Row] = field(init=False)
    footnotes: list[Row] = field(default_factory=list)
    blank_rows: int = 0
    repeated_headers: list[int] = field(default_factory=list)
    comments: list[Row] = field(default_factory=list)
    descriptions: list[Row] = field(default_factory=list)
    """The rows under the header that only number or describe the columns."""


def find_blocks(
    rows: Iterable[Row], merges: Sequence[CellRange] = (), *, header_rows: int | None = None, is_exact: bool = False
) -> Iterator[Block]:
    """The tables from top to bottom. `is_exact`: the rows are just one table, with no titles or notes."""
    stream = _Stream(rows)
    while first := stream.peek(1):
        window = stream.peek(max(min(HEAD_ROWS, _HEAD_CELLS // len(first[0].cells)), 12, (header_rows or 0) + 1))
        comments, is_comment = [], _comment_test(window)
        if is_comment and not is_exact:
            comments = [row for row in stream.take(len(window)) if is_comment(row)]
            window = [row for row in window if not is_comment(row)]
            stream.ahead.extendleft(reversed(window))
        near = [merge for merge in merges if window[0].number <= merge.top <= window[-1].number]
        head = find_head(window, near, header_rows, has_titles=not is_exact)
        titles, header = stream.take(head.start), stream.take(head.data - head.start)
        above = [row for row in comments if row.number < window[head.start].number]
        block = Block(sorted([*titles, *above]), header, header_labels(header, near), head)
        block.comments = comments[len(above) :]
        block.descriptions = stream.take(describing_rows(header, window[head.data :]))
        block.body = _exact_body(stream, block) if is_exact else _body(stream, block, is_comment)
        yield block
        deque(block.body, maxlen=0)
        header_rows = None


def _comment_test(rows: list[Row]) -> Callable[[Row], bool] | None:
    """A test for comment lines. None where `#` starts the records themselves: `#ff0000`, `#1042`."""
    plain = [row for row in rows if not _starts_with_hash(row)]
    marked = [row for row in rows if _starts_with_hash(row)]
    if not plain:
        return None
    width = max(row.filled for row in plain)
    columns = cache(lambda: Columns(plain[1:] or plain))
    if any(columns().values_in(row) and row.filled == width > 1 and label_at(row, 0)[1:2] != " " for row in marked):
        return None
    # Where the first plain row is data, a full comment line just above it is the header.
    above = [row for row in marked if row.number < plain[0].number][-1:]
    is_full = bool(above) and len(above[0].cells) == width
    header = above[0].number if is_full and (not columns().sorts or columns().is_data(plain[0])) else 0

    def is_comment(row: Row) -> bool:
        if not _starts_with_hash(row) or row.number == header:
            return False
        text = label_at(row, 0)
        if row.filled < width:
            return text.startswith(("# ", "##")) or not columns().values_in(row)
        return text.startswith("# ") or row.number < plain[0].number or (0 in columns().sorts and width > 1)

    return is_comment


def _starts_with_hash(row: Row) -> bool:
    first = row.cells[0]
    is_name = first == "#" and row.filled > 1
    return type(first) is str and first.startswith("#") and not is_name and first.lower() not in NO_VALUE


def _exact_body(stream: _Stream, block: Block) -> Iterator[Row]:
    while row := stream.ahead.popleft() if stream.ahead else next(stream.rest, None):
        block.blank_rows += row.gap
        yield row


def _body(stream: _Stream, block: Block, is_comment: Callable[[Row], bool] | None) -> Iterator[Row]:
    """Thin rows are held back until a full one shows that they were inside the table, not notes under it."""
    full = max(block.head.width // 2 + 1, min(block.head.width, 2))
    header = [row.cells for row in block.header if row.filled > 1]
    held: list[Row] = []
    last: Row | None = None
    ahead, rest = stream.ahead, stream.rest
    while row := ahead.popleft() if ahead else next(rest, None):
        if is_comment and type(first := row.cells[0]) is str and first[:1] == "#" and is_comment(row):
            block.comments.append(row)
            continue
        if row.gap or held or row.filled < full or full < 3:
            if last and (row.gap or held) and _starts_table(row, held, stream, block, last):
                ahead.appendleft(row)
                break
            if not _is_data(row, block, full) and len(held) < _MOST_NOTE_ROWS:
                held.append(row)
                continue
            block.blank_rows += row.gap + sum(each.gap for each in held)
            yield from held
            held = []
        if row.cells in header:
            block.repeated_headers.append(row.number)
        else:
            last = row
            yield row
    if ahead:
        # What lies after the last blank row belongs to the next table, as its title.
        title = max((at for at, each in enumerate(held) if each.gap), default=len(held) if ahead[0].gap else 0)
        ahead.extendleft(reversed(held[title:]))
        del held[title:]
    notes = _first_note(held, block, last)
    block.footnotes = held[notes:]
    block.blank_rows += sum(each.gap for each in held[:notes])
    yield from held[:notes]


def _is_data(row: Row, block: Block, full: int) -> bool:
    first, columns = row.cells[0], block.head.columns
    if row.filled <= 2 and isinstance(first, str) and _NOTE_LABEL.match(first):
        is_like_the_rest = row.filled >= max(full, block.head.width) and not row.gap
        return is_like_the_rest and not first.rstrip().endswith(":")
    if row.filled == 2 < full and isinstance(first, str) and _FOOTNOTE_NUMBER.fullmatch(first):
        return False
    # A note's commas split it into cells, but seldom into as many as a record has.
    is_split_note = row.gap and len(row.cells) < len(block.labels)
    return (row.filled >= full and not is_split_note) or bool(columns.values_in(row))


def _starts_table(row: Row, held: list[Row], stream: _Stream, block: Block, last: Row) -> bool:
    """Whether a row that follows a blank one, or a title, is the header of another table."""
    columns = block.head.columns
    is_apart = bool(row.gap or (held and held[-1].filled == 1 and any(each.gap for each in held)))
    if row.filled < 2 or not (is_apart or held[-1].filled == 1):
        return False
    if columns.is_data(row) and not (is_apart and columns.words_in(row)):
        return False
    following = stream.peek(_LOOKAHEAD)
    end = next((at for at, each in enumerate(following) if each.gap and at > 1), None)
    if not (below := [each for each in following[:end] if each.filled > 1]):
        return False
    own = Columns(below[1:] if len(below) > 2 else below)
    if not own.sorts:
        return is_apart and not following[0].gap and _starts_text_table(row, below[0], block)
    names = own.words_in(row)
    if own.is_data(row) or not (names or own.is_series(row)):
        return False
    # With no blank row to go by, it must name every column of values, and no two alike.
    return is_apart or (len(names) == len(own.sorts) == len({label_at(row, at) for at in names}) > 1)


def _starts_text_table(row: Row, following: Row, block: Block) -> bool:
    """With no values under it to tell a header by, only a change of shape or a wide gap shows a new table."""
    columns, used = block.head.columns, used_columns(row)
    if any(row.cells == each.cells for each in block.header):
        return True
    if columns.sorts:
        return bool(columns.words_in(row) and columns.words_in(following)) and not _is_prose(line_of(row))
    earlier = [each for each in [*block.header, *columns.rows] if each.number < row.number]
    is_other_shape = used == used_columns(following) and all(used_columns(each)[-1] != used[-1] for each in earlier)
    return row.gap > 1 or is_other_shape


def _is_prose(text: str) -> bool:
    is_sentence = text.endswith((".", "!")) and text.count(" ") > 2
    return is_sentence or bool(_NOTE_LABEL.match(text) or _NOTE_MARK.match(text))


def _first_note(thin: list[Row], block: Block, last: Row | None) -> int:
    """Where the notes start among the thin rows that end a table. A last record with few cells is still a record."""
    if not thin or not (last or block.header):
        return len(thin)
    if last is None:
        return next((at for at, row in enumerate(thin) if _NOTE_LABEL.match(line_of(row))), len(thin))
    columns, key = block.head.columns, used_columns(last)[0]
    records = [row for row in columns.rows if row.number < thin[0].number]
    for at, row in enumerate(thin):
        first, *others = used_columns(row)
        text = label_at(row, first)
        if others:
            is_worded = _is_prose(text) or _FOOTNOTE_NUMBER.fullmatch(text) or columns.words_in(row)
            is_odd = is_worded or first != key or len(row.cells) < len(last.cells)
            is_note = bool(_NOTE_LABEL.match(text) or (row.gap and is_odd))
        else:
            usual = [label_at(each, first) for each in records]
            is_long = text.count(" ") >= 3 and len(text) > 1.5 * max(map(len, usual), default=0)
            is_out_of_keeping = _is_prose(text) and not any(map(_is_prose, usual))
            is_note = bool(row.gap) or is_long or is_out_of_keeping or first in columns.words_in(row)
        if is_note:
            # A note that starts further in than any record does is the run-on of the lines above it.
            return 0 if first > key and not row.gap and all(each.filled == 1 for each in thin[:at]) else at
    return len(thin)
