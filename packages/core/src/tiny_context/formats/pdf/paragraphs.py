"""A page's lines: each paragraph, heading or table row as one, with rows joined only where the text wrapped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from tiny_context.formats.pdf.columns import MARKER, Region, is_label, regions_of
from tiny_context.formats.pdf.hyphens import UNSPACED, join_wrapped
from tiny_context.formats.pdf.lattices import ruled_tables
from tiny_context.formats.pdf.pages import Page
from tiny_context.formats.pdf.pieces import Piece, Row, row_text
from tiny_context.formats.pdf.table_finder import Column, Table, is_labelled_title, is_list_item, split_tables
from tiny_context.model.document import CELL_SEPARATOR, PICTURE_MARK

_LEADER = re.compile(r" ?(?:\. ?){5,}")
_FIELD = re.compile(r"(?:[^\s:]+ ){0,3}[^\s:]+:(?: |$)")
_UNFINISHED = re.compile(r"(?:,| (?:the|this|an?|and|or|of|to|in|by|for|with))$")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_SENTENCE_ENDS = ".!?:。！？"


@dataclass(slots=True)
class Line:
    text: str
    baseline: float = 0
    size: float = 0
    bold: bool = False
    rows: int = 1
    """How many printed lines it took."""
    table: Table | None = None
    furniture: bool = False


def lines_of(page: Page) -> list[Line]:
    lines = [_margin_line(row) for row in page.headers]
    ruled, body = ruled_tables(page)
    for region in regions_of(body, page):
        found = _region_lines(region, page, ruled)
        if region.is_column and found and (unfinished := _carried_over(lines, found[0])):
            unfinished.text = join_wrapped(unfinished.text, found[0].text)
            unfinished.rows += found.pop(0).rows
        lines += found
    for _, top, _, _ in page.pictures:
        _mark_picture(lines, top)
    for rows in page.turned:
        lines += [Line(row_text(row, CELL_SEPARATOR)) for row in rows]
    lines += map(Line, page.remarks)
    return lines + [_margin_line(row) for row in page.footers]


def _mark_picture(lines: list[Line], top: float) -> None:
    """After the paragraph or table that starts last above it."""
    above = [at for at, line in enumerate(lines) if 0 < line.baseline <= top or line.furniture]
    at = max(above, key=lambda each: (lines[each].baseline, each), default=-1) + 1
    while 0 < at < len(lines) and lines[at].table and lines[at].table is lines[at - 1].table:
        at += 1
    lines.insert(at, Line(PICTURE_MARK))


def _margin_line(row: Row) -> Line:
    return Line(row_text(row, CELL_SEPARATOR), row[0].baseline, furniture=True)


def _carried_over(lines: list[Line], first: Line) -> Line | None:
    """The paragraph whose sentence goes on at the top of the next column, past any footnotes."""
    last = next((line for line in reversed(lines) if line.size > 0.95 * first.size), None)
    if not last or last.rows == 1 or first.table or last.size > 1.05 * first.size:
        return None
    return last if last.text[-1] not in _SENTENCE_ENDS and first.text[0].islower() else None


def _region_lines(region: Region, page: Page, ruled: dict[int, Table]) -> list[Line]:
    lines: list[Line] = []
    measure = _measure(region, page)
    for part in _parts(region.rows, page, ruled):
        if isinstance(part, Table):
            for cells, baseline in zip(part.cells, part.baselines, strict=True):
                lines.append(Line(_row_line(cells), baseline, part.size, table=part))
            continue
        pieces = [piece for row in part for piece in (row if len(row) == 1 else _as_lines(row))]
        for block in _blocks(pieces):
            lines += _paragraphs(block, measure)
    return lines


def _parts(rows: list[Row], page: Page, ruled: dict[int, Table]) -> Iterator[Table | list[Row]]:
    """Tables and runs of other rows. A ruled table takes the place of its first stand-in."""
    run: list[Row] = []
    for row in rows if ruled else ():
        if others := [piece for piece in row if id(piece) not in ruled]:
            run.append(others)
        for piece in row:
            if (table := ruled.get(id(piece))) and piece.baseline == table.baselines[0]:
                yield from split_tables(run, page)
                yield table
                run = []
    yield from split_tables(run if ruled else rows, page)


def _row_line(cells: list[str]) -> str:
    """A total's label starts its line, however far across the table it stands."""
    filled = [cell for cell in cells if cell]
    return CELL_SEPARATOR.join(map(_without_leaders, filled if len(filled) == 2 and filled[0][-1] == ":" else cells))


def _measure(region: Region, page: Page) -> Column:
    """The width at which text would have to wrap: that of a column which its lines fill, or else of the page."""
    rights = [row[-1].right for row in region.rows]
    left, right = min([row[0].left for row in region.rows]), max(rights)
    if (
        region.is_column
        and len(rights) > 7
        and 3 * sum([right - each < 0.15 * (right - left) for each in rights]) > len(rights)
    ):
        return Column(left, right)
    return Column(min(left, 0.2 * page.width), max(right, 0.8 * page.width))


def _without_leaders(text: str) -> str:
    return _LEADER.sub(" … ", text).strip() if "....." in text or ". . . ." in text else text


