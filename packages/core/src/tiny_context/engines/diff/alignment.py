"""Aligning two sequences: a patience diff that copes with repetitive input and stays close to linear time."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import compress, count, islice, pairwise
from typing import NamedTuple

LINE_RUNS = (1, 4, 32)
WORD_RUNS = (8, 3, 1, 32)
"""The lengths of run to anchor on, in the order tried. One word is weak evidence, where one line is strong."""

_MOST_ANCHORS = 100_000
_FURTHEST_SLIDE = 400
_DEEPEST = 16
_MOST_REPEATS = 8
_FEW_ITEMS = 100
_WINDOW = 16_000
"""The longest stretch that is aligned exactly. That takes a bit of memory for each pair of items: 32 MB."""


class Gap(NamedTuple):
    """Items of the old sequence that give way to items of the new. Ends are excluded, and one side may be empty."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    @property
    def old(self) -> range:
        return range(self.old_start, self.old_end)

    @property
    def new(self) -> range:
        return range(self.new_start, self.new_end)

    def through(self, later: "Gap") -> "Gap":
        return Gap(self.old_start, later.old_end, self.new_start, later.new_end)


def differences(old: Sequence[int], new: Sequence[int], runs: Sequence[int] = LINE_RUNS) -> list[Gap]:
    """The gaps, in order. All that lies between them is equal."""
    gaps: list[Gap] = []
    pending = [(Gap(0, len(old), 0, len(new)), 0)]
    while pending:
        gap, depth = pending.pop()
        gap = trimmed(old, new, gap)
        if not gap.old or not gap.new or len(gap.old) == len(gap.new) == 1:
            gaps += [gap] if gap.old or gap.new else []
            continue
        left, right = old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end]
        # Among a few lines that repeat, a short run is unique only by chance, and anchoring on it misleads.
        is_repetitive = runs[0] == 1 and len(left) > _FEW_ITEMS and len(set(left[:_WINDOW])) < len(left[:_WINDOW]) / 4
        tried = runs if not is_repetitive else runs[-1:] if max(len(left), len(right)) > _WINDOW else ()
        if depth < _DEEPEST and (anchors := _anchors(left, right, tried)):
            pending += [(between, depth + 1) for between in reversed(list(_around(gap, anchors)))]
        else:
            gaps += _around(gap, _longest_common(left, right) if _are_related(left, right, min(runs[0], 3)) else [])
    return gaps


def slid(old: Sequence[int], new: Sequence[int], gaps: list[Gap], choose: Callable[[Gap, range], int]) -> list[Gap]:
    """An insertion or removal that starts like the text after it fits in several places. `choose` picks the shift."""
    placed: list[Gap] = []
    for gap, later in pairwise([*gaps, Gap(len(old), len(old), len(new), len(new))]):
        if not gap.old or not gap.new:
            earlier = placed[-1] if placed else Gap(0, 0, 0, 0)
            before = min(gap.old_start - earlier.old_end, gap.new_start - earlier.new_end, _FURTHEST_SLIDE)
            after = min(later.old_start - gap.old_end, later.new_start - gap.new_end, _FURTHEST_SLIDE)
            keys, items = (old, gap.old) if gap.old else (new, gap.new)
            back = shared_length(keys, keys, items.start, items.stop, before, back=True)
            forward = shared_length(keys, keys, items.start, items.stop, after)
            shift = choose(gap, range(-back, forward + 1)) if back or forward else 0
            gap = Gap(*(position + shift for position in gap))
        placed.append(gap)
    return placed


def shared_length(
    old: Sequence[object], new: Sequence[object], i: int, j: int, most: int, *, back: bool = False
) -> int:
    """How many items agree from (i, j) on, or before it. Slices are compared, in strides that grow and shrink."""
    length, stride = 0, 1
    while stride := min(stride, most - length):
        shift = -length - stride if back else length
        if old[i + shift : i + shift + stride] == new[j + shift : j + shift + stride]:
            length, stride = length + stride, min(stride * 2, 1 << 16)
        else:
            most, stride = length + stride - 1, stride // 2
    return length


def trimmed(old: Sequence[int], new: Sequence[int], gap: Gap) -> Gap:
    most = min(len(gap.old), len(gap.new))
    head = shared_length(old, new, gap.old_start, gap.new_start, most)
    tail = shared_length(old, new, gap.old_end, gap.new_end, most - head, back=True)
    return Gap(gap.old_start + head, gap.old_end - tail, gap.new_start + head, gap.new_end - tail)


