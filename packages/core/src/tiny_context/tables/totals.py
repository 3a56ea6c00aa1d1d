"""Finding the rows of a table that total other rows, by arithmetic.

A row that equals the sum of its neighbours may do so by chance: 10, 20, 30. So each match is scored in bits, by how
unlikely that chance is. A label or a blank where other rows have a name adds to the score, but proves nothing alone.
"""

import math
import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tiny_context.tables.coincidence import bits_against, bits_of_sum

TOTAL_WORDS = (
    r"(?:sub|grand|sous|zwischen|gesamt|end)?-?(?:tota(?:ls?|les?|ux|al|lt|is)|summ[ea]|sum|somm[ae]|soma|suma)"
    r"|(?:ins)?gesamt|overall|celkem|spolu|razem|ogółem|összesen|yhteensä|toplam|ukupno|skupaj|i alt|jumlah|tổng"
    r"|итого|всего|разом|всього|общо|σύνολο|المجموع|الإجمالي|סה.כ|कुल|รวม|[合総总總小]計|[合总小]计|합계|소계|총계"
)
"""Written so that Python and DuckDB read it alike."""
TOTAL_LABEL = rf"(?i)(?:^|[ (:_*-])(?:{TOTAL_WORDS})(?:$|[ \xa0(:)_*.-])|^\W*all\b|\ball\W*$"
_LONGEST_LABEL = 80
_TOTAL_LABEL = re.compile(TOTAL_LABEL)
_BARE_TOTAL_LABEL = re.compile(rf"(?i)\W*(?:grand |sub)?(?:{TOTAL_WORDS})\W*")
_MEAN_LABEL = re.compile(
    r"(?i)(?:(?:\w+ )?(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|平均)|media)\W*"
)

_PROVEN, _POSSIBLE = 4.0, 1.5
_PROVEN_TOGETHER, _PROVEN_IN_PART = 9.0, 40.0
"""For subtotals that between them cover the whole table, or only its start."""
_WORD_BITS, _BLANK_BITS = 8.0, 4.0
_FARTHEST_START = 200
_MOST_LEVELS = 3
_LEAST_COVERED = 0.4
"""The share of the rows that the totals must add up between them."""


@dataclass
class Figures:
    """A table by columns."""

    amounts: list[Sequence[float]]
    """NaN where a cell is blank."""
    units: list[float]
    """For each column of amounts, the last decimal place that it shows."""
    labels: list[Sequence[str | None]]
    breaks: set[int] = field(default_factory=set)
    """The rows that follow a blank one."""


class Totals(NamedTuple):
    proven: set[int]
    possible: set[int]
    """They add up but it could be chance, or they are labelled as the total but don't add up."""


def find_totals(figures: Figures, stated: Collection[int] = ()) -> Totals:
    """`stated` are the rows that the file itself marks as totals."""
    search = _Search(figures, set(stated))
    search.run()
    # Where the totals are labelled alike, a row that adds up without that label does so by chance.
    if strays := search.unlike_the_rest() - set(stated):
        search = _Search(figures, set(stated), strays)
        search.run()
    isolated = search.isolated() - set(stated)
    proven = search.proven - isolated
    # A lone sum in the middle of a short table may be a total with notes under it, or a payment of the rows above.
    doubtful = isolated if len(search.covered) > len(search.rows) / 2 else set()
    return Totals(proven, (search.possible | doubtful | search.labelled_ends()) - proven)


class _Run:
    """The rows that are not totals, in the order of one pass, with each column's running sum."""

    def __init__(self, figures: Figures) -> None:
        self.rows = array("q")
        self.columns = [(column, array("d", [0.0])) for column in figures.amounts]

    def append(self, row: int) -> None:
        self.rows.append(row)
        for column, sums in self.columns:
            value = column[row]
            sums.append(sums[-1] + value if value == value else sums[-1])

    def nearly_sums_to(self, row: int, start: int, slack: float) -> bool:
        """Whether any column from `start` on adds up to this row's value, give or take a share of that."""
        for column, sums in self.columns:
            value = column[row]
            if value and abs(sums[-1] - sums[start] - value) <= slack * abs(value) + 1e-12 * abs(sums[-1]):
                return True
        return False


