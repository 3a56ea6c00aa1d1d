import io

import pptx

from samples import HEADER, with_unused_part


def _pptx(rows, padding):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Plan"
    table = slide.shapes.add_table(len(rows) + 1, 2, 0, 2_000_000, 8_000_000, 4_000_000).table
    for row, values in zip(table.rows, [HEADER, *rows], strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = str(value)
    deck.save(buffer := io.BytesIO())
    return with_unused_part(buffer.getvalue(), padding)


SAMPLES = {"PPTX": _pptx}
