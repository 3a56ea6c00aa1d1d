"""The graphics that live in parts of their own."""

from tiny_context.formats.office.charts import read_chart
from tiny_context.formats.office.markup import R, local_name
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.smartart import read_smartart
from tiny_context.formats.office.table_cells import Table

GRAPHIC_REFERENCES = ("chart", "relIds")


def read_graphic(reference: Element, part: Part) -> list[str | Table]:
    """The chart or SmartArt that an element named in `GRAPHIC_REFERENCES` stands for."""
    is_chart = local_name(reference) == "chart"
    target = part.follow(reference.get(R + ("id" if is_chart else "dm")))
    if target is None:
        part.omissions.things["missing chart" if is_chart else "missing diagram"] += 1
        return []
    return read_chart(target) if is_chart else [*read_smartart(target)]
