"""Line numbers in the margin of a manuscript, a bill or a pleading."""

from itertools import pairwise

from tiny_context.formats.pdf.pieces import Piece, Row

_LEAST_NUMBERS = 5


def without_line_numbers(rows: list[Row]) -> tuple[list[Row], list[int]]:
    """The rows without them, and the numbers."""
    numbers: list[int] = []
    for side in (0, -1):
        if margin := _margin(rows, side):
            taken = set(map(id, margin))
            rest = [kept for row in rows if (kept := [piece for piece in row if id(piece) not in taken])]
            if _are_numbered_lines(rest, margin):
                rows, numbers = rest, numbers + [int(piece.text) for piece in margin]
    return rows, sorted(numbers)


def _margin(rows: list[Row], side: int) -> list[Piece]:
    """Numbers at one edge that count in ones or fives, with no other text in their strip."""
    found = [row[side] for row in rows if row[side].text.strip().isdecimal() and len(row[side].text) < 6]
    if len(found) < _LEAST_NUMBERS:
        return []
    middle = found[len(found) // 2]
    found = [each for each in found if each.left < middle.right and middle.left < each.right]
    steps = {int(b.text) - int(a.text) for a, b in pairwise(found)}
    if len(found) < _LEAST_NUMBERS or steps not in ({1}, {5}, {10}):
        return []
    edges = [row[side] for row in rows if found[0].baseline <= row[side].baseline <= found[-1].baseline]
    in_strip = [each for each in edges if each.left < middle.right and middle.left < each.right]
    return found if len(in_strip) == len(found) else []


def _are_numbered_lines(rows: list[Row], numbers: list[Piece]) -> bool:
    """Rather than a table's numbered rows or a list's items, which start afresh at each number."""
    top, bottom = numbers[0].baseline - 1, numbers[-1].baseline + 1
    beside = [row for row in rows if top <= row[0].baseline <= bottom]
    if 2 * len(beside) < len(rows) or not beside:
        return False
    numbered = [row for row in beside if any(abs(row[0].baseline - each.baseline) < 2 for each in numbers)]
    if 2 * sum(len(row) > 2 for row in beside) > len(beside):
        return False
    if 4 * (len(numbers) - len(numbered)) > len(numbers):
        return True
    long = [row for row in numbered if row[0].text.count(" ") > 4]
    return 2 * len(long) > len(numbered) and 4 * sum(row[0].text.lstrip()[0].islower() for row in long) > len(numbered)
