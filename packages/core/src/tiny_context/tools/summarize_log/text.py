"""The reply of summarize_log: its parts in order, each as full as the budget allows."""

from collections.abc import Sequence

from tiny_context.inputs.selection import Selection
from tiny_context.logs.bursts import Burst
from tiny_context.logs.filters import Filter, regex_fault
from tiny_context.logs.levels import Severity, severity_of
from tiny_context.logs.ranking import most_telling
from tiny_context.logs.summary import Cluster, Summary
from tiny_context.logs.window import iso, printed, printed_extent
from tiny_context.model.context import hint
from tiny_context.model.errors import nearest
from tiny_context.model.limits import MAX_DATA_ENTRIES, REPLY_TOKENS
from tiny_context.model.notes import Code, Note
from tiny_context.reply.page import Draft, Page
from tiny_context.reply.phrases import byte_size, count, listing, one_line
from tiny_context.reply.tokens import budget_cost
from tiny_context.tools.summarize_log.data import BurstData, ClusterData, LogData
from tiny_context.tools.summarize_log.failure_text import add_failures, failures_data
from tiny_context.tools.summarize_log.result import Question, Result
from tiny_context.tools.summarize_log.wording import Wording

_BURSTS_SHOWN = 3
_MOST_CLUSTERS = 50
_USUAL_CLUSTERS = 15
_FEWEST_IN_OVERVIEW = 9
_OVERVIEW_TOKENS = 1_060
"""Of which the page holds back 200 that go unused."""
_CLOSING_TOKENS = 45

_Detail = tuple[int, Severity]
"""The width of a sample, and the severity below which a template goes without one."""
_DETAIL = ((200, Severity.ROUTINE), (120, Severity.ROUTINE), (70, Severity.ROUTINE), (70, Severity.WARNING))
_OVERVIEW_DETAIL = ((200, Severity.ROUTINE), (160, Severity.WARNING), (100, Severity.WARNING))


def reply(result: Result) -> Draft[LogData]:
    question, selection, sources, wanted, whole, part, bursts, raw_tokens, builds = result
    shown = most_telling(part.clusters, bursts, question.max_clusters)
    data = _data(part, bursts, shown, selection)
    data["failures"] = failures_data(builds)[:MAX_DATA_ENTRIES]
    # A few errors of a compiler in a service's long log are not what it is about.
    if any(each.steps or each.totals for each in builds.values()) or (builds and whole.first is None):
        return _build_page(result).finish(data, raw_tokens)
    page = Page(_title(question, whole))
    page.note(*whole.notes, *(note for note in part.notes if note.code is Code.NOT_YET_READ), *_notes(question, part))
    if part.unread_bytes:
        page.add(_unfinished(question, wanted, part))
    if documents := [
        each.name
        for each in sources
        if each.format.is_json_text and not each.format.value_per_line and whole.records < whole.lines / 2
    ]:
        table = hint("query_table", path=documents[0])
        page.note(
            Note(
                Code.METHOD,
                f"{documents[0]} is one JSON document, not a record a line, so this says little. Use: {table}",
            )
        )
    selection.report(page)
    if part is not whole:
        page.add(_scope(question, wanted, part, whole))
    if builds and page.room > REPLY_TOKENS / 2:
        page.room -= REPLY_TOKENS / 2
        add_failures(page, builds, named=len(sources) > 1)
        page.room += REPLY_TOKENS / 2
    if part.clusters:
        _add_findings(page, question, part, bursts, shown)
    else:
        page.add(_nothing_found(question, whole))
    return page.finish(data, raw_tokens)


