"""Inputs of ten times the usual size and more, under the default limits."""

from typing import NamedTuple

from tiny_context_bench.footprint import footprint
from tiny_context_bench.page import duration, megabytes, paragraphs, ratio, table, within
from tiny_context_bench.run import Run
from tiny_context_bench.workloads import CSV, LIBRARY, LOG, MBOX, PDF, SOURCE, XLSX, Workload, warm_server

_MOST_GROWTH = 12
_MOST_CALLS = 30


class _Row(NamedTuple):
    workload: Workload
    size: int
    most_bytes: float | None = None
    goes_on: bool = False
    """Whether to try it with too little time for one call."""


class _Finished(NamedTuple):
    reply: str
    seconds: float
    calls: int
    peak_bytes: int


_ROWS = (
    _Row(LOG, 10_500_000, 300e6, goes_on=True),
    _Row(SOURCE, 50_000),
    _Row(LIBRARY, 5_000, goes_on=True),
    _Row(PDF, 3_000, goes_on=True),
    _Row(XLSX, 1_000_000),
    _Row(CSV, 24_000_000, 2_000e6),
    _Row(MBOX, 180_000, 500e6),
)

_METHOD = """
One trial each, with memory measured as above. A call that runs out of time answers from what it has read, so each is
made again until its reply stays the same; the time is that of all the calls that this took. For the last column a call
may read for only a third of that time, and the final reply must be the same.
"""


def measure(run: Run) -> str:
    rows = [_cells(run, row) for row in (_ROWS[:1] if run.quick else _ROWS) if run.wants(row.workload.name)]
    header = ("Work", "Input", "A tenth of it", "All of it", "Growth", "Peak memory", "Calls", "With less time")
    return paragraphs(table(header, rows), _METHOD)


def _cells(run: Run, row: _Row) -> list[str]:
    workload, size = row.workload, row.size // 500 if run.quick else row.size
    tenth, whole = _finish(run, workload, size // 10), _finish(run, workload, size)
    hurried = ""
    if row.goes_on:
        in_parts = _finish(run, workload, size, TINY_CONTEXT_MAX_READING_SECONDS=str(whole.seconds / 3))
        run.require(in_parts.reply == whole.reply, f"{workload.label(size)}: read in parts, it has another reply")
        hurried = str(in_parts.calls)
    return [
        workload.label(size),
        megabytes(workload.input(run, size).size_bytes),
        duration(tenth.seconds),
        duration(whole.seconds),
        ratio(whole.seconds, tenth.seconds, _MOST_GROWTH),
        within(whole.peak_bytes, row.most_bytes),
        str(whole.calls),
        hurried,
    ]


def _finish(run: Run, workload: Workload, size: int, **settings: str) -> _Finished:
    given, reply, times = workload.input(run, size), "", list[float]()
    with warm_server(run, workload, given, **settings) as server, footprint(server.process.pid) as held:
        while len(times) < _MOST_CALLS:
            text, seconds = server.call(workload.tool, workload.arguments)
            if (untimed := text.rpartition("\n")[0] or text) == reply:
                break
            reply = untimed
            times.append(seconds)
    run.check(workload.label(size), reply, given.answer)
    return _Finished(reply, sum(times), len(times), held.peak)
