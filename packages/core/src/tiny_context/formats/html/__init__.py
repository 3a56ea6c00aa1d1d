"""HTML, as a browser's reader sees it. No script runs, and nothing is fetched."""

from tiny_context.formats.declaration import Format, Layout, late
from tiny_context.model.locator import Unit

HTML = Format(
    "HTML",
    "html htm xhtml",
    editor_languages="html xhtml",
    layout=Layout.PARAGRAPHS,
    unit=Unit.PARAS,
    is_rendered=True,
    furniture_name="Menus and other navigation",
    document=late(__name__, "reader.read_document"),
    grids=late(__name__, "reader.read_grids"),
    links=late(__name__, "links.read_links"),
    picture=late(__name__, "pictures.read_picture"),
    glance=late(__name__, "reader.glance"),
    fingerprints=late(__name__, "reader.fingerprints"),
)
FORMATS = [HTML]
