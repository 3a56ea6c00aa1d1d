"""A workbook's defined names, for its outline."""

from collections import defaultdict

from tiny_context.model.locator import Locator
from tiny_context.model.outline import Entry
from tiny_context.reply.phrases import count
from tiny_context.sources.source import Source
from tiny_context.tables.cells.formulas import range_name
from tiny_context.tables.cells.references import Resolver
from tiny_context.views.tables import sheets_of
from tiny_context.views.workbooks import defined_names

_MOST_UNGROUPED = 60
"""More names than this go a level deeper, so that they don't crowd out the sheets' tables."""


def name_entries(source: Source) -> list[Entry]:
    if not (names := [each for each in defined_names(source) if not each.hidden]):
        return []
    resolver = Resolver(list(sheets_of(source)), names)
    groups: dict[str, list[Entry]] = defaultdict(list)
    for name in names:
        if area := resolver.area_of(name):
            place = Locator(sheet=area.sheet, range=range_name(area.cells))
            groups[f'In "{area.sheet}"'].append(Entry(name.full_name, 3, place, "table" if name.columns else ""))
        elif name.is_workbook:
            groups["Linked workbooks"].append(Entry(name.name, 3, None, f"links to {name.text}"))
        else:
            groups["Others"].append(Entry(name.full_name, 3, None, f"={name.meaning}"))
    entries = [Entry("Defined names", 1, None, f"{len(names):,}")]
    for title, members in groups.items():
        if len(names) > _MOST_UNGROUPED:
            entries += [Entry(title, 2, None, count(len(members), "name")), *members]
        else:
            entries += [member._replace(level=2) for member in members]
    return entries
