"""A workbook's defined names and formulas."""

from tiny_context import cache
from tiny_context.model.formula_runs import FormulaRun
from tiny_context.sources.source import Source
from tiny_context.tables.cells.formulas import DefinedName
from tiny_context.views.documents import first_part


def defined_names(source: Source) -> list[DefinedName]:
    if not (tables := source.format.named_tables) or not (read := tables.defined_names):
        return []
    stored = cache.remembered(source, "defined names", lambda: read(source))
    return [name._replace(columns=tuple(name.columns)) for name in map(DefinedName._make, stored)]


def formula_runs_of(source: Source) -> list[FormulaRun]:
    """Cached apart from the document, which an indexed search need not load."""
    return list(map(FormulaRun._make, cache.remembered(source, "formulas", lambda: first_part(source).formulas)))