class _Search:
    def __init__(self, figures: Figures, stated: set[int], barred: Collection[int] = ()) -> None:
        self.figures, self._barred = figures, barred
        self.rows = range(len(figures.amounts[0]) if figures.amounts else 0)
        self.proven, self.possible = stated, set[int]()
        self.covered: set[int] = set()
        """The rows that some total adds up."""
        self._worded = self._labelled(_TOTAL_LABEL.search)
        self._means = self._labelled(_MEAN_LABEL.fullmatch)
        self._blank = {
            row
            for labels in figures.labels
            if labels.count(None) <= len(labels) / 2
            for row, label in enumerate(labels)
            if label is None
        }
        self._headings = set(self.rows)
        for column in figures.amounts:
            self._headings = {row for row in self._headings if column[row] != column[row]}

    def _labelled(self, fits: Callable[[str], object]) -> set[int]:
        rows: set[int] = set()
        for labels in self.figures.labels:
            if found := {label for label in set(labels) if label and len(label) <= _LONGEST_LABEL and fits(label)}:
                rows.update(row for row, label in enumerate(labels) if label in found)
        return rows

    def run(self) -> None:
        """Each pass leaves out what the earlier ones found, which uncovers the totals of the next level."""
        for order in (self.rows, self.rows[::-1]):
            self._find_outlined(order)
        for _ in range(_MOST_LEVELS + 1):
            before = len(self.proven)
            self.possible.clear()
            for find in (self._find_together, self._find_singly):
                for order in (self.rows, self.rows[::-1]):
                    find(order)
            if len(self.proven) == before:
                return
            self._learn_labels()

    def isolated(self) -> set[int]:
        """The totals that are no part of the table's structure. Among thousands of rows, a few add up by chance."""
        inner = [row for row in self.proven if not self._is_at_an_end(row)]
        share = len(self.covered) / max(len(self.rows) - len(self.proven) - len(self._headings), 1)
        worded = self._labelled(_TOTAL_LABEL.search) | self._means
        if share < _LEAST_COVERED:
            return set(inner).union(self.proven - self._blank) - self._labelled(_TOTAL_LABEL.match)
        return set(inner) - worded - self._blank if len(self.proven) == 1 else set()

    def labelled_ends(self) -> set[int]:
        """A first or last row that alone is called `Total` and tops a column, as when some cells are suppressed."""
        labelled = self._labelled(_BARE_TOTAL_LABEL.fullmatch)
        if len(labelled) != 1 or self.proven or len(self.rows) < 4 or not self._is_at_an_end(row := min(labelled)):
            return set()
        for column in self.figures.amounts:
            others = [value for at, value in enumerate(column) if at != row and value == value]
            if len(others) > 1 and max(others) < column[row] and abs(sum(others) - column[row]) < column[row] / 4:
                return labelled
        return set()

    def _is_at_an_end(self, row: int) -> bool:
        beyond = (self.rows[:row], self.rows[row + 1 :])
        return any(all(other in self.proven or other in self._headings for other in rows) for rows in beyond)

    def _find_outlined(self, order: range) -> None:
        """Where each level of an outline has a column for its labels, a parent totals the deeper rows that follow."""
        labels, children = self.figures.labels, dict[int, list[int]]()
        parents: list[tuple[int, int]] = []
        for row in order if len(labels) > 1 else ():
            depth = max((at for at, column in enumerate(labels) if column[row] is not None), default=-1)
            if row in self._headings or depth < 0:
                continue
            while parents and parents[-1][0] >= depth:
                parents.pop()
            if parents:
                children.setdefault(parents[-1][1], []).append(row)
            parents.append((depth, row))
        sums = [row for row, parts in children.items() if self._adds_up(row, parts)]
        if len(sums) >= 0.9 * len(children) and sum(len(children[row]) > 1 for row in sums) > 2:
            self.proven.update(set(sums).difference(self._barred))
            self.covered.update(part for row in sums for part in children[row])

    def _adds_up(self, row: int, parts: list[int]) -> bool:
        for column, unit in zip(self.figures.amounts, self.figures.units, strict=True):
            miss = abs(math.fsum(value for part in parts if (value := column[part]) == value) - column[row])
            if column[row] and miss <= min(10 * unit * len(parts), abs(column[row]) / 1_000):
                return True
        return False

    def unlike_the_rest(self) -> set[int]:
        """The totals inside the table that lack a label, or a blank, which most of the others share."""
        for labels in self.figures.labels:
            for label, times in Counter(labels[row] for row in self.proven).most_common(1):
                if times > max(len(self.proven) / 2, 1) and labels.count(label) < len(labels) / 2:
                    unlike = {row for row in self.proven if labels[row] != label} - {self.rows[0], self.rows[-1]}
                    return unlike - self._means - self._labelled(_TOTAL_LABEL.search) - self._blank
        return set()

    def _learn_labels(self) -> None:
        """Whatever word labels a proven total is this file's word for one, unless the rows beside it have it too."""
        for labels in self.figures.labels:
            beside = {
                labels[at]
                for row in self.proven
                for at in (row - 1, row + 1)
                if at in self.rows and at not in self.proven
            }
            words = {labels[row] for row in self.proven} - beside - {None}
            self._worded.update(row for row, label in enumerate(labels) if label in words)

    def _find_singly(self, order: range) -> None:
        """Rows that are proven, each by itself, to total those before them in this order."""
        run, after_totals = _Run(self.figures), [0]
        keys = self.figures.labels[:2]
        section, groups, follows_total = 0, [0] * len(keys), False
        for row in order:
            size = len(run.rows)
            if row not in self.proven and row not in self._headings and size:
                is_marked = row in self._worded or row in self._blank
                # The very first row may itself be a total that a later pass finds.
                starts = {0, 1, after_totals[-1], section, *groups}
                if is_marked or follows_total:
                    starts.update(after_totals[-_FARTHEST_START:])
                self._judge(row, run, starts, {after_totals[-1]} & {section, *groups}, order)
            follows_total = row in self.proven
            if follows_total:
                after_totals.append(size)
                continue
            if row in self._headings or (row if order.step > 0 else row + 1) in self.figures.breaks:
                section = size
            for at, labels in enumerate(keys):
                if size and labels[row] not in (None, labels[run.rows[-1]]):
                    groups[at] = size
            run.append(row)

    def _judge(self, row: int, run: _Run, natural_starts: set[int], expected: set[int], order: range) -> None:
        is_marked = row in self._worded or row in self._blank
        size, is_last = len(run.rows), all(later in self.proven for later in _after(order, row))
        if row in self._means:
            is_placed = is_last or row - 1 in self.proven or row + 1 in self.proven
            for start in natural_starts:
                if self._is_mean(row, parts := run.rows[start:], is_placed=is_placed):
                    self.proven.add(row)
                    self.covered.update(parts)
                    return
        starts = natural_starts.union(range(max(size - _FARTHEST_START, 0), size) if row in self._worded else ())
        for start in sorted(starts):
            if start >= size or not run.nearly_sums_to(row, start, 0.02 if is_marked else 1e-9):
                continue
            is_whole = is_last and start == 0
            if size - start == 1 and not (self.proven or (is_whole and size == 1)):
                continue
            # The more places a total might have stood in, the likelier that one of them adds up by chance.
            rivals = 1 if row in self._worded else len(self._blank) if is_marked else len(self.rows)
            search_bits = 0 if is_whole else math.log2(rivals) + (2 if start in natural_starts else 5)
            # Once a table is known to have subtotals, the next is expected where the last one ended.
            search_bits = min(search_bits, 1) if self.proven and start in expected else search_bits
            bits = self._bits(row, run.rows[start:]) - search_bits
            if bits >= _PROVEN:
                self.proven.add(row)
                self.covered.update(run.rows[start:])
                return
            if is_whole and bits >= _POSSIBLE:
                self.possible.add(row)

    def _find_together(self, order: range) -> None:
        """Subtotals that are too plain to be proven singly, but that follow one another through the table."""
        rows = [row for row in order if row not in self.proven and row not in self._headings]
        for column in self.figures.amounts[:3]:
            if chain := self._best_chain(rows, column):
                self.proven.update(chain)
                self.covered.update(rows[: rows.index(chain[0])])
                return

    def _best_chain(self, rows: list[int], column: Sequence[float]) -> list[int]:
        """The totals that cut `rows` into groups, each the sum in `column` of the rows since the one before."""
        best: dict[int, _Link] = {0: _Link(0.0, 0, None)}
        starts_by_sum, running, seen = {0.0: 0}, 0.0, set[tuple[float, ...]]()
        for at, row in enumerate(rows):
            value = column[row] if column[row] == column[row] else 0.0
            start = starts_by_sum.get(round(running - value, 6), at) if value else at
            running += value
            links = []
            if start < at:
                # A pattern that repeats, such as 1, 2, 3, is one coincidence and not many.
                pattern = tuple(column[each] for each in rows[start : min(at, start + 4)])
                bits = self._bits(row, rows[start:at], in_chain=True) - 1 if at - start > 1 else -1.0
                links.append(_Link(best[start].bits + (min(bits, 0) if pattern in seen else bits), start, row))
                seen.add(pattern)
            if at in best and best[at].skipped < _MOST_LEVELS:
                # A total of a higher level, which a later pass proves.
                links.append(_Link(best[at].bits - 1.5, at, None, best[at].skipped + 1))
            if links and (link := max(links, key=lambda each: each.bits)).bits > -_PROVEN_TOGETHER:
                best[at + 1], starts_by_sum[round(running, 6)] = link, at + 1
        end = len(rows)
        if end not in best or best[end].bits < _PROVEN_TOGETHER - 2 - 1.5 * best[end].skipped:
            end = max(best, key=lambda at: best[at].bits)
            if best[end].bits < _PROVEN_IN_PART:
                return []
        chain = []
        while end:
            _, end, total, _ = best[end]
            chain += [] if total is None else [total]
        return chain if len(chain) > 1 else []

    def _bits(self, row: int, parts: Sequence[int], *, in_chain: bool = False) -> float:
        """The evidence that a row is the total of `parts`."""
        if row in self._barred:
            return -math.inf
        has_word = row in self._worded and not all(part in self._worded for part in parts)
        named = [part for part in parts[:_FARTHEST_START] if part not in self._headings]
        has_blank = any(
            labels[row] is None and all(labels[part] is not None for part in named) for labels in self.figures.labels
        )
        is_marked = has_word or has_blank
        matches: dict[tuple[float, ...], float] = {}
        against, most_parts = 0.0, 0
        for column, unit in zip(self.figures.amounts, self.figures.units, strict=True):
            total, values = column[row], [value for part in parts if (value := column[part]) == value]
            if total != total or not values:
                continue
            miss = abs(math.fsum(values) - total)
            rounding = min(unit * min(len(values) / 2, math.sqrt(len(values)) + 1), 0.02 * abs(total))
            if miss > (rounding if is_marked else 0) + 1e-9 * abs(total) + 1e-12:
                against += bits_against(total, values, has_word)
            elif total:
                nonzero = [value for value in values if value]
                # Columns in proportion, such as a count and its share, add up together.
                shares = tuple(round(value / total, 3) for value in nonzero[:8])
                matches[shares] = max(matches.get(shares, 0), bits_of_sum(total, nonzero, miss, is_marked))
                most_parts = max(most_parts, len(nonzero))
        if not matches or (most_parts < 2 and not has_word):
            return -math.inf
        marks = _WORD_BITS if has_word else _BLANK_BITS if has_blank else 0
        if most_parts < 2:
            return marks - against
        return sum(matches.values()) + marks - against - (4 if most_parts == 2 and not in_chain else 0)

    def _is_mean(self, row: int, parts: Sequence[int], *, is_placed: bool) -> bool:
        """Away from the end and from any total, the match must also be too close to be chance."""
        if any(part in self._means for part in parts):
            return False
        for column, unit in zip(self.figures.amounts, self.figures.units, strict=True):
            values = [value for part in parts if (value := column[part]) == value]
            fits = len(set(values)) > 1 and abs(math.fsum(values) / len(values) - column[row]) <= unit / 2 + 1e-9
            if fits and (is_placed or max(values) - min(values) > 16 * unit):
                return True
        return False


class _Link(NamedTuple):
    """The best way to cut the rows up to some position into groups."""

    bits: float
    start: int
    """Of the last group."""
    total: int | None
    """That group's total, or None for a row that was passed over."""
    skipped: int = 0


def _after(order: range, row: int) -> range:
    return range(row + order.step, order.stop, order.step)
