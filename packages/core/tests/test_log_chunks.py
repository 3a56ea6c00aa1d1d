"""A log is read in chunks: over several processes, over several calls, or again once it has grown. None may show."""

import gzip
import json
import os
import random
import string
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from table_files import answer

from tiny_context import file_map, summarize_log
from tiny_context.host import Runner, clear_cache
from tiny_context.logs.records import Reader
from tiny_context.sources import source

TRACE = ["java.lang.IllegalStateException: no lease", *["\tat com.example.Lease.renew(Lease.java:88)"] * 3]
START = datetime(2025, 12, 30)
MODIFIED = 1_775_000_000


def records(total, seconds_apart=1):
    rng = random.Random(total)
    for number in range(total):
        token, user = "".join(rng.choices(string.ascii_letters + string.digits, k=12)), f"{rng.choice('abcdef') * 4}"
        level, message = rng.choice(
            [
                ("INFO", f"GET /a/{number} 200 in {rng.randrange(99)} ms request={token}"),
                ("WARN", f"GET /a/{number} 404 in {rng.randrange(99)} ms request={token}"),
                ("INFO", f"Job {token} started for user {user}"),
                ("ERROR", f"Job {token} failed"),
            ]
        )
        yield START + timedelta(seconds=number * seconds_apart), level, message


def plain(time, level, message):
    return [f"{time.isoformat()}Z {level} [main] {message}", *TRACE * (level == "ERROR")]


LAYOUTS = {
    "plain": plain,
    "syslog over new year": lambda time, _, message: [f"{time:%b %d %H:%M:%S} web1 app[7]: {message}"],
    "syslog over years": lambda time, _, message: [f"{START + (time - START) * 150:%b %d %H:%M:%S} a b[7]: {message}"],
    "times of day": lambda time, level, message: [f"{time:%H:%M:%S} {level} {message}"],
    "JSON": lambda time, level, message: [json.dumps({"time": f"{time}Z", "level": level, "msg": message})],
    "compose": lambda *record: [f"{'web' if record[0].day != 2 else 'db'}-1  | {line}" for line in plain(*record)],
    "W3C": lambda time, level, _: [f"{time:%H:%M:%S} GET /a {500 if level == 'ERROR' else 200}"],
    "slow query": lambda time, level, _: [
        f"# Time: {time.isoformat()}Z\n# User@Host: a[a] @ db []\n# Query_time: 1.5\nSELECT *\nFROM {level};"
    ],
}


def log_text(layout="plain", total=400, seconds_apart=900):
    head = "#Date: 2025-12-30 00:00:00\n#Fields: time cs-method cs-uri-stem sc-status\n" * (layout == "W3C")
    return head + "".join(f"{line}\n" for each in records(total, seconds_apart) for line in LAYOUTS[layout](*each))


def write(text, name="app.log", modified=MODIFIED):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    os.utime(name, (modified, modified))


def said(reply):
    return reply.text.rpartition("\n")[0], reply.data


def summary(path="app.log", **arguments):
    return said(summarize_log(path=path, **arguments))


