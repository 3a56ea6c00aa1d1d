"""Finding the rows of a table that total other rows, by arithmetic.

A row that equals the sum of its neighbours may do so by chance: 10, 20, 30. So each match is scored in bits, by how
unlikely that chance is. A label or a blank where other rows have a name adds to the score, but proves nothing alone.
"""

import math
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from tiny_context.tables.chains import MOST_LEVELS, best_chain
from tiny_context.tables.coincidence import bits_against, bits_of_sum
from tiny_context.tables.figures import UNMARKED_MISS, Figures, period_of, rounding, values_at
from tiny_context.tables.likely_totals import are_outsize, recurring_totals, rows_like
from tiny_context.tables.outlines import Outline, find_outline
from tiny_context.tables.total_labels import BARE_TOTAL, MEAN, TOTAL

_CERTAIN, _PROVEN, _POSSIBLE = 20.0, 4.0, 1.5
_WORD_BITS, _BLANK_BITS = 8.0, 4.0
_UNMARKED_MISS_BITS = 3.0
"""What it costs a total with no label or blank to be out by rounding."""
_FARTHEST_START = 200
_LEAST_COVERED = 0.4
"""The share of the rows that the totals must add up between them."""


class Totals(NamedTuple):
    proven: set[int]
    possible: set[int]
    """They add up but it could be chance, or they look like totals but don't add up."""


def find_totals(figures: Figures, stated: Collection[int] = ()) -> Totals:
    """`stated` are the rows that the file itself marks as totals."""
    found = _in_order(figures, stated)
    if not (period := period_of(figures)):
        return found
    # Each subject has a row for each year or measure, and only the rows of one year add up.
    turns = [_in_order(figures.every(period, first), ()) for first in range(period)]
    times = Counter(subject for each in turns for subject in each.proven)
    proven = {subject for subject, number in times.items() if number > 1}
    possible = times.keys() | {subject for each in turns for subject in each.possible} if proven else set()

    def rows_of(subjects: set[int]) -> set[int]:
        return {subject * period + turn for subject in subjects for turn in range(period)}

    every = rows_of(proven) | found.proven
    return Totals(every, (rows_of(possible) | found.possible) - every)


