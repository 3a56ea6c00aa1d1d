"""Tables told from how text lines up, with or without rules."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby, pairwise
from operator import itemgetter

from tiny_context.formats.pdf.centring import centred_rows
from tiny_context.formats.pdf.columns import MARKER, is_label
from tiny_context.formats.pdf.group_labels import Column, group_spans
from tiny_context.formats.pdf.hyphens import join_wrapped
from tiny_context.formats.pdf.pages import Page
from tiny_context.formats.pdf.pieces import Row, row_text
from tiny_context.formats.pdf.signs import with_signs_joined
from tiny_context.formats.pdf.sums import mismatches
from tiny_context.model.locator import CellRange

NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?\d[\d.,:/ -]*[%)]?(?: ?[$€£¥])?(?:\^\S+)?")

_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d(?:\d\d)?)?")
_DIVISION = re.compile(r"(?:[^\W\d]{4,12}|§) ?(?:\d[\d.]*|[IVXL]+|[A-Z])[.:]?")
"""The label of a heading, such as `Article IV`, which a tab may set well apart from its title."""
_CAPTION = re.compile(r"(?i)(?:tab|fig|exhibit|cuadro)\w*\.? [\w.-]{1,8}[.:—]*")
_CURRENCIES = frozenset("$€£¥")
_WRAP_STEP = 1.6


@dataclass(eq=False)
class Table:
    cells: list[list[str]]
    columns: list[Column]
    baselines: list[float]
    """Of each row's first line."""
    size: float
    bottom: float
    is_ruled: bool = False
    merges: list[CellRange] = field(default_factory=list)

    @property
    def has_header(self) -> bool:
        """Whether the first row has no numbers but years."""
        return not any(_is_figure(cell) for cell in self.cells[0])


def split_tables(rows: list[Row], page: Page) -> list[Table | list[Row]]:
    """The tables among some rows, and the stretches of other rows between them."""
    parts: list[Table | list[Row]] = []
    rows = list(map(with_signs_joined, rows))
    done = index = 0
    while index < len(rows):
        if len(rows[index]) > 1 and not (
            is_list_item(rows[index]) or _is_heading(rows, index) or _is_title(rows, index)
        ):
            end = _table_end(rows, index)
            if _is_table(rows[index:end]):
                columns = _find_columns(rows[index + _is_upper_header(rows[index:end]) : end])
                has_row_above = index > done and not (_is_heading(rows, index - 1) or _is_title(rows, index - 1))
                start = index - (has_row_above and _is_tight_header(rows[index - 1], rows[index], columns))
                parts += [rows[done:start], _best_reading(rows[start:end], columns, page)]
                done = index = end
                continue
        index += 1
    return [part for part in [*parts, rows[done:]] if part]


def is_list_item(row: Row) -> bool:
    if len(row) != 2 or row[1].left - row[0].right > 5 * row[1].size or NUMBER.fullmatch(row[1].text.strip()):
        return False
    marker = row[0].text.strip()
    return bool(MARKER.fullmatch(marker)) or (marker.isdigit() and len(marker) < 3 and row[1].bold)


def _is_heading(rows: list[Row], index: int) -> bool:
    """A label and a title, in larger type than the row below."""
    return is_labelled_title(rows[index]) and any(
        rows[index][0].size > 1.1 * below[0].size for below in rows[index + 1 : index + 2]
    )


def _is_title(rows: list[Row], index: int) -> bool:
    """A numbered caption; or a title, perhaps with a date beside it, in larger type than the fuller row below."""
    if len(rows[index]) == 2 and _CAPTION.fullmatch(rows[index][0].text.strip()) and rows[index][1].text.count(" ") > 6:
        return True
    below = rows[index + 1] if index + 1 < len(rows) else []
    return len(rows[index]) < min(len(below), 4) and max(e.size for e in rows[index]) > 1.3 * max(e.size for e in below)