def fresh(path="app.log", **arguments):
    clear_cache()
    return summary(path, **arguments)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def chunks_read(monkeypatch):
    """With small chunks, so that a small log has many."""
    monkeypatch.setattr(source, "CHUNK_BYTES", 5_000)
    read, texts = Reader.read, []
    monkeypatch.setattr(Reader, "read", lambda self, text, **more: texts.append(text) or read(self, text, **more))
    return texts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_chunks_change_no_record(layout, monkeypatch):
    write(log_text(layout))
    sql = "SELECT sum(hash(line, time, level, message, raw))::VARCHAR, count(*) FROM t"
    whole, rows = summary(), answer("app.log", sql)
    clear_cache()
    monkeypatch.setattr(source, "CHUNK_BYTES", 5_000)
    assert answer("app.log", sql) == rows
    assert rows[0][1] == 400
    data = summary()[1]
    assert [data[key] for key in ("first", "last", "levels")] == [whole[1][key] for key in ("first", "last", "levels")]
    counts = answer("app.log", "SELECT template_id, count(*) FROM t GROUP BY 1 ORDER BY 1")
    assert sorted([each["template_id"], each["count"]] for each in data["clusters"]) == counts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_grown_log_is_read_from_near_its_old_end(layout, chunks_read):
    text = log_text(layout)
    write(text[: len(text) * 9 // 10])
    summary()
    write(text, modified=MODIFIED + 60)
    chunks_read.clear()
    grown = summary()
    assert 0 < sum(map(len, chunks_read)) < len(text) / 10 + 3 * 5_000
    assert grown == fresh()


@pytest.mark.parametrize("cut_at", ["java.lang", "\tat com", "enew(", "[main]"])
def test_a_record_that_was_half_written(chunks_read, cut_at):
    text = log_text()
    write(text[: text.index(cut_at, len(text) // 2)])
    summary(focus="lease")
    write(text)
    assert summary(focus="lease") == fresh(focus="lease")


@pytest.mark.parametrize(
    "changed",
    [
        lambda text: text.replace("WARN [main]", "INFO [main]", 1) + text[-400:],
        lambda text: text[:25_000] + text[25_000:].replace("WARN", "INFO", 1) + text[-400:],
        lambda text: text[: len(text) // 2],
        lambda text: log_text(total=500),
    ],
    ids=["its start", "its middle", "truncated", "rotated"],
)
def test_a_log_that_changed_is_not_taken_for_a_grown_one(chunks_read, changed):
    write(text := log_text())
    before = summary()
    write(changed(text))
    assert before != summary() == fresh()


def test_a_year_that_the_files_date_settled_is_not_kept(chunks_read):
    text = log_text("syslog over new year")
    write(text[:-500])
    assert summary()[1]["first"].startswith("2025")
    write(text, modified=MODIFIED + 365 * 86_400)
    assert summary()[1]["first"].startswith("2026")


@pytest.mark.parametrize("arguments", [{}, {"focus": "job"}, {"since": "1d"}])
def test_calls_that_run_out_of_time_go_on_to_the_same_reply(chunks_read, monkeypatch, arguments):
    text = log_text(total=300)
    middle = text.index("\n2025", len(text) // 2) + 1
    write(gzip.compress(text[:middle].encode()), "app.log.1.gz")
    write(text[middle:])
    whole = fresh("app.log*", **arguments)
    clear_cache()
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")
    replies = []
    while (reply := summary("app.log*", **arguments)) != whole:
        replies.append(reply[0])
        assert reply[0].split("\n")[1].startswith("Unfinished: ") and "is still to read" in reply[0]
        assert reply[1]["notes"][0]["code"] == "not_yet_read"
        assert len(replies) < 20
    assert len(set(replies)) == len(replies) > 0
    assert "so far" in file_map(path="app.log").text.split("\n")[0]


def test_with_no_cache_a_call_reads_on(chunks_read, monkeypatch):
    write(log_text())
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    monkeypatch.setenv("TINY_CONTEXT_MAX_READING_SECONDS", "0.000001")
    assert summary()[1]["records"] == 400


def test_a_record_longer_than_a_chunk_stays_one(chunks_read):
    first, last = plain(datetime(2026, 1, 9), "ERROR", "Job failed")[0], "Caused by: java.io.IOException: disk full"
    write(log_text(total=200) + "\n".join([first, *TRACE * 400, last, ""]) + log_text(total=200))
    text, data = summary()
    assert data["records"] == 401 and "disk full" in text


def test_the_cores_change_nothing(tmp_path, monkeypatch):
    write(log_text(total=22_000, seconds_apart=1))
    monkeypatch.setenv("TINY_CONTEXT_NO_CACHE", "1")
    monkeypatch.setenv("TINY_CONTEXT_MAX_CORES", "3")
    with Runner() as runner:
        spread = said(runner.call("summarize_log", {"path": "app.log"}))
    assert spread == summary()
    assert spread[1]["levels"] == Counter(level for _, level, _ in records(22_000))


def test_a_quick_match_hides_no_outcome_status_or_level():
    rng = random.Random(1)
    lines = [
        f"Task {''.join(rng.choices('xyzq', k=6))} is now done, status {rng.randrange(600, 999)}" for _ in range(1_000)
    ]
    lines += [
        "Task failed is now done, status 700",
        "Task xyz is now done, status 503",
        "Task SEVERE is now done, status 700",
    ]
    write("".join(f"2026-01-05T10:00:00Z {line}\n" for line in lines))
    data = summary()[1]
    assert sorted(each["count"] for each in data["clusters"]) == [1, 1, 1, 1_000]
    assert data["levels"] == {"ERROR": 1, "SEVERE": 1}


def test_an_access_logs_statuses_stay_apart_among_many_kinds_of_line():
    rng = random.Random(2)
    statuses = rng.choices([200, 404, 503], k=3_200)
    paths = ["".join(rng.choices("ghijklmnop", k=9)) for _ in statuses]
    # No quick pattern fits a path with brackets.
    lines = (
        f'10.0.0.1 - - [05/Jan/2026:10:00:00 +0000] "GET /{path}[] HTTP/1.1" {status} 5\n'
        for path, status in zip(paths, statuses, strict=True)
    )
    write("".join(lines))
    assert summary()[1]["levels"]["ERROR"] == statuses.count(503)


def test_times_of_day_run_on_for_days():
    write(log_text("times of day"))
    assert summary()[1]["last"] == "day 5 03:45:00"
