"""A chart as its title and a table of the values that were saved with it."""

import math
import re
from datetime import datetime, timedelta

from tiny_context.formats.office.drawing_text import flat_text
from tiny_context.formats.office.markup import C, attribute, integer, is_true, local_name
from tiny_context.formats.office.package import Element
from tiny_context.formats.office.parts import Part
from tiny_context.formats.office.table_cells import Table

_Points = dict[int, str]
"""Values by their position in a series."""
_Series = tuple[str, _Points, _Points]
"""A name, categories and values."""


def read_chart(part: Part) -> list[str | Table]:
    root = part.root
    epoch = datetime(1904, 1, 1) if is_true(attribute(root, C + "date1904", "val")) else datetime(1899, 12, 30)
    title = _label(root.find("{*}chart/{*}title"))
    axes = [label for each in root.iterfind("{*}chart/{*}plotArea/*/{*}title") if (label := _label(each))]
    caption = f"[chart: {title}]" if title else "[chart]"
    content: list[str | Table] = [caption + (f" Axes: {'; '.join(axes)}" if axes else "")]
    series = [each for element in root.iter(C + "ser") for each in _classic_series(element, epoch)]
    series += _extended_series(root, epoch)
    content += _tables(series)
    if not any(values for _, _, values in series):
        part.omissions.things["valueless chart"] += 1
    content += [label for each in root.iterfind(f".//{C}dLbl/{C}tx") if (label := _custom_label(each))]
    for shapes in part.related("chartUserShapes"):
        content += [text for body in shapes.root.iter("{*}txBody") if (text := flat_text(body))]
    return content


def _label(element: Element | None) -> str:
    if element is None:
        return ""
    return flat_text(element) or " ".join(" ".join(each.text or "" for each in element.iter("{*}v")).split())


def _custom_label(element: Element) -> str:
    """A label made of fields only repeats the values."""
    return flat_text(element) if element.find(".//{*}fld") is None else ""


def _classic_series(series: Element, epoch: datetime) -> list[_Series]:
    def points(*tags: str) -> _Points:
        holder = next(series.iterchildren(*(C + tag for tag in tags)), None)
        if holder is None:
            return {}
        levels = list(holder.iter(C + "lvl")) or [holder]
        return _merged_levels([_points(each, holder.findtext(f".//{C}formatCode"), epoch) for each in levels])

    name, categories = _label(series.find(C + "tx")), points("cat", "xVal")
    found = [(name, categories, points("val", "yVal"))]
    return [*found, (f"{name} size".strip(), categories, sizes)] if (sizes := points("bubbleSize")) else found


def _extended_series(root: Element, epoch: datetime) -> list[_Series]:
    """Waterfalls, treemaps and the other newer charts keep their values apart from their series."""

    def points(data: Element, dimension: str) -> _Points:
        levels = data.iterfind(f"{{*}}{dimension}/{{*}}lvl")
        return _merged_levels([_points(each, each.get("formatCode"), epoch) for each in levels])

    names = {attribute(each, "{*}dataId", "val"): _label(each.find("{*}tx")) for each in root.iter("{*}series")}
    return [
        (names.get(data.get("id"), ""), points(data, "strDim"), points(data, "numDim"))
        for data in root.iterfind("{*}chartData/{*}data")
    ]


def _points(holder: Element, number_format: str | None, epoch: datetime) -> _Points:
    points = {}
    for point in holder.iter("{*}pt"):
        text = " ".join((point.findtext(C + "v") or point.text or "").split())
        parent = point.getparent()
        is_number = parent is not None and (number_format or local_name(parent).startswith("num"))
        code = point.get("formatCode") or number_format or ""
        points[integer(point.get("idx"))] = _shown(text, code, epoch) if is_number else text
    return points


def _merged_levels(levels: list[_Points]) -> _Points:
    """Categories come innermost first, and an outer one holds until the next."""
    if len(levels) == 1:
        return levels[0]
    merged, current = {}, [""] * len(levels)
    for index in sorted({index for level in levels for index in level}):
        current = [level.get(index, held) for level, held in zip(levels, current, strict=True)]
        merged[index] = " ".join(filter(None, reversed(current)))
    return merged


def _shown(text: str, number_format: str, epoch: datetime) -> str:
    code = re.sub(r'"[^"]*"|\[[^\]]*\]|\\.|general', "", number_format.lower())
    try:
        number = float(text)
        if math.isfinite(number) and re.search("[dy]|mmm", code):
            return (epoch + timedelta(seconds=round(number * 86_400))).isoformat(" ").removesuffix(" 00:00:00")
        if math.isfinite(number) and "h" in code:
            return (epoch + timedelta(seconds=round(number * 86_400))).time().isoformat()
    except (ValueError, OverflowError):
        return text
    return f"{number * 100:.12g}%" if "%" in code else f"{number:.15g}"


def _tables(series: list[_Series]) -> list[Table]:
    """Series that share their categories share a table."""
    groups: list[list[_Series]] = []
    for each in series:
        if groups and each[1] in ({}, groups[-1][0][1]):
            groups[-1].append(each)
        else:
            groups.append([each])
    tables = []
    for group in groups:
        categories = group[0][1]
        indexes = sorted({*categories, *(index for _, _, values in group for index in values)})
        header = ["Category", *(name or f"Series {number}" for number, (name, _, _) in enumerate(group, 1))]
        rows = [[categories.get(i, str(i + 1)), *(values.get(i, "") for _, _, values in group)] for i in indexes]
        tables.append(Table.of_rows([header, *rows]))
    return tables
