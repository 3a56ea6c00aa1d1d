"""The survey of each source file of a folder: from the cache, or else read for as long as the call has time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain, takewhile
from zlib import crc32

from tiny_context import cache
from tiny_context.model.context import is_out_of_time, report_progress
from tiny_context.model.errors import UnreadableFile
from tiny_context.model.outline import Survey
from tiny_context.model.spreading import spread
from tiny_context.sources.members import forget_head
from tiny_context.sources.source import Source

_BYTES_A_SECOND = 7 << 20
_FILES_IN_ONE_ENTRY, _SHARDS = 4_000, 32
"""More files are spread over so many entries, since writing one takes several times its size in memory."""
_Outcome = tuple[Survey | None, bool]
"""None for a file that can't be read; and whether it may be cached."""


class Surveys:
    def __init__(self, sources: list[Source], identities: Mapping[Source, str], scope: str) -> None:
        """A file's identity changes whenever it does. `scope` names the cache entries."""
        shards = _SHARDS if len(sources) > _FILES_IN_ONE_ENTRY else 1
        entries = [cache.entry_path(__name__, f"{scope} {at} of {shards}", ".surveys") for at in range(shards)]
        stored = [cache.load(entry) or {} for entry in entries]
        shard_of = {each: crc32(each.name.encode("utf-8", "surrogatepass")) % shards for each in sources}
        lasting = {each: Survey(*row) for each in sources if (row := stored[shard_of[each]].get(identities[each]))}
        found: dict[Source, Survey | None] = dict(lasting)
        pending, known, is_kept = [each for each in sources if each not in found], len(lasting), cache.is_writable()

        def has_time() -> bool:
            return not (is_kept and len(lasting) > known and is_out_of_time())

        for done, (source, (survey, lasts)) in enumerate(_surveyed(pending, has_time)):
            report_progress(done, len(pending), f"Reading {source.name}")
            found[source] = survey
            if survey and lasts:
                lasting[source] = survey
        current: list[dict[str, Survey]] = [{} for _ in entries]
        for source, survey in lasting.items():
            current[shard_of[source]][identities[source]] = survey
        for entry, before, now in zip(entries, stored, current, strict=True):
            if before.keys() != now.keys():
                cache.store(entry, now)
        self.by_name = {each.name: survey for each in sources if (survey := found.get(each))}
        self.unreached = [each.name for each in pending if each not in found]
        self.are_lasting = len(lasting) == len(sources)


def _surveyed(sources: list[Source], has_time: Callable[[], bool]) -> Iterator[tuple[Source, _Outcome]]:
    portable, own = [each for each in sources if each.is_portable], [each for each in sources if not each.is_portable]
    seconds = sum(each.size for each in portable) / _BYTES_A_SECOND
    outcomes = spread(_prepared, takewhile(lambda _: has_time(), portable), expected_seconds=seconds)
    later = ((each, _survey(each)) for each in takewhile(lambda _: has_time(), own))
    return chain(((portable[at], outcome) for at, outcome in enumerate(outcomes)), later)


def _prepared() -> Callable[[Source], _Outcome]:
    return _survey


def _survey(source: Source) -> _Outcome:
    assert source.claimed_format
    assert source.claimed_format.survey
    try:
        with source.reading():
            is_settled = source.settle()
            survey = source.claimed_format.survey(source)
    except UnreadableFile:
        return None, False
    forget_head(source)
    return survey, (is_settled and source.may_be_cached()) or not source.size
