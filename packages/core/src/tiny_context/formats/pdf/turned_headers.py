"""The names of narrow columns, which are turned on their side."""

from dataclasses import replace

from tiny_context.formats.pdf.layer import Shape
from tiny_context.formats.pdf.pieces import UPWARD, Piece, tidy_rows


def stood_upright(
    turned: list[Piece], direction: int, upright: list[Piece], size: tuple[float, float], shapes: list[Shape]
) -> tuple[list[Piece], list[Piece]]:
    """Such names as upright pieces, and the other text in that direction."""
    width, height = size
    bands: list[list[Piece]] = []
    for line in sorted((piece for row in tidy_rows(turned) for piece in row), key=lambda piece: piece.left):
        if not bands or line.left > min(each.right for each in bands[-1]) + line.size:
            bands.append([])
        bands[-1].append(line)
    names, others = [], []
    for lines in bands:
        foot = height - lines[0].left if direction == UPWARD else max(line.right for line in lines)
        walls = [e.left for e in shapes if e.top < foot - lines[0].size < e.bottom and e.bottom - e.top < 0.97 * height]
        cells: list[Piece] = []
        for line in sorted(lines, key=lambda piece: piece.baseline):
            left = line.baseline - line.size / 2 if direction == UPWARD else width - line.baseline
            piece = replace(line, left=left, right=left + line.size / 2, baseline=foot, seams=())
            start, end = (min(cells[-1].right, piece.right), max(cells[-1].left, piece.left)) if cells else (0, 1e9)
            if end - start < 0.9 * line.size and not any(start < wall < end for wall in walls):
                last = cells[-1]
                last.text = f"{last.text.strip()} {line.text.strip()}"
                last.left, last.right = min(last.left, piece.left), max(last.right, piece.right)
            else:
                cells.append(piece)
        are_boxed = all(any(0 < cell.left - wall < 4 * cell.size for wall in walls) for cell in cells)
        # An axis of a chart has a turned name too, but no level row of cells just beneath it.
        below = [each for each in upright if 0 < each.baseline - foot < 5 * each.size]
        first = [each for each in below if each.baseline < min(e.baseline for e in below) + each.size]
        heads_columns = len(first) > 1 and all(
            any(each.left - 2 * each.size < cell.left < each.right + each.size for each in first) for cell in cells
        )
        is_in_grid = are_boxed and len(set(map(round, walls))) > 2
        if sum([heads_columns, len(cells) > 2, is_in_grid]) > 1 and not all(map(_is_number, cells)):
            names += cells
        else:
            others += lines
    return names, others


def _is_number(cell: Piece) -> bool:
    return not any(map(str.isalpha, cell.text)) and "." in cell.text
