"""The server's peak memory during a first call."""

from tiny_context_bench.footprint import footprint
from tiny_context_bench.page import megabytes, paragraphs, table, within
from tiny_context_bench.run import Run
from tiny_context_bench.workloads import CSV, DOCX, LOG, PDF, RECORDS, SOURCE, XLSX, Workload, warm_server

_ROWS = ((SOURCE, 250e6), *((workload, None) for workload in (LOG, CSV, PDF, DOCX, XLSX, RECORDS)))

_METHOD = """
The server, its workers and their helpers together, with shared pages counted once (Linux's PSS), sampled every 50 ms
during a first call.
"""


def measure(run: Run) -> str:
    rows = [_cells(run, *row) for row in (_ROWS[:1] if run.quick else _ROWS) if run.wants(row[0].name)]
    return paragraphs(table(("Work", "Input", "Before the call", "Peak"), rows), _METHOD)


def _cells(run: Run, workload: Workload, target: float | None) -> list[str]:
    given = workload.input(run, size := workload.size_in(run))
    with warm_server(run, workload, given) as server, footprint(server.process.pid) as held:
        reply = server.call(workload.tool, workload.arguments).text
    run.check(workload.label(size), reply, given.answer)
    return [workload.label(size), megabytes(given.size_bytes), megabytes(held.before), within(held.peak, target)]