def _build_page(result: Result) -> Page:
    """Its failures take the place of its templates, which are mostly progress."""
    question, whole = result.question, result.whole
    page = Page(
        f"{question.path} · {count(whole.lines, 'line')}"
        + (f" in {len(whole.files):,} files" if len(whole.files) > 1 else "")
    )
    page.note(*(note for note in whole.notes if note.severity != "info" and note.code is not Code.MALFORMED))
    result.selection.report(page)
    if left := add_failures(page, result.builds, named=len(result.sources) > 1):
        search = hint("query_file", path=question.path, query="A TEST OR FILE")
        page.close(f"{count(left, 'more cause')} did not fit. The reply's data has them all; for one: {search}")
    elif any(each.steps and not each.failures for each in result.builds.values()):
        page.close(f"For its messages by template: {hint('summarize_log', path=question.path, focus='.')}")
    return page


def _title(question: Question, whole: Summary) -> str:
    size = ([count(len(whole.files), "file")] if len(whole.files) > 1 else []) + [count(whole.lines, "line")]
    size += [count(whole.records, "record")] if whole.records != whole.lines else []
    span = printed_extent(whole.first, whole.last, is_zoned=whole.is_zoned)
    return f"{question.path} · {', '.join(size)} · {span}"


def _unfinished(question: Question, wanted: Filter, part: Summary) -> str:
    text = f"Unfinished: this covers only the first {count(part.lines, 'line')}"
    text += f"; about {byte_size(part.unread_bytes)} is still to read."
    is_waiting = (question.since or question.until) and not wanted.has_window
    return f"{text} Until then, since and until are not applied." if is_waiting else text


def _notes(question: Question, part: Summary) -> list[Note]:
    notes = []
    if question.pattern and (fault := regex_fault(question.pattern)):
        notes.append(Note(Code.ARGUMENT, f"focus is not a valid regex ({fault}), so it was matched as plain text."))
    if any(cluster.level is None and cluster.severity for cluster in part.clusters):
        notes.append(
            Note(Code.METHOD, "Records with no level count as errors or warnings by their words (failed, denied…).")
        )
    raised = [each for each in part.clusters if each.level and each.severity > severity_of(each.level)]
    if any(severity_of(each.level, each.template) for each in raised):
        notes.append(
            Note(Code.METHOD, "Requests count as errors if 5xx and as warnings if 4xx, though their level is routine.")
        )
    if any(each.severity > severity_of(each.level, each.template) for each in raised):
        notes.append(Note(Code.METHOD, "A routine record that a crash or a stack trace follows counts as an error."))
    return notes


def _scope(question: Question, wanted: Filter, part: Summary, whole: Summary) -> str:
    asked = []
    if wanted.has_window and whole.first is not None and whole.last is not None:
        since = wanted.since if question.since else min(whole.first, wanted.until)
        until = wanted.until if question.until else max(whole.last, since)
        asked.append(f"Window {printed(since)} to {printed(until)}")
    if question.focus:
        asked.append(f"Focus {one_line(question.focus, 100)}")
    return f"{' · '.join(asked)}: {part.records:,} of {count(whole.records, 'record')}"


def _nothing_found(question: Question, whole: Summary) -> str:
    if not whole.clusters:
        return "No records: the log is empty."
    words = {word.strip(".,:;()[]") for cluster in whole.clusters[:2_000] for word in cluster.template.split()}
    similar = [
        word for word in nearest(question.pattern or "", words) if word.lower() != (question.focus or "").lower()
    ]
    levels = listing([f"{level} {records:,}" for level, records in whole.levels.items()])
    offers = ([f"Similar words: {', '.join(similar)}."] if similar else []) + (
        [f"The log has {levels}."] if levels else []
    )
    return " ".join(["No records match.", *offers, f"For all of it: {hint('summarize_log', path=question.path)}"])


