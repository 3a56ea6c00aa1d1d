"""Jupyter notebooks: a block for each cell with its outputs, under the headings of the Markdown cells."""

from tiny_context.formats.declaration import Format, Layout, late
from tiny_context.formats.values import JSON
from tiny_context.model.locator import Unit

FORMATS = [
    Format(
        "Notebook",
        "ipynb",
        layout=Layout.WRAPPED,
        unit=Unit.PARAS,
        is_rendered=True,
        has_markup=True,
        document=late(__name__, "reader.read_document"),
        # In code, spaces and line ends matter, so two notebooks are compared line by line.
        is_prose=lambda source: False,
        values=JSON.values,
        is_json_text=True,
        picture=late(__name__, "reader.read_picture"),
        glance=late(__name__, "reader.glance"),
    )
]
