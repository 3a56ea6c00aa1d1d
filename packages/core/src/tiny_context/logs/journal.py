"""`journalctl -o json`, in which each line of a stack trace is a record of its own."""

from tiny_context.logs.structured import json_fields
from tiny_context.logs.times import NO_TIME
from tiny_context.logs.traces import TRACE_MARKS, continues

JOURNAL_MARKS = tuple(mark.replace("\t", "\\t") for mark in TRACE_MARKS)
_WRITER = ("_PID", "_SYSTEMD_UNIT", "SYSLOG_IDENTIFIER")


def bare_journal_traces(lines: list[str], times: list[float]) -> list[int]:
    """Put each line of a trace in place of its record, and say which they were.

    Another process may write in the middle of a trace. The rest of it then stays as it is, not under that one's record.
    """
    records = [json_fields(line) or {} for line in lines]
    messages = ["", *(text if isinstance(text := each.get("MESSAGE"), str) else "-" for each in records), ""]
    writers = [[each.get(key) for key in _WRITER] for each in records]
    found = [
        at
        for at in range(1, len(lines))
        if writers[at] == writers[at - 1] and continues(messages[at + 1], messages[at], messages[at + 2])
    ]
    for at in found:
        lines[at], times[at] = messages[at + 1].replace("\n", " "), NO_TIME
    return found
