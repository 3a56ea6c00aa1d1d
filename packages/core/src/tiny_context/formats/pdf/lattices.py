"""Tables whose cells are drawn with lines."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import reduce
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from tiny_context.formats.pdf.columns import is_label
from tiny_context.formats.pdf.group_labels import Column
from tiny_context.formats.pdf.hyphens import join_wrapped
from tiny_context.formats.pdf.pages import Page
from tiny_context.formats.pdf.pieces import Piece, Row, row_text, rows_of
from tiny_context.formats.pdf.rules import Rule
from tiny_context.formats.pdf.signs import with_signs_joined
from tiny_context.formats.pdf.table_finder import NUMBER, Table, build_table, is_list_item
from tiny_context.model.locator import CellRange

_SNAP = 3.0
"""Lines closer than this are one line, or meet."""
_MOST_PAIRS = 1_000_000
"""Beyond this many pairs of lines, the page is a map or a plan."""

_Slot = tuple[int, int]


class _Lattice(NamedTuple):
    across: list[Rule]
    down: list[Rule]


def ruled_tables(page: Page) -> tuple[dict[int, Table], list[Row]]:
    """The page's rows, with a stand-in piece for each row of a ruled table; and the tables, by those pieces' ids."""
    tables: dict[int, Table] = {}
    has_cells = any(len(row) > 1 and not is_list_item(row) for row in page.rows)
    if not (page.has_uprights and has_cells) or not (lattices := _lattices(page)):
        return tables, page.rows
    pieces = _parted_at_walls(page, [wall for lattice in lattices for wall in lattice.down])
    stand_ins = []
    for lattice in lattices:
        xs = _positions([rule.at for rule in lattice.down], lattice.across)
        ys = _positions([rule.at for rule in lattice.across], lattice.down)
        inside = [
            piece
            for piece in pieces
            if xs[0] < (piece.left + piece.right) / 2 < xs[-1] and ys[0] < piece.baseline - piece.size / 3 < ys[-1]
        ]
        if inside and (table := _table(lattice, xs, ys, inside) or _under_ruled_header(lattice, xs, ys, inside, page)):
            taken = set(map(id, inside))
            pieces = [piece for piece in pieces if id(piece) not in taken]
            for cells, baseline in zip(table.cells, table.baselines, strict=True):
                stand_ins.append(Piece(" ".join(cells), xs[0], xs[-1], baseline, table.size, order=inside[0].order))
                tables[id(stand_ins[-1])] = table
    return tables, rows_of(pieces + stand_ins)


def _parted_at_walls(page: Page, walls: list[Rule]) -> list[Piece]:
    """The text of neighbouring cells can be so close that it was taken for one piece."""
    whole: list[Piece] = []
    crossing: list[Piece] = []
    for row in page.rows:
        height = row[0].baseline - row[0].size / 3
        crossed = sorted([at for at, start, end, _ in walls if start < height < end])
        for piece in row:
            spans_wall = bisect_left(crossed, piece.left + 2) < bisect_left(crossed, piece.right - 2)
            (crossing if spans_wall else whole).append(piece)
    return whole + page.part(crossing)


def _lattices(page: Page) -> list[_Lattice]:
    """Sets of lines that meet one another, the largest first."""
    across, down = _whole_lines(page.rules.across), _whole_lines(page.rules.down)
    if len(across) * len(down) > _MOST_PAIRS:
        return []
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for upright in down:
        met = {
            rule
            for rule in across
            if rule.start - _SNAP <= upright.at <= rule.end + _SNAP
            and upright.start - _SNAP <= rule.at <= upright.end + _SNAP
        }
        joined = [group for group in groups if group[0] & met]
        groups = [group for group in groups if not group[0] & met]
        if met:
            groups.append((met.union(*(each for each, _ in joined)), [upright, *(r for _, rs in joined for r in rs)]))
    found = [_Lattice(sorted(level), sorted(upright)) for level, upright in groups if len(level) > 1]
    found = [each for each in found if len(_positions([rule.at for rule in each.down], each.across)) > 2]
    return sorted(found, key=lambda lattice: lattice.across[0].at - lattice.across[-1].at)


def _whole_lines(rules: list[Rule]) -> list[Rule]:
    """Producers draw a line cell by cell, and a thick one as a box."""
    tracks: dict[float, set[tuple[float, float]]] = {}
    by_place: dict[float, list[tuple[float, float]]] = defaultdict(list)
    for at, start, end, is_shading in rules:
        if not is_shading:
            by_place[at].append((start, end))
    first = float("-inf")
    for at in sorted(by_place):
        first = at if at - first > _SNAP else first
        tracks.setdefault(first, set()).update(by_place[at])
    lines: list[Rule] = []
    for at, lengths in tracks.items():
        (start, end), *others = sorted(lengths)
        for next_start, next_end in others:
            if next_start > end + _SNAP:
                lines.append(Rule(at, start, end))
                start = next_start
            if next_end > end:
                end = next_end
        lines.append(Rule(at, start, end))
    return lines


def _positions(lines: list[float], crossing: list[Rule]) -> list[float]:
    """Where the borders lie. A table that is open at its sides ends where the crossing lines do."""
    found = sorted(set(lines))
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return ([start] if start < found[0] - 2 * _SNAP else []) + found + ([end] if end > found[-1] + 2 * _SNAP else [])


def _table(lattice: _Lattice, xs: list[float], ys: list[float], pieces: list[Piece]) -> Table | None:
    held: dict[_Slot, list[Piece]] = defaultdict(list)
    for piece in pieces:
        row = bisect_left(ys, piece.baseline - piece.size / 3) - 1
        held[row, bisect_left(xs, (piece.left + piece.right) / 2) - 1].append(piece)
    texts: dict[_Slot, str] = {}
    spans = []
    crowded = 0
    lists: Counter[tuple[int, int]] = Counter()
    for slots in _cells(lattice, xs, ys, held):
        inside = held.get(slots[0], []) if len(slots) == 1 else [e for slot in slots for e in held.get(slot, ())]
        if len(inside) == 1:
            texts[slots[0]] = inside[0].text.strip()
        elif inside:
            lines = rows_of(inside)
            crowded += _is_crowded(lines)
            if len(lines) > 3 and not any(line[0].text.lstrip()[:1].islower() for line in lines):
                lists[slots[0][0], len(lines)] += 1
            texts[slots[0]] = reduce(join_wrapped, map(row_text, lines))
        if inside and len(slots) > 1:
            spans.append((slots[0], max(slots)))
    rows, columns = (sorted({slot[axis] for slot in texts}) for axis in (0, 1))
    is_chart = 2 * sum(len(text) > 1 for text in texts.values()) < len(columns) or 4 * len(texts) < len(rows) * len(
        columns
    )
    # Under a header, boxes that each hold as many entries are columns with no lines between their rows.
    lacks_row_rules = len(rows) <= 3 and max(lists.values(), default=0) > max(len(columns) / 2, 1)
    if len(columns) < 2 or 10 * crowded > len(texts) or is_chart or lacks_row_rules:
        return None
    merges = [
        CellRange(
            bisect_right(rows, top),
            bisect_right(columns, left),
            bisect_right(rows, bottom),
            bisect_right(columns, right),
        )
        for (top, left), (bottom, right) in spans
    ]
    return Table(
        [[texts.get((row, column), "") for column in columns] for row in rows],
        [Column(xs[column], xs[column + 1]) for column in columns],
        [ys[row] + pieces[0].size for row in rows],
        pieces[0].size,
        bottom=ys[-1],
        is_ruled=True,
        merges=[each for each in merges if each[:2] != each[2:]],
    )


def _under_ruled_header(
    lattice: _Lattice, xs: list[float], ys: list[float], pieces: list[Piece], page: Page
) -> Table | None:
    """A ledger or a statement, whose header is boxed cell by cell, and whose rows have no lines between them."""
    bands = [[e for e in pieces if top < e.baseline - e.size / 3 <= bottom] for top, bottom in pairwise(ys[:5])]
    end = next(
        (at for at, band in enumerate(bands) if sum(bool(NUMBER.fullmatch(e.text.strip())) for e in band) > 2), 0
    )
    names = [piece for band in bands[:end] for piece in band]
    walls = [wall for wall in lattice.down if wall.start < ys[end] - _SNAP]
    if not names or any(min(abs(wall.start - y) for y in ys) > _SNAP for wall in walls):
        return None
    header = _table(lattice, xs, ys[: end + 1], names)
    taken = set(map(id, names))
    rows = list(map(with_signs_joined, rows_of([piece for piece in pieces if id(piece) not in taken])))
    if header is None or len(header.columns) != len(xs) - 1 or len(rows) < 2:
        return None
    places = [[bisect_left(xs, piece.left + 1) for piece in row if len(piece.text.strip()) > 1] for row in rows]
    if 10 * sum(len(set(each)) < len(each) for each in places) > len(rows):
        return None
    table = build_table(rows, [Column(left + 1, right - 1) for left, right in pairwise(xs)], page, are_drawn=True)
    table.cells[:0], table.baselines[:0] = header.cells, header.baselines
    table.merges, table.bottom = header.merges, ys[-1]
    return table


def _is_crowded(lines: list[Row]) -> bool:
    """Whether a box holds several rows or columns that no lines divide."""
    numbers = sum(bool(NUMBER.fullmatch(row_text(line))) for line in lines)
    spread = sum(any(b.left - a.right > 3 * a.size and len(a.text) > 3 for a, b in pairwise(line)) for line in lines)
    labels = sum(is_label(line[0]) for line in lines)
    return numbers > 1 or labels > 1 or 2 * spread > len(lines) or len(lines) > 40


def _cells(lattice: _Lattice, xs: list[float], ys: list[float], held: dict[_Slot, list[Piece]]) -> list[list[_Slot]]:
    """The slots of each cell, top left first. A slot with no border joins its neighbour, unless both hold values."""
    across, down = ({at: list(line) for at, line in groupby(rules, key=attrgetter("at"))} for rules in lattice)
    cells: dict[_Slot, list[_Slot]] = {}
    owners: dict[_Slot, _Slot] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            owner = slot = row, column
            if column and not _covers(down[left], (top + bottom) / 2):
                neighbour = owners[row, column - 1]
                if not (slot in held and any(each in held for each in cells[neighbour] if each[0] == row)):
                    owner = neighbour
            if owner == slot and row and not _covers(across[top], (left + right) / 2):
                owner = owners[row - 1, column]
            owners[slot] = owner
            cells.setdefault(owner, []).append(slot)
    parted = []
    for slots in cells.values():
        (first, column), last = slots[0], slots[-1][0]
        rows = [list(own) for _, own in groupby(slots, key=itemgetter(0))] if last > first else []
        is_open = not _covers(across.get(ys[last + 1], []), (xs[column] + xs[column + 1]) / 2)
        parted += rows if len(rows) > (1 if is_open else 2) and _are_labels(rows, held, len(xs) - 1) else [slots]
    return parted


def _are_labels(rows: list[list[_Slot]], held: dict[_Slot, list[Piece]], width: int) -> bool:
    """Whether a tall cell has a label for each of the boxed figures beside it, as an invoice's totals do."""
    labelled = 0
    for slots in rows:
        own = [piece for slot in slots for piece in held.get(slot, ())]
        others = (slot for column in range(width) if (slot := (slots[0][0], column)) not in slots)
        has_figure = any(NUMBER.fullmatch(piece.text.strip()) for slot in others for piece in held.get(slot, ()))
        if has_figure and not own:
            return False
        labelled += has_figure and not own[0].text.lstrip()[:1].islower()
    return labelled > max(len(rows) / 2, 1)


def _covers(rules: list[Rule], position: float) -> bool:
    for rule in rules:  # noqa: SIM110 - a generator would treble the time
        if rule.start <= position <= rule.end:
            return True
    return False