def is_labelled_title(row: Row) -> bool:
    if len(row) != 2 or row[1].left - row[0].right > 5 * row[1].size or not (row[0].bold and row[1].bold):
        return False
    label, title = (piece.text.strip() for piece in row)
    return bool(_DIVISION.fullmatch(label)) and title[0].isalpha() and not _DIVISION.fullmatch(title)


def _gaps(row: Row) -> list[Column]:
    return [Column(a.right, b.left) for a, b in pairwise(row)]


def _left_open(gaps: list[Column], row: Row) -> list[Column]:
    """What remains of each gap after a row has passed through it."""
    remaining = []
    for left, right in gaps:
        for piece in row:
            if piece.right > left and piece.left < right:
                left, right = (left, piece.left) if piece.left - left > right - piece.right else (piece.right, right)
        if right - left > 0.4 * row[0].size:
            remaining.append(Column(left, right))
    return remaining


def _table_end(rows: list[Row], start: int) -> int:
    gaps, end = _gaps(rows[start]), start + 1
    size, widest_step = rows[start][0].size, 0.0
    for index in range(start + 1, len(rows)):
        row = rows[index]
        step = row[0].baseline - rows[index - 1][0].baseline
        remaining = _left_open(gaps, row)
        if step > max(3.2 * size, 1.3 * widest_step) or not remaining or index - end > 8 or _is_heading(rows, index):
            break
        is_wrapped = (
            len(row) == 1 and step < 1.45 * size and any(abs(e.left - row[0].left) < 1 for e in rows[index - 1])
        )
        if is_label(row[0]) and row[0].left > gaps[0].left and len(row) <= 2 and not is_wrapped:
            break  # The totals under an invoice's items.
        if len(row) > 1:
            if 2 * len(remaining) < len(gaps) or (index > start + 2 and step > max(2.2 * widest_step, 2.5 * size)):
                break
            gaps, end = _gaps(row) if len(row) > len(remaining) + 1 else remaining, index + 1
        elif row[0].size > 1.15 * size or (len(remaining) < len(gaps) and row[0].left < gaps[0].left):
            break
        elif index == end and step < 1.45 * size and (row[0].left > gaps[0].left or step < 0.85 * widest_step):
            end = index + 1
        widest_step = max(widest_step, step)
    return end


def _is_table(rows: list[Row]) -> bool:
    split = [row for row in rows if len(row) > 1]
    labelled = [row for row in split if (is_label(row[0]) and len(row) % 2 == 0) or is_label(row[-1])]
    if len(split) < 2 or 2 * len(labelled) > len(split) or 2 * sum(map(is_list_item, split)) > len(split):
        return False
    # Loosely justified lines have gaps too, but narrow ones that line up only by chance.
    widest = max((gap.right - gap.left) / row[0].size for row in split for gap in _gaps(row))
    numbers = sum(bool(NUMBER.fullmatch(piece.text.strip())) for row in split[:3] for piece in row)
    return widest > 2 or numbers > 1 or (len(split) > 2 and len({round(row[1].left) for row in split}) == 1)


def _find_columns(rows: list[Row]) -> list[Column]:
    """From the rows of the usual shape first, so that a cell that spans columns doesn't fuse them."""
    shapes = Counter(len(row) for row in rows if len(row) > 1)
    usual = max(shapes, key=lambda count: (shapes[count] * count, count))
    columns: list[Column] = []
    for row in sorted(rows, key=lambda row: (len(row) < usual, -len(row))):
        if len(row) == len(columns) and all(
            column.left - 1 <= piece.left and piece.right <= column.right + 1
            for piece, column in zip(row, columns, strict=True)
        ):
            continue
        for piece in row:
            met = [at for at, column in enumerate(columns) if piece.left < column.right and column.left < piece.right]
            if not met:
                columns = sorted([*columns, Column(piece.left, piece.right)])
            elif len(met) == 1:
                column = columns[met[0]]
                columns[met[0]] = Column(min(column.left, piece.left), max(column.right, piece.right))
    return columns