def _in_order(figures: Figures, stated: Collection[int]) -> Totals:
    outline = find_outline(figures)
    search = _Search(figures, set(stated), outline)
    search.run()
    # Rows that are labelled alike are treated alike: the odd one out adds up by chance.
    mostly_unproven = search.mostly_unproven()
    unlike = search.unlike_the_rest() - search.certain
    if strays := unlike.union(*mostly_unproven).difference(stated, outline.totals):
        search = _Search(figures, set(stated), outline, strays)
        search.run()
    isolated = search.isolated() - set(stated)
    proven = search.proven - isolated
    # A lone sum in the middle of a short table may be a total with notes under it, or a payment of the rows above.
    doubtful = isolated if len(search.covered) > len(search.rows) / 2 else set()
    outsize = [rows for rows in mostly_unproven if are_outsize(figures, rows)]
    doubtful |= recurring_totals(figures).union(*outsize) - search.covered
    if proven:
        added_up = search.covered.difference(*outline.totals.values())
        doubtful |= rows_like(figures, proven, search.covered) | (outline.other_parents - added_up)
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
    def __init__(self, figures: Figures, stated: set[int], outline: Outline, barred: Collection[int] = ()) -> None:
        self.figures, self._barred = figures, barred
        self.rows, self._headings = figures.rows, figures.headings
        self.proven, self.possible = stated.union(outline.totals), set[int]()
        self.covered = {part for parts in outline.totals.values() for part in parts}
        """The rows that some total adds up."""
        self.certain = set[int]()
        """The totals that add up to too many digits for any label to tell against them."""
        self._worded = self.figures.labelled(TOTAL.search)
        self._means = self.figures.labelled(MEAN.fullmatch)
        self._blank = {
            row
            for labels in figures.labels
            if labels.count(None) <= len(labels) / 2
            for row, label in enumerate(labels)
            if label is None
        }

    def run(self) -> None:
        """Each pass leaves out what the earlier ones found, which uncovers the totals of the next level."""
        for _ in range(MOST_LEVELS + 1):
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
        worded = self.figures.labelled(TOTAL.search) | self._means
        if share < _LEAST_COVERED:
            return set(inner).union(self.proven - self._blank) - self.figures.labelled(TOTAL.match)
        return set(inner) - worded - self._blank if len(self.proven) == 1 else set()

    def labelled_ends(self) -> set[int]:
        """A first or last row that alone is called `Total` and tops a column, as when some cells are suppressed."""
        labelled = self.figures.labelled(BARE_TOTAL.fullmatch)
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

    def unlike_the_rest(self) -> set[int]:
        """The totals inside the table that lack a label, or a blank, which most of the others share."""
        for labels in self.figures.labels:
            for label, times in Counter(labels[row] for row in self.proven).most_common(1):
                if times > max(len(self.proven) / 2, 1) and labels.count(label) < len(labels) / 2:
                    unlike = {row for row in self.proven if labels[row] != label} - {self.rows[0], self.rows[-1]}
                    return unlike - self._means - self.figures.labelled(TOTAL.search) - self._blank
        return set()

    def mostly_unproven(self) -> list[set[int]]:
        """The rows of each label that few of them live up to, such as `Total loss` among kinds of claim."""
        found = []
        for labels in self.figures.labels:
            counts = Counter(labels)
            for label, times in Counter(labels[row] for row in self.proven).items():
                if label and 2 * times < counts[label] and TOTAL.search(label):
                    found.append({row for row, each in enumerate(labels) if each == label})
        return found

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
            if start >= size or not run.nearly_sums_to(row, start, 0.02 if is_marked else UNMARKED_MISS):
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
                self.certain.update([row] if bits >= _CERTAIN else [])
                self.covered.update(run.rows[start:])
                return
            if is_whole and bits >= _POSSIBLE:
                self.possible.add(row)

    def _find_together(self, order: range) -> None:
        """Subtotals that are too plain to be proven singly, but that follow one another through the table."""
        rows = [row for row in order if row not in self.proven and row not in self._headings]
        for column, unit in list(zip(self.figures.amounts, self.figures.units, strict=True))[:3]:
            if chain := best_chain(rows, column, unit, partial(self._bits, in_chain=True)):
                self.proven.update(chain)
                self.covered.update(*chain.values())
                return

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
            total, values = column[row], values_at(column, parts)
            if total != total or not values:
                continue
            miss = abs(math.fsum(values) - total)
            is_exact = miss <= 1e-9 * abs(total) + 1e-12
            may_be_rounded = is_marked or (len(values) > 1 and miss <= UNMARKED_MISS * abs(total))
            if not (is_exact or (may_be_rounded and miss <= rounding(total, len(values), unit))):
                against += bits_against(total, values, has_word)
            elif total:
                nonzero = [value for value in values if value]
                # A column that is worked out from another, such as a count's share, adds digits but no evidence.
                shares = tuple(round(value / total, 9) for value in nonzero[:8])
                bits = bits_of_sum(total, nonzero, miss, is_marked)
                bits -= 0 if is_exact or is_marked else _UNMARKED_MISS_BITS
                matches[shares] = min(matches.get(shares, math.inf), max(bits, 0))
                most_parts = max(most_parts, len(nonzero))
        if not matches or (most_parts < 2 and not has_word):
            return -math.inf
        marks = _WORD_BITS if has_word else _BLANK_BITS if has_blank else 0
        if most_parts < 2:
            return marks - against
        # Columns that are nearly in proportion add up together, so the best of them counts.
        best = {
            tuple(round(share, 3) for share in each): matches[each] for each in sorted(matches, key=matches.__getitem__)
        }
        return sum(best.values()) + marks - against - (4 if most_parts == 2 and not in_chain else 0)

    def _is_mean(self, row: int, parts: Sequence[int], *, is_placed: bool) -> bool:
        """Away from the end and from any total, the match must also be too close to be chance."""
        if any(part in self._means for part in parts):
            return False
        for column, unit in zip(self.figures.amounts, self.figures.units, strict=True):
            values = values_at(column, parts)
            fits = len(set(values)) > 1 and abs(math.fsum(values) / len(values) - column[row]) <= unit / 2 + 1e-9
            if fits and (is_placed or max(values) - min(values) > 16 * unit):
                return True
        return False


def _after(order: range, row: int) -> range:
    return range(row + order.step, order.stop, order.step)
