"""From two runs of words to the edits that a reader would name: whole phrases, whole paragraphs, and moves."""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from tiny_context.engines.diff.alignment import WORD_RUNS, Gap, differences, slid, trimmed
from tiny_context.engines.diff.text.moves import find_moves, without_moves
from tiny_context.engines.diff.text.typesetting import without_typesetting
from tiny_context.engines.diff.text.words import Words, between, enclosing

_LONGEST_COINCIDENCE = 6
_SHORTEST_MOVE = 4


def word_edits(old: Words, new: Words) -> tuple[list[Gap], list[Gap], list[Gap]]:
    """Every gap in the alignment; the edits among them; and the moves."""
    gaps = _aligned(old, new, old.keys, new.keys)
    edits = _tidied(old, new, gaps, [])
    if moves := _moves(old, new, edits):
        # Align again without the moved words, so that none of them is matched by chance with its old neighbours.
        old_keys, new_keys = array("q", old.keys), array("q", new.keys)
        for move in moves:
            old_keys[move.old_start : move.old_end] = array("q", [1]) * len(move.old)
            new_keys[move.new_start : move.new_end] = array("q", [2]) * len(move.new)
        gaps = _aligned(old, new, old_keys, new_keys)
        edits = _tidied(old, new, without_moves(gaps, moves), moves)
    return (
        gaps,
        without_typesetting(old, new, [piece for edit in edits for piece in _by_paragraph(old, new, edit)]),
        moves,
    )


def _aligned(old: Words, new: Words, old_keys: Sequence[int], new_keys: Sequence[int]) -> list[Gap]:
    return slid(old_keys, new_keys, differences(old_keys, new_keys, WORD_RUNS), partial(_best_shift, old, new))


def edits_within(old: Words, new: Words, move: Gap) -> list[Gap]:
    i, j = move.old_start, move.new_start
    inner = differences(old.keys[i : move.old_end], new.keys[j : move.new_end], WORD_RUNS)
    gaps = [Gap(gap.old_start + i, gap.old_end + i, gap.new_start + j, gap.new_end + j) for gap in inner]
    return without_typesetting(old, new, gaps)


def _tidied(old: Words, new: Words, gaps: list[Gap], moves: list[Gap]) -> list[Gap]:
    walls = {move.old_start for move in moves}, {move.new_start for move in moves}
    return _joined(old, new, without_typesetting(old, new, gaps), *walls)


def _joined(old: Words, new: Words, gaps: list[Gap], old_walls: set[int], new_walls: set[int]) -> list[Gap]:
    """A few words that survive between two larger edits are a coincidence, and read better as part of one edit."""
    joined: list[Gap] = []
    for gap in gaps:
        while joined:
            last = joined[-1]
            kept = range(last.new_end, gap.new_start)
            smaller = min(max(len(each.old), len(each.new)) for each in (last, gap))
            if len(kept) != gap.old_start - last.old_end or len(kept) >= min(smaller, _LONGEST_COINCIDENCE + 1):
                break
            if not new_walls.isdisjoint(kept) or not old_walls.isdisjoint(range(last.old_end, gap.old_start)):
                break
            if len(kept) > 1 and len(between(new.paragraph_starts, kept.start, kept.stop + 1)) > 1:
                break
            gap = joined.pop().through(gap)
        joined.append(gap)
    return joined


def _best_shift(old: Words, new: Words, gap: Gap, shifts: range) -> int:
    """The one that puts a gap's ends on the strongest boundaries."""
    side, words = (old, gap.old) if gap.old else (new, gap.new)
    scores = Counter({0: 0})
    for starts in (side.sentence_starts, side.paragraph_starts, side.section_starts):
        for edge in (words.start, words.stop):
            scores.update(start - edge for start in between(starts, edge + shifts.start, edge + shifts.stop))
    return max(scores, key=lambda shift: (scores[shift], shift))


def _moves(old: Words, new: Words, gaps: list[Gap]) -> list[Gap]:
    removed = _mostly_within(old.sentence_starts, [gap.old for gap in gaps])
    added = _mostly_within(new.sentence_starts, [gap.new for gap in gaps])
    old_ends, new_ends = [gap.old_end for gap in gaps], [gap.new_end for gap in gaps]

    def apart(before: range, after: range) -> bool:
        """Whether no gap touches both. A sentence that is edited where it stands has not moved."""
        first = max(bisect_right(old_ends, before.start), bisect_right(new_ends, after.start))
        return first >= len(gaps) or gaps[first].old_start >= before.stop or gaps[first].new_start >= after.stop

    moves = find_moves(old.keys, new.keys, removed, added, apart) if removed and added else []
    return [move for move in moves if len(move.new) >= _SHORTEST_MOVE]


def _mostly_within(starts: list[int], edited: list[range]) -> list[range]:
    covered: Counter[int] = Counter()
    for words in filter(None, edited):
        for index in range(bisect_right(starts, words.start) - 1, bisect_left(starts, words.stop)):
            covered[index] += min(starts[index + 1], words.stop) - max(starts[index], words.start)
    sentences = ((range(starts[index], starts[index + 1]), number) for index, number in covered.items())
    return [sentence for sentence, number in sentences if 2 * number > len(sentence)]


def _by_paragraph(old: Words, new: Words, gap: Gap) -> Iterator[Gap]:
    """Part an edit to the end or start of a paragraph from the whole paragraphs next to it, and those by section."""
    olds = between(old.paragraph_starts, gap.old_start, gap.old_end + 1)
    news = between(new.paragraph_starts, gap.new_start, gap.new_end + 1)
    if (
        not olds
        or not news
        or len(olds) == len(news) == 1 == len({olds[0] - gap.old_start, news[0] - gap.new_start, 0})
    ):
        yield gap
        return
    pieces = [Gap(gap.old_start, olds[0], gap.new_start, news[0])]
    if len(olds) == len(news) == 2:
        pieces.append(Gap(*olds, *news))
    else:
        for start, end in pairwise([olds[0], *between(old.section_starts, olds[0] + 1, olds[-1]), olds[-1]]):
            pieces.append(Gap(start, end, news[0], news[0]))
        for start, end in pairwise([news[0], *between(new.section_starts, news[0] + 1, news[-1]), news[-1]]):
            pieces.append(Gap(olds[-1], olds[-1], start, end))
    pieces.append(Gap(olds[-1], gap.old_end, news[-1], gap.new_end))
    # The words that were taken for a coincidence may now lie at the edge of a piece.
    yield from (rest for piece in pieces if (rest := trimmed(old.keys, new.keys, piece)).old or rest.new)


def is_whole_paragraphs(side: Words, words: range) -> bool:
    starts = side.paragraph_starts
    return enclosing(starts, words.start).start == words.start and enclosing(starts, words.stop - 1).stop == words.stop