def _is_tight_header(row: Row, below: Row, columns: list[Column]) -> bool:
    """Whether a row names the columns, though its cells are too wide to leave the gaps between them open."""
    if below[0].baseline - row[0].baseline > 2 * row[0].size or len(columns) < 3 or any(map(is_label, row)):
        return False
    words_above, words_below = (not any(NUMBER.fullmatch(e.text.strip()) for e in each) for each in (row, below))
    return len(_word_by_word(row, columns)) == len(columns) or (len(row) > 1 and words_above and not words_below)


def _word_by_word(row: Row, columns: list[Column]) -> Row:
    """Cells that nearly touch come as one piece. It is parted if it has just one word over each column."""
    parted = []
    for piece in row:
        under = [column for column in columns if piece.left < column.right and column.left < piece.right]
        words, step = piece.text.split(), (piece.right - piece.left) / len(piece.text.strip())
        ends = [piece.left + step * (length - 1) for length in accumulate(len(word) + 1 for word in words)]
        if len(words) == len(under) > 1 and all(
            end - step * len(word) - piece.size < column.right and column.left < end + piece.size and not word.islower()
            for word, end, column in zip(words, ends, under, strict=True)
        ):
            parted += [replace(piece, text=w, left=c.left, right=c.right) for w, c in zip(words, under, strict=True)]
        else:
            parted.append(piece)
    return parted


def _best_reading(rows: list[Row], columns: list[Column], page: Page) -> Table:
    """Where the totals don't add up, the header may have misled, so the figures alone are left to show the columns."""
    table = _with_group_labels(rows, columns, page)
    if faults := len(mismatches(table.cells)):
        figures = [row for row in rows if any(_is_figure(piece.text) for piece in row[1:])]
        other = _with_group_labels(rows, _find_columns(figures), page) if figures else table
        return other if len(mismatches(other.cells)) < faults else table
    return table


def _is_figure(text: str) -> bool:
    return bool(NUMBER.fullmatch(text := text.strip())) and not _YEAR.fullmatch(text)


def _is_upper_header(rows: list[Row]) -> bool:
    """Whether the first row has a few labels over a fuller row of names, with figures under those."""
    if len(rows) < 3 or len(rows[1]) < max(len(rows[0]) + 1, 3):
        return False
    has_figures = [any(_is_figure(e.text) for e in row[1:]) for row in rows[:8]]
    return not has_figures[1] and any(has_figures[2:])


def _with_group_labels(rows: list[Row], columns: list[Column], page: Page) -> Table:
    """The table, with each label of an upper header row merged over its columns."""
    if _is_upper_header(rows):
        table = build_table(rows[1:], list(columns), page)
        corner = [piece for piece in rows[0] if piece.left < table.columns[0].right]
        labels = rows[0][len(corner) :]
        names = [
            " ".join(filter(None, parts)) for parts in zip(*table.cells[: header_height(table.cells) or 1], strict=True)
        ]
        if labels and (spans := group_spans(labels, table.columns, names, page.rules)):
            top = [row_text(corner), *[""] * (len(table.columns) - 1)]
            for label, span in zip(labels, spans, strict=True):
                top[span.start] = label.text.strip()
            table.merges = [CellRange(1, span.start + 1, 1, span.stop) for span in spans]
            table.cells.insert(0, top)
            table.baselines.insert(0, rows[0][0].baseline)
            return table
        columns = _find_columns(rows) if len(rows[0]) > 1 and _has_own_column(rows[0], columns) else columns
    return build_table(rows, columns, page)


def _has_own_column(row: Row, columns: list[Column]) -> bool:
    return any(all(piece.left >= column.right or column.left >= piece.right for column in columns) for piece in row)


