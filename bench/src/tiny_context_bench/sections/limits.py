"""Files at and past the limits on size."""

from tiny_context_bench.footprint import footprint
from tiny_context_bench.inputs.documents import QUESTION
from tiny_context_bench.inputs.extremes import write_large_json, write_packed_log
from tiny_context_bench.page import duration, megabytes, paragraphs, table
from tiny_context_bench.run import Run

_PACKED, _JSON = (write_packed_log, 5_000), (write_large_json, 500)
_ROWS = (
    ("Refuse a gzip", _PACKED, "summarize_log", {"path": "service.log.gz"}),
    ("Search JSON", _JSON, "query_file", {"path": "orders.json", "query": QUESTION}),
    ("jq on JSON", _JSON, "extract", {"path": "orders.json", "jq": ".[] | select(.amount < 0) | .note"}),
    ("SQL on JSON", _JSON, "query_table", {"path": "orders.json", "sql": "SELECT note FROM t WHERE amount < 0"}),
)

_METHOD = """
One call each to a new server, under the default limits. A gzip's stated size can't be trusted, so refusing one takes as
long as unpacking 4 GB of it. This one packs well; one that packs badly takes longer.
"""


def measure(run: Run) -> str:
    rows, settings = [], {"TINY_CONTEXT_MAX_STREAM_MB": "4"} if run.quick else {}
    for name, (write, size), tool, arguments in _ROWS[:2] if run.quick else _ROWS:
        if not run.wants(name):
            continue
        given = run.input(write, size := size // 500 if run.quick else size)
        with run.server(given.folder, **settings) as server, footprint(server.process.pid) as held:
            reply, seconds = server.call(tool, arguments)
        run.check(name, reply, given.answer)
        rows.append([name, f"{size:,} MB", duration(seconds), megabytes(held.peak)])
    return paragraphs(table(("Work", "Input, unpacked", "Time", "Peak memory"), rows), _METHOD)
