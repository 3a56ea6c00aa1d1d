"""PDF, read by position on the page, since the order in which a file draws its text says little.

`opening` opens the file. `pieces`, `recovery`, `glyphs`, `strikes` and `overlays` gather what `pages` holds.
`furniture` sets the margins aside, `columns` finds the reading order, and `tables` and `paragraphs` make lines.
`drafting` spreads that over cores and calls. `document` and `grids` are the two views.
Positions are in points from the top left corner.
"""

from tiny_context.formats.declaration import Format, Layout, Pages, late
from tiny_context.model.locator import Unit

FORMATS = [
    Format(
        "PDF",
        "pdf",
        signature=b"%PDF-",
        signature_test=lambda head, is_claimed: b"%PDF-" in head[: 1024 if is_claimed else 5],
        layout=Layout.PARAGRAPHS,
        unit=Unit.PAGES,
        is_binary=True,
        is_printed=True,
        profile_names="pdf",
        document=late(__name__, "reader.read_document"),
        grids=late(__name__, "reader.read_grids"),
        pages=Pages(*(late(__name__, f"rendering.{name}") for name in ("measure", "draw", "pictures_on", "figure_at"))),
        glance=late(__name__, "reader.glance"),
        fingerprints=late(__name__, "reader.fingerprints"),
    )
]