def build_table(rows: list[Row], columns: list[Column], page: Page, *, are_drawn: bool = False) -> Table:
    """`are_drawn` says that lines bound the columns, which then need no mending."""
    rights = [column.right for column in columns]
    lines = []
    for row in rows:
        cells = [""] * len(columns)
        is_whole = len(row) >= len(columns) or len(columns) < 3 or (row is rows[0] and _is_upper_header(rows))
        for piece in row if is_whole else _word_by_word(row, columns):
            text = piece.text.strip()
            if text.endswith(("....", ". . .")):
                text = text.rstrip(". ")
            at = min(bisect_left(rights, piece.left + 0.5), len(columns) - 1)
            cells[at] = f"{cells[at]} {text}" if cells[at] else text
        lines.append(cells)
    table = Table([], columns, [], rows[0][0].size, rows[-1][0].baseline)
    continuations = _continuations(rows, lines, columns, page)
    for index in _labels_above_their_values(rows, lines):
        continuations[index : index + 2] = False, True
    for first, last in centred_rows(rows, lines):
        continuations[first : last + 1] = [False] + [True] * (last - first)
    for row, cells, carries_on in zip(rows, lines, continuations, strict=True):
        if carries_on:
            table.cells[-1] = [
                join_wrapped(a, b) if a and b else a or b for a, b in zip(table.cells[-1], cells, strict=True)
            ]
        else:
            table.cells.append(cells)
            table.baselines.append(row[0].baseline)
    if not are_drawn:
        _fuse_exclusive_columns(table.cells, columns, table.size)
        _span_groups(table)
    return table


def _labels_above_their_values(rows: list[Row], lines: list[list[str]]) -> Iterator[int]:
    """The lines that start a wrapped label whose last line has the row's numbers, as in a financial statement."""
    labels = [cells[0] for cells in lines if cells[0]]
    if 3 * sum(label[0].islower() for label in labels) > len(labels):
        return
    for index, (cells, below) in enumerate(pairwise(lines)):
        is_start = cells[0][:1].isupper() and not any(cells[1:]) and not cells[0].endswith(":")
        if is_start and below[0][:1].islower() and any(map(NUMBER.fullmatch, below[1:])):
            first, second = rows[index][0], rows[index + 1][0]
            if second.baseline - first.baseline < _WRAP_STEP * second.size and first.bold == second.bold:
                yield index


def header_height(lines: list[list[str]]) -> int:
    """How many rows come before the first with a figure, if that is soon."""
    has_figure = (any(_is_figure(cell) for cell in cells[1:]) for cells in lines[:6])
    return next((at for at, found in enumerate(has_figure) if found), 0)


