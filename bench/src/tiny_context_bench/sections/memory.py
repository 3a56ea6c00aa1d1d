"""The server's peak memory during a first call."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from tiny_context_bench.page import duration, megabytes, paragraphs, table, verdict
from tiny_context_bench.run import Run
from tiny_context_bench.workloads import CSV, DOCX, LOG, MBOX, PDF, RECORDS, SOURCE, XLSX, Workload, warm_server

_POLL_SECONDS = 0.01
_ROWS = (
    (LOG, 10_500_000, 300e6),
    (CSV, 24_000_000, 2_000e6),
    (MBOX, 180_000, 500e6),
    *((workload, workload.size, None) for workload in (PDF, DOCX, XLSX, RECORDS, SOURCE)),
)

_METHOD = """
Resident memory of the server and its workers together, sampled every 10 ms during a first call. The log and the CSV
repeat those of the speed table, under new dates and order numbers.
"""


def measure(run: Run) -> str:
    rows = [
        _cells(run, workload, workload.size_in(run) if run.quick else size, target)
        for workload, size, target in (_ROWS[:2] if run.quick else _ROWS)
        if run.wants(workload.name)
    ]
    return paragraphs(table(("Work", "Input", "Time", "Before the call", "Peak", "Target"), rows), _METHOD)


def _cells(run: Run, workload: Workload, size: int, target: float | None) -> list[str]:
    given = workload.input(run, size)
    with warm_server(run, workload, given) as server, ThreadPoolExecutor(1) as pool:
        main = psutil.Process(server.process.pid)
        before = peak = _resident_bytes(main)
        call = pool.submit(server.call, workload.tool, workload.arguments)
        while wait([call], _POLL_SECONDS).not_done:
            peak = max(peak, _resident_bytes(main))
    reply, seconds = call.result()
    run.check(workload.label(size), reply, given.answer)
    outcome = f"{megabytes(target)}: {verdict(peak <= target)}" if target else ""
    return [
        workload.label(size),
        megabytes(given.size_bytes),
        duration(seconds),
        megabytes(before),
        megabytes(peak),
        outcome,
    ]


def _resident_bytes(main: psutil.Process) -> int:
    total = 0
    for process in (main, *main.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total