def _as_lines(row: Row) -> list[Piece]:
    """A row outside any table as one piece, or as one for each labelled value in it."""
    pieces: list[Piece] = []
    is_item = is_list_item(row[:2]) or is_labelled_title(row)
    for index, piece in enumerate(row):
        last = pieces[-1] if pieces else None
        follows = last is not None and (last.text.rstrip().endswith(":") or (is_item and index == 1))
        wide = last is not None and piece.left - last.right > 2.5 * piece.size
        if last is None or (is_label(piece) and not follows and (wide or is_label(last))):
            pieces.append(replace(piece))
            continue
        glue = CELL_SEPARATOR if wide and not follows and not piece.mono else " "
        last.text = last.text.rstrip() + glue + piece.text.lstrip()
        last.bold = piece.bold and (last.bold or (is_item and index == 1))
        last.mono = last.mono and piece.mono
        last.right, last.ends_bold = piece.right, piece.ends_bold
        if len(piece.text) * 2 > len(last.text):
            last.size, last.baseline = piece.size, piece.baseline
    return pieces


def _blocks(pieces: list[Piece]) -> list[list[Piece]]:
    """Runs of lines in one size of type, evenly spaced."""
    steps = [(b.baseline - a.baseline) / b.size for a, b in pairwise(pieces)]
    likely = sorted(step for step in steps if step > 0.9)
    widest = min(max(1.22 * likely[len(likely) // 4], 1.35), 2.6 if len(likely) > 3 else 1.8) if likely else 0
    blocks = [pieces[:1]]
    for step, (above, piece) in zip(steps, pairwise(pieces), strict=True):
        if 0.5 < step <= widest and 0.92 < piece.size / above.size < 1.08 and piece.right > above.left:
            blocks[-1].append(piece)
        else:
            blocks.append([piece])
    return blocks


def _paragraphs(block: list[Piece], measure: Column) -> list[Line]:
    texts = [_without_leaders(piece.text.strip()) for piece in block]
    lines = [Line(texts[0], block[0].baseline, block[0].size, block[0].bold)]
    if len(block) == 1:
        return lines
    left, right = min([piece.left for piece in block]), max([piece.right for piece in block])
    # A block that stops short of the margin, such as an address, wraps only if its sentences show it.
    run_ons = sum([text[0].islower() and above.count(" ") > 1 for above, text in pairwise(texts)])
    width = measure.right - measure.left
    reaches_margin = right > measure.right - max(0.12 * width, 5 * block[0].size) and right - left > 0.6 * width
    is_sentence_a_line = len(block) > 2 and all(text[-1] in _SENTENCE_ENDS for text in texts[:-1])
    wraps = (reaches_margin or 3 * run_ons >= len(block) - 1) and not is_sentence_a_line
    spaces_kept = any(piece.text[-1] == " " for piece in block)
    for (above, piece), (before, text) in zip(pairwise(block), pairwise(texts), strict=True):
        line = lines[-1]
        is_broken_word = before[-1] in "-\xad" and text[0].islower() and before[-2:-1].isalpha()
        if is_broken_word or (wraps and _is_wrapped(line, above, before, piece, text, right)):
            mid_word = spaces_kept and above.text[-1] > "\uabff" and _HANGUL.match(before[-1])
            line.text = line.text + text if mid_word else join_wrapped(line.text, text)
            line.rows += 1
            line.bold = line.bold and piece.bold
        else:
            indent = round((piece.left - left) / (0.6 * piece.size)) if piece.mono else 0
            lines.append(Line(" " * min(indent, 40) + text, piece.baseline, piece.size, piece.bold))
    return lines


def _is_wrapped(line: Line, above: Piece, before: str, piece: Piece, text: str, right: float) -> bool:
    """Whether a line of a block that wraps carries on from the one above it."""
    em, lower = piece.size, text[0].islower()
    if above.mono and piece.mono and (before.count(" ") < 6 or "   " in before or before[-1] in ";{}()\\/>"):
        return False
    first_word, _, rest = text.partition(" ")
    letters = 2 if first_word[0] > "\u0dff" and UNSPACED.match(first_word) else len(first_word) + 1
    room = right - above.right - 1.2 * letters * (piece.right - piece.left) / len(text)
    if room > (2 * em if lower else 0.5 * em) or " … " in before or CELL_SEPARATOR in before or CELL_SEPARATOR in text:
        return False
    if rest and len(first_word) < 10 and MARKER.fullmatch(first_word):
        # A reference that happens to wrap, as in "see clause / 4.2 below", carries on its sentence.
        in_sentence = before[-1].isalpha() and before.rpartition(" ")[2] not in ("and", "or")
        return in_sentence and (first_word in "–—" or (first_word[0].isdigit() and rest[:1].islower()))
    if lower:
        return True
    ends_sentence = before[-1] in _SENTENCE_ENDS
    if above.ends_bold != piece.starts_bold and (above.bold or piece.bold or ends_sentence):
        return False
    if text[0] in "^•" or (":" in text and _FIELD.match(text) and not _UNFINISHED.search(before)):
        return False
    shift = (piece.left - above.left) / em
    if ends_sentence and (shift > 0.6 or (shift < -0.6 and line.rows > 1)):
        return line.rows == 1 and bool(MARKER.fullmatch(before.partition(" ")[0]))
    return True