def _span_groups(table: Table) -> None:
    """A heading is centred over its group of columns. The names below it repeat, and so show where each group ends."""
    top, names = table.cells[0], table.cells[1][1:] if len(table.cells) > 2 else []
    places = [at for at in range(len(names)) if top[at + 1]]
    if len(places) < 2 or (width := len(names) // len(places)) < 2 or names != names[:width] * len(places):
        return
    if len(set(names)) > 1 and all(at // width == group for group, at in enumerate(places)):
        top[1:] = [cell for at in places for cell in [top[at + 1], *[""] * (width - 1)]]
        table.merges += [CellRange(1, start + 2, 1, start + width + 1) for start in range(0, len(names), width)]


def _fuse_exclusive_columns(lines: list[list[str]], columns: list[Column], size: float) -> None:
    """A heading set to one side of its values, or a currency sign set apart from its amount, is no column."""
    header = header_height(lines)
    for at in reversed(range(len(columns) - 1)):
        filled = [[index for index, cells in enumerate(lines) if cells[side]] for side in (at, at + 1)]
        astray = [0] in filled and not (lines[0][at] and lines[0][at + 1]) and len(lines) > 2 and (at or lines[0][0])
        words, values = ([lines[index][at + side] for index in filled[side]] for side in (0, 1))
        if at and not set(filled[0]) & set(filled[1]) and 4 * len(words) <= len(values):
            astray = astray or (
                not any(map(NUMBER.fullmatch, words)) and bool(NUMBER.fullmatch(values[len(values) // 2]))
            )
        # Short values that are set to one side may miss their heading, while the longer ones reach it.
        is_near = columns[at + 1].left - columns[at].right < size and not set(filled[0]) & set(filled[1])
        astray = astray or (at > 0 and is_near and bool(lines[0][at]) != bool(lines[0][at + 1]))
        signs = [lines[index][at] for index in filled[0] if index >= header]
        if astray or (set(signs) <= _CURRENCIES and (signs or not filled[0])):
            columns[at : at + 2] = [Column(columns[at].left, columns[at + 1].right)]
            for index, cells in enumerate(lines):
                cells[at : at + 2] = [(" " if index < header else "").join(filter(None, cells[at : at + 2]))]


def _continuations(rows: list[Row], lines: list[list[str]], columns: list[Column], page: Page) -> list[bool]:
    """For each line, whether it holds the wrapped ends of the cells above it."""
    steps = [(b[0].baseline - a[0].baseline) / b[0].size for a, b in pairwise(rows)]
    is_regular = all(map(all, lines)) and max(steps) < 1.15 * min(steps)
    is_regular = is_regular or (len(lines) > 4 and _are_whole_rows(lines[1:]) and max(steps[1:]) < 1.3 * min(steps[1:]))
    if is_regular or all(step > _WRAP_STEP or _clash(pair) for step, pair in zip(steps, pairwise(lines), strict=True)):
        return [False] * len(rows)
    rules = page.rules_through((columns[-1].left + columns[-1].right) / 2, rows[0][0].baseline, rows[-1][0].baseline)
    bands = [bisect_left(rules, row[0].baseline - row[0].size / 4) for row in rows]
    spaced = list(accumulate((step > 1.2 * max(min(steps), 1.1) for step in steps), initial=0))
    for parts in (bands, spaced):
        if parts[-1] > 1 and _are_rows(parts, lines):
            return [False, *(a == b for a, b in pairwise(parts))]
    found, above, row_step = [False], lines[0], max(steps)
    for index, (step, cells) in enumerate(zip(steps, lines[1:], strict=True)):
        carries_on = bands[index] == bands[index + 1] and _carries_on(above, cells, step, row_step)
        above = [a or b for a, b in zip(cells, above, strict=True)] if carries_on else cells
        found.append(carries_on)
    return found


def _are_rows(parts: list[int], lines: list[list[str]]) -> bool:
    """Whether rules or spaces part single rows. They may instead part groups of rows, each of them complete."""
    groups = [[cells for _, cells in group] for _, group in groupby(zip(parts, lines, strict=True), key=itemgetter(0))]
    complete = [group for group in groups[1:] if _are_whole_rows(group)]
    return 2 * len(complete) < len(groups) - 1 and not any(map(_clash, groups))


def _are_whole_rows(lines: list[list[str]]) -> bool:
    """No cell reads as a wrapped end. Among many lines, a few may have an empty cell."""
    least = len(lines[0]) if len(lines) < 4 else max(2 * len(lines[0]) // 3, 2)
    is_full = all(cells[0] and sum(map(bool, cells)) >= least for cells in lines)
    return len(lines) > 1 and is_full and not any(cell[:1].islower() for cells in lines for cell in cells)


def _clash(lines: Sequence[list[str]]) -> bool:
    """Whether some lines can't be one row, since a cell would hold two numbers."""
    return any(sum(bool(NUMBER.fullmatch(cell)) for cell in column) > 1 for column in zip(*lines, strict=True))


def _carries_on(above: list[str], cells: list[str], step: float, row_step: float) -> bool:
    """Judged without rules. Steps are between baselines, in ems."""
    shared = [(a, b) for a, b in zip(above, cells, strict=True) if a and b]
    filled = sum(map(bool, cells))
    if step < 0.9 and not shared:
        return True  # Cells of unlike height, centred or set on their last lines.
    if step > _WRAP_STEP or any(NUMBER.fullmatch(b) for _, b in shared):
        return False
    if step < 0.75 * row_step and row_step < 3 and len(shared) == filled:
        return True
    if filled == len(cells) or len(shared) < filled:
        return False
    runs_on = all(b[0].islower() or a[-1] in ",-&/" for a, b in shared)
    is_sparse = 2 * filled <= len(cells)
    return (is_sparse and (runs_on or step < 0.85 * row_step)) or (not cells[0] and (is_sparse or runs_on))
