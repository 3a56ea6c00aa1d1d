"""A log's Summary, through the cache."""

from collections.abc import Sequence

from tiny_context.cache import key_of, remembered
from tiny_context.logs.builds.failures import Build
from tiny_context.logs.filters import Filter
from tiny_context.logs.summary import Summary
from tiny_context.sources.source import Source
from tiny_context.views.values import refusing


def load_summary(sources: Sequence[Source], wanted: Filter | None = None, date_order: str | None = None) -> Summary:
    return load_summaries(sources, [wanted or Filter()], date_order)[0]


def load_summaries(sources: Sequence[Source], filters: Sequence[Filter], date_order: str | None) -> list[Summary]:
    """Those from the first that isn't cached come from one pass."""
    found: dict[Filter, Summary] = {}
    may_cache = all(source.settle() for source in sources)

    def load(wanted: Filter) -> Summary:
        def compute() -> Summary:
            from tiny_context.logs.analysis import analyse

            if wanted not in found:
                found.update(analyse(sources, filters[filters.index(wanted) :], date_order))
            sources[0].is_partly_read |= bool(found[wanted].unread_bytes)
            return found[wanted]

        if not may_cache:
            return compute()
        purpose = ("log summary", [(source.name, key_of(source)) for source in sources], wanted, date_order)
        return remembered(sources[0], purpose, compute, Summary.to_data, Summary.from_data)

    return list(map(load, filters))


def load_build(source: Source) -> Build | None:
    """None unless it is a test report, a CI job's log, or a build's output with failures in it."""

    def compute() -> Build | None:
        from tiny_context.logs.builds.reading import is_report, read_build, read_report

        return read_report(source, refusing(source, source.format)) if is_report(source) else read_build(source)

    return remembered(source, "build", compute, from_data=lambda data: data and Build.from_data(data))
