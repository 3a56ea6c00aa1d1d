"""A log's Summary, through the cache."""

from collections.abc import Sequence

from tiny_context.cache import key_of, remembered
from tiny_context.logs.filters import Filter
from tiny_context.logs.summary import Summary
from tiny_context.sources.source import Source


def load_summary(sources: Sequence[Source], wanted: Filter | None = None, date_order: str | None = None) -> Summary:
    def compute() -> Summary:
        from tiny_context.logs.analysis import analyse
        from tiny_context.logs.records import LogFile

        return analyse([LogFile(source, date_order) for source in sources], wanted or Filter())

    if not all(source.settle() for source in sources[1:]):
        return compute()
    purpose = ("log summary", [(source.name, key_of(source)) for source in sources], wanted, date_order)
    return remembered(sources[0], purpose, compute, Summary.to_data, Summary.from_data)