def _add_findings(page: Page, question: Question, part: Summary, bursts: list[Burst], shown: list[Cluster]) -> None:
    wording = Wording(part)
    page.add_while_fitting([*wording.levels(), *wording.timeline()])
    for burst in sorted(bursts[:_BURSTS_SHOWN], key=lambda each: each.start):
        page.add(wording.burst(burst, shown))
    if rest := bursts[_BURSTS_SHOWN:]:
        spans = listing([f"{wording.span(each.start, each.end)} ({each.records:,} {each.what})" for each in rest], 5)
        page.add(f"{count(len(rest), 'smaller burst')}: {spans}")
    elif not bursts and part.first is not None:
        page.add("No bursts.")

    page.add(f"Templates ({len(part.clusters):,}):")
    is_overview = bursts and question == Question(question.path, None, None, None, _USUAL_CLUSTERS, question.date_order)
    overview = _overview(wording, part, bursts, page.room - (REPLY_TOKENS - _OVERVIEW_TOKENS)) if is_overview else None
    texts = overview or _fullest(wording, shown, _DETAIL, page.room)
    added = list(texts.items())[: page.add_while_fitting(texts.values())]
    if left := len(part.clusters) - len(added):
        records = part.records - sum(cluster.count for cluster, _ in added)
        more = _for_more(question, len(part.clusters), is_full=len(added) < len(texts))
        page.close(f"{count(left, 'more template')} ({count(records, 'record')}): {more}")


def _overview(wording: Wording, part: Summary, bursts: list[Burst], room: float) -> dict[Cluster, str] | None:
    """An incident is the news, so routine templates give up their samples, and then their places, to keep it short."""
    for places in range(_USUAL_CLUSTERS, _FEWEST_IN_OVERVIEW - 1, -1):
        texts = _fullest(wording, most_telling(part.clusters, bursts, places), _OVERVIEW_DETAIL, room)
        if _cost(texts) + (_CLOSING_TOKENS if len(texts) < len(part.clusters) else 0) <= room:
            return texts
    return None


def _fullest(wording: Wording, clusters: list[Cluster], details: Sequence[_Detail], room: float) -> dict[Cluster, str]:
    for width, brief_below in details:
        texts = {cluster: wording.cluster(cluster, width, brief_below) for cluster in clusters}
        if _cost(texts) + _CLOSING_TOKENS <= room:
            break
    return texts


def _cost(texts: dict[Cluster, str]) -> float:
    return sum(budget_cost(text + "\n") for text in texts.values())


def _for_more(question: Question, templates: int, *, is_full: bool) -> str:
    if is_full or question.max_clusters >= _MOST_CLUSTERS:
        sql = "SELECT template_id, level, template, count(*) n FROM t GROUP BY ALL ORDER BY n DESC"
        return hint("query_table", path=question.path, sql=sql, date_order=question.date_order)
    return hint(
        "summarize_log",
        **question._replace(max_clusters=min(max(templates, _USUAL_CLUSTERS + 1), _MOST_CLUSTERS))._asdict(),
    )


def _data(part: Summary, bursts: list[Burst], shown: list[Cluster], selection: Selection) -> LogData:
    def when(time: float | None) -> str | None:
        return None if time is None else iso(time, is_zoned=part.is_zoned)

    def cluster_data(cluster: Cluster) -> ClusterData:
        return {
            "template_id": cluster.id,
            "template": cluster.template,
            "count": cluster.count,
            "level": cluster.level,
            "first": when(cluster.first),
            "last": when(cluster.last),
            "path": part.files[cluster.sample.file],
            "line": cluster.sample.line,
            "sample": cluster.sample.text,
        }

    def burst_data(burst: Burst) -> BurstData:
        return {
            "what": burst.what,
            "start": iso(burst.start, is_zoned=part.is_zoned),
            "end": iso(burst.end, is_zoned=part.is_zoned),
            "count": burst.records,
            "per_minute": round(burst.per_minute, 3),
            "normal_per_minute": round(burst.normal_per_minute, 3),
            "rose": [cluster.id for cluster, _ in burst.rose],
            "new_before": [cluster.id for cluster, _ in burst.new_before],
        }

    return {
        "lines": part.lines,
        "records": part.records,
        "first": when(part.first),
        "last": when(part.last),
        "levels": part.levels,
        "clusters": list(map(cluster_data, shown)),
        "total_clusters": len(part.clusters),
        "bursts": list(map(burst_data, bursts)),
        "failures": [],
        "skipped": selection.skipped,
    }