def _around(gap: Gap, matches: list[tuple[int, int, int]]) -> Iterator[Gap]:
    """What is left of a gap around its matches, each an offset on either side and a length."""
    i = j = 0
    for match_i, match_j, length in [*matches, (len(gap.old), len(gap.new), 0)]:
        if match_i > i or match_j > j:
            yield Gap(gap.old_start + i, gap.old_start + match_i, gap.new_start + j, gap.new_start + match_j)
        i, j = match_i + length, match_j + length


def _run_keys(items: Sequence[int], length: int) -> Sequence[int]:
    if length == 1:
        return items
    return array("q", map(hash, zip(*(islice(items, start, None) for start in range(length)), strict=False)))


def _anchors(old: Sequence[int], new: Sequence[int], runs: Sequence[int]) -> list[tuple[int, int, int]]:
    """The starts of the rarest runs that both sides have equally often, in the same order on each.

    That is once, unless the text repeats itself throughout. Long input offers only a sample of its runs.
    """
    for length in runs:
        if length > min(len(old), len(new)):
            continue
        old_keys, new_keys = _run_keys(old, length), _run_keys(new, length)
        offered = set(old_keys[:: len(old) // _MOST_ANCHORS + 1])
        new_counts = Counter(filter(offered.__contains__, new_keys))
        old_counts = Counter(filter(new_counts.__contains__, old_keys)) if new_counts else new_counts
        balanced = {key: times for key, times in old_counts.items() if times == new_counts[key] <= _MOST_REPEATS}
        if not balanced:
            continue
        rarest = min(balanced.values())
        wanted = {key for key, times in balanced.items() if times == rarest}
        old_starts, new_starts = _starts(old_keys, wanted), _starts(new_keys, wanted)
        # Sorted by key and then by place, the two lists pair each occurrence with its counterpart.
        counterpart = dict(
            zip(sorted(new_starts, key=new_keys.__getitem__), sorted(old_starts, key=old_keys.__getitem__), strict=True)
        )
        in_order = _longest_rising([(counterpart[start], start) for start in new_starts])
        if anchors := [(i, j, 1) for i, j in in_order if old[i] == new[j]]:
            return anchors
    return []


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence whose first members rise, by patience sorting."""
    tops: list[int] = []
    top_indexes, previous = [-1], []
    for index, (value, _) in enumerate(pairs):
        pile = len(tops) if not tops or value > tops[-1] else bisect_left(tops, value)
        previous.append(top_indexes[pile])
        tops[pile : pile + 1], top_indexes[pile + 1 : pile + 2] = [value], [index]
    found, index = [], top_indexes[-1]
    while index >= 0:
        found.append(pairs[index])
        index = previous[index]
    return found[::-1]


def _starts(keys: Sequence[int], wanted: set[int]) -> list[int]:
    return list(compress(count(), map(wanted.__contains__, keys)))


def _are_related(old: Sequence[int], new: Sequence[int], length: int) -> bool:
    """Whether a search for the shortest edit is worth its cost: it is small, or a fair share of its runs recur."""
    if len(old) + len(new) <= _FEW_ITEMS:
        return not set(old).isdisjoint(new)
    shorter, longer = sorted((old, new), key=len)
    sample = _run_keys(shorter[:_MOST_ANCHORS], min(length, len(shorter)))
    known = set(_run_keys(longer[:_MOST_ANCHORS], min(length, len(shorter))))
    return 4 * sum(map(known.__contains__, sample)) >= len(sample)


def _longest_common(old: Sequence[int], new: Sequence[int]) -> list[tuple[int, int, int]]:
    """The matches of a shortest edit. Long input is aligned a window at a time, trusting the first half of each."""
    from rapidfuzz.distance import LCSseq

    found: list[tuple[int, int, int]] = []
    i = j = 0
    while i < len(old) and j < len(new):
        numbers: dict[int, int] = {}
        left, right = (
            [numbers.setdefault(key, len(numbers)) for key in side]
            for side in (old[i : i + _WINDOW], new[j : j + _WINDOW])
        )
        blocks = [(a, b, size) for a, b, size in LCSseq.editops(left, right).as_matching_blocks() if size]
        is_last = i + _WINDOW >= len(old) and j + _WINDOW >= len(new)
        kept = blocks if is_last else [each for each in blocks if each[0] + each[1] < _WINDOW] or blocks[:1]
        found += [(i + a, j + b, size) for a, b, size in kept]
        a, b, size = kept[-1] if kept and not is_last else (_WINDOW, _WINDOW, 0)
        i, j = i + a + size, j + b + size
    return found
