"""Currency signs, which a financial statement sets at the left of a column, far from their figures."""

import re
from dataclasses import replace

from tiny_context.formats.pdf.pieces import Row

_SIGNS = "$€£¥"
_FIGURE = re.compile(r"\(?[-−–]?[\d.]|[-–—]+$")
_FIGURE_THEN_SIGN = re.compile(rf"(.*[\d)%—–-]) +([{_SIGNS}])")


def with_signs_joined(row: Row) -> Row:
    """Each sign in the piece of the figure that follows it, which keeps its own edges."""
    if len(row) < 2 or row[-1].text.rstrip()[-1] in _SIGNS:
        return row
    joined: Row = []
    sign = ""
    for piece, following in zip(row, [*row[1:], None], strict=True):
        piece, sign = replace(piece, text=sign + piece.text.lstrip()) if sign else piece, ""
        text = piece.text.rstrip()
        if text[-1] not in _SIGNS or following is None or not _FIGURE.match(following.text.strip()):
            joined.append(piece)
        elif len(text.strip()) == 1:
            sign = text[-1]
        elif match := _FIGURE_THEN_SIGN.fullmatch(text):
            sign = match[2]
            joined.append(replace(piece, text=match[1], right=piece.right - 0.8 * piece.size))
        else:
            joined.append(piece)
    return joined
